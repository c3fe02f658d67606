package paste

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/listed"
	"sapwood/internal/evidence/parse/aix"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

func soundFileSystems(text string) error {
	rows, err := aix.FileSystems([]byte(text))
	if err == nil && len(rows) == 0 && !strings.Contains(text, "N/A") {
		return errors.New("a list of AIX file systems without one whole row: the output is cut short, or its lines are broken")
	}
	return err
}

// aixProbes are those that print each kind of listing on a live host.
var aixProbes = map[aix.Kind]probe.ID{
	aix.VolumeDetails: probe.AIXVolume, aix.VolumePlacement: probe.AIXPlacement, aix.DiskDetails: probe.AIXDisk, aix.DiskAttributes: probe.AIXAttributes,
}

func (h *host) aixFacts() collect.Facts {
	evidence := probe.NewEvidence(time.Time{})
	var lists, disks []string
	var further []aix.FileSystem
	placements := map[string]string{}
	for _, o := range h.outputs {
		for _, row := range o.fileSystems {
			further = append(further, aix.FileSystem{Device: row.Source, Mount: row.Target})
		}
		for _, listing := range o.aix {
			// Only its command line names the disk of lsattr.
			if listing.Kind == aix.DiskAttributes && listing.Subject == "" {
				listing.Subject = "an unnamed disk"
			}
			listed.Put(evidence, aixProbes[listing.Kind], listing.Subject, listing.Text)
			switch listing.Kind {
			case aix.FileSystemList:
				lists = append(lists, listing.Text)
			case aix.VolumeDetails:
				mount, kind := aix.MountOf(listing.Text)
				further = append(further, aix.FileSystem{Device: "/dev/" + listing.Subject, Mount: cmp.Or(mount, "/dev/"+listing.Subject), Type: kind})
			case aix.DiskDetails, aix.DiskAttributes:
				disks = append(disks, listing.Subject)
			case aix.DiskList:
				for _, disk := range aix.Groups(listing.Text) {
					disks = append(disks, disk[0])
				}
			case aix.DiskContent:
				for _, volume := range aix.Content(listing.Text) {
					placements[volume[0]] += fmt.Sprintln(listing.Subject, "0:0:0 -")
					further = append(further, aix.FileSystem{Device: "/dev/" + volume[0], Mount: volume[1]})
				}
			case aix.VolumePlacement:
				further = append(further, aix.FileSystem{Device: "/dev/" + listing.Subject, Mount: strings.TrimPrefix(strings.Fields(listing.Text)[0], listing.Subject+":")})
			}
		}
	}
	for volume, text := range placements {
		if _, err := evidence.Probe(probe.AIXPlacement, volume); err != nil {
			listed.Put(evidence, probe.AIXPlacement, volume, text)
		}
	}
	rows, _ := aix.FileSystems([]byte(strings.Join(lists, "\n"))) // each was sound by itself
	for _, row := range further {
		if i := slices.IndexFunc(rows, func(known aix.FileSystem) bool { return known.Mount == row.Mount }); i >= 0 {
			listed.Fill(&rows[i].Type, row.Type)
		} else if strings.HasPrefix(row.Mount, "/") {
			rows = append(rows, row)
		}
	}
	facts := collect.PastedAIX(evidence, rows, disks, h.options)
	host := &facts.Host
	for _, o := range h.outputs {
		for _, row := range o.fileSystems {
			if volume := host.Volume(row.Target); volume != nil && row.Used+row.Available > 0 {
				volume.Usage = stack.Seen(stack.Usage{Used: row.Used, Available: row.Available}, "df")
			}
		}
	}
	for _, row := range rows {
		if volume := host.Volume(row.Mount); volume != nil && row.Stale {
			volume.Device = cmp.Or(volume.Device, &stack.Device{Name: path.Base(row.Device), Path: row.Device, Kind: stack.LogicalVolume})
			volume.Device.Degraded = stack.Seen("has a stale copy", "lsvg -l")
		}
	}
	if idle := slices.DeleteFunc(slices.Clone(host.Disks), func(disk stack.Disk) bool { return len(host.VolumesOn(&disk)) > 0 }); len(idle) > 0 {
		host.Gaps = append(host.Gaps, unusedDisks(idle))
	}
	facts.Source = stack.Source{Kind: "AIX file system list", Lacks: "the disks, the redo block size and commit time"}
	if len(host.Disks) > 0 {
		facts.Source = stack.Source{Kind: "pasted output of AIX", Lacks: "the redo block size and commit time"}
	}
	return facts
}
