package rules

import (
	"path"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/model/stack"
)

var volumeSeparation = Rule{
	ID:    "volume-separation",
	Title: "Data and log each have disks of their own",
	Why: "Every commit waits for the log, which must not queue behind data, dumps or binaries, and which needs " +
		"another cache mode. A recovery needs the log to outlive the data, and a mirror its original.",
	Verdicts: "Data with a log on one file system or disk fails in production on Azure, and warns elsewhere. " +
		"An Oracle redo log that shares a disk with its own mirror fails. " +
		"Data or log that shares with binaries, backups or archives warns.",
	Sources: []Source{databaseGuide, oracleGuide, hanaGuide},
	check: func(a *audit) {
		for _, volume := range a.host.DatabaseVolumes(stack.Data, stack.Log) {
			if !a.misplaced(volume) && len(a.directories(volume, stack.Data, stack.Log)) > 0 {
				a.onMount(volume.Mount, a.judgeSeparation(volume))
			}
		}
	},
}

// placed is a directory with its volume.
type placed struct {
	stack.Directory
	volume *stack.Volume
}

func (a *audit) judgeSeparation(volume *stack.Volume) Finding {
	if volume.Device != nil && len(volume.Device.DiskNames()) == 0 {
		return unknown("nothing shows which disks lie under " + volume.Device.Path)
	}
	finding := Finding{Status: Pass, Got: "not shared", Want: "disks of its own", Seen: "/proc/self/mountinfo and /sys/block"}
	var mover placed
	var sharers []string
	for _, directory := range a.directories(volume, stack.Data, stack.Log) {
		for _, other := range a.neighbours(volume) {
			status, moves := a.clash(placed{directory, volume}, other)
			if status.Compare(finding.Status) < 0 {
				finding.Status, mover = status, a.withIntendedVolume(moves, placed{directory, volume}, other)
			}
			if sharer := other.Role.Title() + " in " + other.Path; status != Pass && !slices.Contains(sharers, sharer) {
				sharers = append(sharers, sharer)
			}
		}
	}
	if finding.Status != Pass {
		finding.Got = "shared with " + prose.List(sharers)
		finding.Fix = a.moveOut(mover.volume, mover.Directory)
	}
	return finding
}

// neighbours returns the directories on the volume, and on all that share a disk with it.
func (a *audit) neighbours(volume *stack.Volume) []placed {
	var found []placed
	sharing := a.host.VolumesOn(a.host.DisksOf(volume)...)
	for _, other := range a.host.DatabaseVolumes() {
		if other == volume || slices.Contains(sharing, other) {
			for _, directory := range a.directories(other) {
				found = append(found, placed{directory, other})
			}
		}
	}
	return found
}

// clash judges two directories that share storage, and says which should move.
func (a *audit) clash(own, other placed) (Status, placed) {
	uses := []stack.Use{own.Role.Use(), other.Role.Use()}
	switch {
	case mirrors(own.Directory, other.Directory):
		return Fail, own
	case mirrors(other.Directory, own.Directory):
		return Fail, other
	case slices.Contains(uses, stack.Data) && slices.Contains(uses, stack.Log):
		log := []placed{own, other}[slices.Index(uses, stack.Log)]
		if a.host.VM != nil && a.host.Production {
			return Fail, log
		}
		return Warn, log
	case uses[1] == stack.Backup || uses[1] == stack.Archive:
		return Warn, other
	case uses[1] == stack.Home || uses[1] == stack.Shared:
		return Warn, own
	default:
		return Pass, own
	}
}

// mirrors reports whether a directory is mirrlogX to the other's origlogX.
func mirrors(mirror, original stack.Directory) bool {
	group, isMirror := strings.CutPrefix(strings.ToLower(path.Base(mirror.Path)), "mirrlog")
	return isMirror && mirror.SID == original.SID && strings.ToLower(path.Base(original.Path)) == "origlog"+group
}
