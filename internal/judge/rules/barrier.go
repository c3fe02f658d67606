package rules

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

var barrierOption = Rule{
	ID:      "barrier-option",
	Title:   "No mount switches write barriers off, or names an option that XFS refuses",
	Problem: "Write barriers are switched off",
	Task:    "Remove the barrier option from the mount",
	Why: "Older guides advise nobarrier. Without barriers, writes in a cache are lost when the server " +
		"crashes, and current XFS refuses to mount with the option at all.",
	Verdicts: "On XFS, barrier or nobarrier fails where the mount is refused: SLES from 15 SP2, RHEL from 8, otherwise " +
		"Linux from 4.19. Where barriers are really off (ext3, ext4, XFS before Linux 4.10, SLES 12 SP4 or RHEL 7.6), " +
		"it fails above a cache that holds writes. Every other use warns. Both fstab and the running mounts are read.",
	Sources: []Source{ManPage("xfs", "5"), ManPage("ext4", "5"), suseBarriers},
	Check: func(a *Audit) {
		for _, mount := range a.bootMounts() {
			volume, entries := a.Host.Volume(mount), a.Host.FstabEntries(mount)
			finding := a.judgeBarriers(mount, volume, entries)
			if finding.Status != Pass || volume != nil && volume.Holds() && volume.Device != nil {
				a.OnMount(mount, finding)
			}
		}
	},
}

type xfsBarrierOptions int

const (
	barrierEffectUnknown xfsBarrierOptions = iota
	barriersObeyed
	barriersIgnored
	barriersRefused
)

// xfsBarriers goes by the distribution first, since vendors backport the change.
func xfsBarriers(os stack.OS) xfsBarrierOptions {
	version, ok := stack.ReleaseNumber(os.Version)
	ignoredFrom, refusedFrom := 0, 0
	switch {
	case ok && strings.HasPrefix(os.ID, "sles"):
		ignoredFrom, refusedFrom = 1204, 1502
	case ok && slices.Contains([]string{"rhel", "centos", "rocky", "almalinux"}, os.ID), ok && os.ID == "ol" && version >= 800:
		ignoredFrom, refusedFrom = 706, 800
	default:
		ignoredFrom, refusedFrom = 410, 419
		version, ok = stack.ReleaseNumber(os.Kernel)
	}
	switch {
	case !ok:
		return barrierEffectUnknown
	case version >= refusedFrom:
		return barriersRefused
	case version >= ignoredFrom:
		return barriersIgnored
	default:
		return barriersObeyed
	}
}

// unwantedBarrierOptions returns the barrier options that should go.
func (a *Audit) unwantedBarrierOptions(fsType string, options []string) []string {
	return slices.DeleteFunc(slices.Clone(options), func(option string) bool {
		off := option == "nobarrier" || option == "barrier=0"
		if fsType == "xfs" {
			return !off && !strings.HasPrefix(option, "barrier=") && (option != "barrier" || xfsBarriers(a.Host.OS) == barriersObeyed)
		}
		return !off
	})
}

func (a *Audit) judgeBarriers(mount string, volume *stack.Volume, entries []stack.FstabEntry) Finding {
	finding := Finding{Status: Pass, Got: "no such option", Want: "no barrier option", Seen: a.Host.SeenIn("/proc/self/mountinfo and /etc/fstab")}
	var fsType string
	var live, found []string
	var device *stack.Device
	if volume != nil {
		fsType, device, live = volume.FSType, volume.Device, a.unwantedBarrierOptions(volume.FSType, volume.Options)
	}
	var edits []fix.Action
	for _, entry := range entries {
		if volume == nil {
			fsType, device = entry.FSType, entry.Device.Value
		}
		for _, option := range a.unwantedBarrierOptions(fsType, entry.Options) {
			found, finding.Seen = append(found, option), fmt.Sprint("/etc/fstab, line ", entry.Line)
			edits = append(edits, fix.EditFstabLine{Entry: entry, DropOption: option})
		}
	}
	if len(live) > 0 {
		edits = slices.Insert(edits, 0, fix.Action(fix.Run("mount", "-o", "remount,barrier", mount)))
	}
	switch unwanted := slices.Concat(found, live); {
	case len(found) > 0:
		finding.Change = change.Fstab(mount+" barriers", "Take "+strings.Join(found, ",")+" out of the options of "+mount+".",
			func(host *stack.Host) { change.SetOptions(host, mount, unwanted, nil) }, edits...)
	case len(live) > 0:
		found, finding.Seen = live, a.Host.SeenIn("/proc/self/mountinfo")
		finding.Change = change.Setting(change.Target{Kind: change.OfFstab, Name: mount + " barriers"}, "Switch barriers on for "+mount+".", change.None,
			[]fix.Step{fix.Do("Switch barriers on now.", edits...), fix.Do("Take the option out of whatever mounts " + mount + ": fstab does not have it.")},
			fix.Do("Barriers can stay on."), func(host *stack.Host) { change.SetOptions(host, mount, unwanted, nil) })
	case !a.Host.Fstab.Known && volume != nil && volume.Holds():
		return NotSeen(a.Host.Fstab.Origin)
	default:
		return finding
	}
	finding.Got = strings.Join(found, ",")
	a.weighBarriers(&finding, fsType, found, device)
	return finding
}

func (a *Audit) weighBarriers(finding *Finding, fsType string, options []string, device *stack.Device) {
	effect, option := barriersObeyed, strings.Join(options, ",")
	finding.Sources = []Source{ManPage("ext4", "5")}
	if fsType == "xfs" {
		finding.Sources = []Source{ManPage("xfs", "5"), suseBarriers}
		effect = xfsBarriers(a.Host.OS)
	}
	writeCached := slices.ContainsFunc(a.Host.DisksUnder(device.DiskNames()), a.holdsWrites)
	const removed = "Older guides advise this option, but XFS has dropped it. A current XFS does not mount a file system that has it."
	const unsafe = "Barriers make sure that a write has left every cache before the database is told that it is done."
	verdict := func(status Status, problem, why, detail string) {
		finding.Status, finding.Problem, finding.Why, finding.Details = status, problem, why, []string{detail}
	}
	switch {
	case effect == barriersRefused || fsType == "xfs" && slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(option, "barrier=") }):
		verdict(Fail, "The option "+option+" will make the next boot fail", removed, "This system's XFS refuses the option: the next mount will fail, and the boot with it.")
	case effect == barriersIgnored:
		verdict(Warn, "The option "+option+" will stop the mount after an upgrade", removed, "This system's XFS ignores the option; after an upgrade the mount will fail.")
	case effect == barriersObeyed && writeCached:
		verdict(Fail, "Write barriers are off, and the disk has a write cache", unsafe, "Barriers are off above a ReadWrite cache: a crash of the server loses writes.")
	case effect == barrierEffectUnknown:
		verdict(Warn, "A current XFS does not mount with the option "+option, removed, "The system's version was not seen; a current one refuses the mount.")
	default:
		verdict(Warn, "Write barriers are switched off ("+option+")", unsafe, "Barriers are off, which is safe only as long as no cache below holds writes.")
	}
}
