package azurerules

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

const leastNVMeTimeoutMS = 240_000

var nvmeTimeout = rules.Rule{
	ID:       "nvme-timeout",
	Title:    "NVMe disks on Azure wait 240 s for an answer",
	Why:      "Azure may pause a disk for longer than Linux's default of 30 s. Linux then fails the I/O, and the file system shuts down.",
	Verdicts: "A managed NVMe disk with a shorter timeout warns.",
	Sources:  []rules.Source{rules.NVMeGuide, rules.SUSEKB("000021813")},
	Check: func(a *rules.Audit) {
		var finding rules.Finding
		for _, disk := range a.Host.Disks {
			if !disk.NVMe || disk.Kind == stack.TempDisk {
				continue
			}
			timeout := a.Host.Tuning.NVMeTimeouts[disk.Name]
			next := rules.Finding{Status: rules.Pass, Got: fmt.Sprint(timeout.Value/1000, " s"), Want: "240 s or more", Seen: timeout.Origin}
			if !timeout.Known {
				next = rules.NotSeen(timeout.Origin)
			} else if timeout.Value < leastNVMeTimeoutMS {
				next.Status, next.Change = rules.Warn, rules.ModuleOptions("nvme", "options nvme_core io_timeout=240", func(host *stack.Host) {
					for _, disk := range host.Disks {
						host.Tuning.NVMeTimeouts[disk.Name] = change.Will(leastNVMeTimeoutMS)
					}
				})
			}
			if finding.Status == "" || next.Status.Compare(finding.Status) < 0 {
				finding = next
			}
		}
		if finding.Status != "" {
			a.OnHost(a.Host.DatabaseVolumes(), finding)
		}
	},
}

var nvmeReadiness = rules.Rule{
	ID:    "nvme-readiness",
	Title: "Nothing in sight keeps a SCSI VM from moving to an NVMe size",
	Why:   "From v6 on, Azure's sizes have NVMe only. A host that is not ready for that does not boot after the resize.",
	Verdicts: "It informs of a generation 1 VM, dm-crypt, and SCSI names in fstab. It never passes, since the initial " +
		"RAM disk is not unpacked to look for the driver; with no obstacle in sight there is no finding.",
	Sources: []rules.Source{rules.NVMeGuide},
	Check: func(a *rules.Audit) {
		if a.Host.VM.NVMe || !a.RunsAny() {
			return
		}
		var obstacles []string
		if stack.Is(azurevm.GenerationOf(a.Host), azurevm.Generation1) {
			obstacles = append(obstacles, "a generation 1 VM")
		}
		if slices.ContainsFunc(a.Host.Volumes, func(volume stack.Volume) bool { return volume.Device.Layer(stack.Crypt) != nil }) {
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
