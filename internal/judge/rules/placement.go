package rules

import (
	"slices"

	"sapwood/internal/base/prose"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/whatif"
)

var osDisk = Rule{
	ID:    "os-disk",
	Title: "No database directory lies on the OS disk",
	Why: "The OS disk is small, slow and write-cached. A database there can lose commits in a crash, and stops " +
		"the whole host when it fills the disk.",
	Verdicts: "Data, logs, queues and system databases fail; other directories warn. An empty mount point that Pacemaker " +
		"or a noauto line will mount only informs.",
	Sources: []Source{databaseGuide, hanaGuide},
	check: func(a *audit) {
		a.judgePlacement(stack.OSDisk, "the OS disk", func(use stack.Use) Status {
			if slices.Contains([]stack.Use{stack.Data, stack.Log, stack.Queue, stack.System}, use) {
				return Fail
			}
			return Warn
		})
	},
}

var tempDisk = Rule{
	ID:       "temp-disk",
	Title:    "Nothing that must last lies on the temp disk",
	Why:      "The temp disk belongs to the physical server. It is wiped whenever the VM is deallocated, resized or moved, and Azure moves VMs by itself.",
	Verdicts: "A temporary database informs, backups warn, and every other directory fails.",
	Sources:  []Source{databaseGuide, disksGuide},
	check: func(a *audit) {
		if a.host.VM == nil {
			return
		}
		a.judgePlacement(stack.TempDisk, "the temp disk", func(use stack.Use) Status {
			if status, ok := (map[stack.Use]Status{stack.Temp: Info, stack.Backup: Warn})[use]; ok {
				return status
			}
			return Fail
		})
	},
}

func (a *audit) judgePlacement(kind stack.DiskKind, place string, verdict func(stack.Use) Status) {
	for _, volume := range a.host.DatabaseVolumes() {
		finding := Finding{Status: Pass, Got: "not on " + place, Want: "data disks", Seen: "/proc/self/mountinfo and /sys/block"}
		switch {
		case a.host.Lies(volume, kind):
			finding = a.judgeMisplaced(volume, finding, place, verdict)
		case volume.Device != nil && len(volume.Device.DiskNames()) == 0:
			finding = unknown("nothing shows which disks lie under " + volume.Device.Path)
		}
		a.onMount(volume.Mount, finding)
	}
}

func (a *audit) judgeMisplaced(volume *stack.Volume, finding Finding, place string, verdict func(stack.Use) Status) Finding {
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
		finding.Fix = mountAwaited(wait, worst)
		return finding
	}
	finding.Fix = a.moveOut(volume, worst)
	if len(names) > 1 {
		finding.Details = []string{"The fix moves " + worst.Path + ". Check again for the next."}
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
	Sources: []Source{disksGuide},
	check: func(a *audit) {
		for i := range a.host.Disks {
			disk := &a.host.Disks[i]
			claim := disk.Claim.Value
			finding := Finding{Status: Pass, Got: "used by " + claim.By, Want: "in use", Seen: disk.Claim.Origin}
			switch {
			case disk.Kind != stack.DataDisk || !disk.Claim.Asked():
				continue
			case !disk.Claim.Known:
				finding = unknown(disk.Claim.Origin)
			case claim.Idle:
				finding.Status, finding.Got = Info, "not in use now, but holds "+claim.By
			case claim.By == "":
				finding.Status, finding.Got = Warn, "blank and unused"
				a.offerDetach(disk, &finding)
			}
			a.onDisk(disk, finding)
		}
	},
}

func (a *audit) offerDetach(disk *stack.Disk, finding *Finding) {
	ask := fix.Do("Ask whether it was added for a purpose, such as the next extension or a raw device yet to be initialised.")
	stillBlank := fix.Do("Confirm that it is still blank and unused.", fix.ExpectBlank(fix.DevicePath(disk))...)
	if !disk.Attachment.Known {
		finding.Fix = &fix.Fix{Steps: []fix.Step{ask, stillBlank, fix.Do("Only then have it taken from this host.")}}
		return
	}
	vm, attachment := a.host.VM, disk.Attachment.Value
	if price, ok := whatif.DiskPrice(a.model, attachment); ok {
		finding.Wasted, finding.Details = price, []string{"It costs " + price.String() + " a month."}
	}
	finding.Fix = &fix.Fix{
		Gated: true,
		Steps: slices.Concat([]fix.Step{ask}, fix.FstabWarning(a.host), []fix.Step{
			stillBlank, fix.ConfirmDisks(a.host, []*stack.Disk{disk}),
			fix.Do("Detach it. It is billed until you delete it, which can wait until nobody has missed it.", fix.Detach{VM: vm, Disk: attachment}),
		}),
		Asides: []fix.Step{fix.Do("The way back: attach it again. Add Write Accelerator or a delete option if the list of settings showed one.", fix.Attach{VM: vm, Disk: attachment})},
	}
}
