package azurerules

import (
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

var nvmeTimeout = rules.Rule{
	ID:       "nvme-timeout",
	Title:    "NVMe disks on Azure wait 240 s for an answer",
	Problem:  "The NVMe timeout is shorter than 240 s",
	Task:     "Raise the NVMe timeout to 240 s",
	Why:      "Azure may pause a disk for longer than Linux's default of 30 s. Linux then fails the I/O, and the file system shuts down.",
	Verdicts: "A managed NVMe disk with a shorter timeout warns.",
	Sources:  []rules.Source{nvmeGuide, rules.SUSEKB("000021813")},
	Check:    func(a *rules.Audit) { a.JudgeNVMeTimeout(240, 240) },
}

var nvmeReadiness = rules.Rule{
	ID:    "nvme-readiness",
	Title: "Nothing in sight keeps a SCSI VM from moving to an NVMe size",
	Why:   "From v6 on, Azure's sizes have NVMe only. A host that is not ready for that does not boot after the resize.",
	Verdicts: "It informs of a generation 1 VM, dm-crypt, and SCSI names in fstab. It never passes, since the initial " +
		"RAM disk is not unpacked to look for the driver; with no obstacle in sight there is no finding.",
	Sources: []rules.Source{nvmeGuide},
	Check: func(a *rules.Audit) {
		if a.Host.VM.NVMe || !a.RunsAny() {
			return
		}
		var obstacles []string
		if stack.Is(azurevm.GenerationOf(a.Host), azurevm.Generation1) {
			obstacles = append(obstacles, "a generation 1 VM")
		}
		if slices.ContainsFunc(a.Host.Volumes, func(volume stack.Volume) bool { return volume.Encrypted() }) {
			obstacles = append(obstacles, "dm-crypt, if that is Azure Disk Encryption")
		}
		for _, entry := range a.Host.Fstab.Value {
			if strings.HasPrefix(entry.Source, "/dev/sd") || strings.HasPrefix(entry.Source, "/dev/disk/azure/scsi") {
				obstacles = append(obstacles, entry.Source+" in fstab")
			}
		}
		if len(obstacles) > 0 {
			a.OnHost(nil, rules.Finding{Status: rules.Info, Got: prose.List(obstacles), Want: "none of these, before a move to NVMe", Seen: "/sys and /etc/fstab",
				Details: []string{`The initial RAM disk needs the driver too: "lsinitrd | grep nvme" shows it.`}})
		}
	},
}
