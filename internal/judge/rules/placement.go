package rules

import (
	"slices"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

var osDisk = Rule{
	ID:    "os-disk",
	Title: "No database directory lies on the OS disk",
	Why: "The OS disk is small, slow and write-cached. A database there can lose commits in a crash, and stops " +
		"the whole host when it fills the disk.",
	Verdicts: "Data, logs, queues and system databases fail; other directories warn. An empty mount point that Pacemaker " +
		"or a noauto line will mount only informs.",
	Sources: []Source{DatabaseGuide, HANAGuide},
	Check: func(a *Audit) {
		a.JudgePlacement(stack.OSDisk, "the OS disk", func(use stack.Use) Status {
			if slices.Contains([]stack.Use{stack.Data, stack.Log, stack.Queue, stack.System}, use) {
				return Fail
			}
			return Warn
		})
	},
}

// JudgePlacement reports each database volume, with a verdict by use on those that lie on a kind of disk.
func (a *Audit) JudgePlacement(kind stack.DiskKind, place string, verdict func(stack.Use) Status) {
	for _, volume := range a.Host.DatabaseVolumes() {
		finding := Finding{Status: Pass, Got: "not on " + place, Want: "data disks", Seen: a.Host.SeenIn("/proc/self/mountinfo and /sys/block")}
		switch {
		case a.Host.Lies(volume, kind):
			finding = a.judgeMisplaced(volume, finding, place, verdict)
		case volume.Device != nil && len(volume.Device.DiskNames()) == 0:
			finding = NotSeen("nothing shows which disks lie under " + volume.Device.Path)
		}
		a.OnMount(volume.Mount, finding)
	}
}

func (a *Audit) judgeMisplaced(volume *stack.Volume, finding Finding, place string, verdict func(stack.Use) Status) Finding {
	var names []string
	var worst stack.Directory
	for _, directory := range volume.Directories {
		status, name := verdict(directory.Role.Use()), directory.Path+" ("+directory.Role.Title()+")"
		if wait, ok := a.awaitedMount(volume, directory); ok && wait.onDemand && directory.Empty {
			status, name = Info, directory.Path+" (an empty mount point)"
		}
		if names = append(names, name); status.Compare(finding.Status) < 0 {
			finding.Status, worst = status, directory
		}
	}
	finding.Got = "on " + place + ": " + prose.List(names)
	if finding.Status == Info {
		return finding
	}
	if wait, ok := a.awaitedMount(volume, worst); ok {
		finding.Details = []string{wait.mount + " should be a volume of its own, but is not mounted."}
		finding.Advice = mountAwaited(wait, worst)
		return finding
	}
	finding.Change, finding.Advice = a.MoveOut(volume, worst)
	if len(names) > 1 {
		finding.Details = []string{"The fix moves " + worst.Path + ". \"sapwood runbook\" moves them all."}
	}
	return finding
}

func mountAwaited(wait awaited, directory stack.Directory) *fix.Fix {
	if directory.Empty {
		return &fix.Fix{Steps: []fix.Step{
			fix.Do("Find out why it is not mounted, and mount it before the database starts.",
				fix.Run("findmnt", "--verify"), fix.ExpectEmpty(wait.mount), fix.Run("mount", wait.mount)),
		}}
	}
	return &fix.Fix{Downtime: "The database must stop.", Steps: []fix.Step{
		fix.Do("Do not mount over it: that would hide what was written while the volume was missing.", fix.Run("ls", "-lA", directory.RealPath)),
		fix.Do("Stop the database, mount the volume elsewhere, and find out which files are the current ones. Keep both sets until the next good backup."),
	}}
}

var unusedDisk = Rule{
	ID:    "unused-disk",
	Title: "Every data disk is in use",
	Why:   "A disk is paid for whether or not it is used, and takes up one of the VM's LUNs.",
	Verdicts: "It warns only for a disk whose first MiB is blank and that nothing mounts, maps, opens or owns. A disk with " +
		"content that is not in use now informs. SBD, shared, ASM and raw database disks pass.",
	Sources: []Source{DisksGuide},
	Check: func(a *Audit) {
		for i := range a.Host.Disks {
			disk := &a.Host.Disks[i]
			claim := disk.Claim.Value
			finding := Finding{Status: Pass, Got: "used by " + claim.By, Want: "in use", Seen: disk.Claim.Origin}
			switch {
			case disk.Kind != stack.DataDisk || !disk.Claim.Asked():
				continue
			case !disk.Claim.Known:
				finding = NotSeen(disk.Claim.Origin)
				finding.NeedsInside = true
			case claim.Idle:
				finding.Status, finding.Got = Info, "not in use now, but holds "+claim.By
			case claim.By == "":
				finding.Status, finding.Got = Warn, "blank and unused"
				a.offerDetach(disk, &finding)
			}
			a.OnDisk(disk, finding)
		}
	},
}

func (a *Audit) offerDetach(disk *stack.Disk, finding *Finding) {
	ask := fix.ByHand("Ask its owner whether it was added for a purpose, such as the next extension or a raw device yet to be initialised. Go on only on their word.")
	stillBlank := fix.Do("Confirm that it is still blank and unused.", fix.ExpectBlank(fix.DevicePath(disk))...)
	if !disk.Attachment.Known || a.platform.Disks == nil {
		finding.Advice = &fix.Fix{Steps: []fix.Step{ask, stillBlank, fix.Do("Only then have it taken from this host.")}}
		return
	}
	finding.Advice, finding.Wasted = a.platform.Disks.Detach(a, disk, slices.Concat([]fix.Step{ask}, fix.FstabWarning(a.Host), []fix.Step{stillBlank}))
	if finding.Wasted != (units.Money{}) {
		finding.Details = []string{"It costs " + finding.Wasted.String() + " a month."}
	}
}
