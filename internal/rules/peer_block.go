package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/fix"
	"sapwood/internal/prose"
	"sapwood/internal/stack"
	"sapwood/internal/units"
)

var sectorSize = Rule{
	ID:    "sector-size",
	Title: "A volume's disks have one sector size",
	Why: "A volume takes the largest sector of its disks. If it grows onto disks with 4,096-byte sectors, a file system " +
		"or database that was made for 512 no longer opens.",
	Verdicts: "Mixed sizes warn. HANA on Premium SSD v2 with 512-byte sectors informs: Microsoft's checks expect 4,096 there.",
	Sources:  []Source{microsoft("disk types", "virtual-machines/disks-types"), qualityCheck},
	check: func(a *audit) {
		for _, volume := range a.onDataDisks(stack.Data, stack.Log) {
			a.onMount(volume.Mount, a.judgeSectors(volume))
		}
	},
}

func (a *audit) judgeSectors(volume *stack.Volume) Finding {
	var sizes []string
	disks := a.host.DisksOf(volume)
	for _, disk := range disks {
		if !disk.SectorSize.Known {
			return unknown("the sector size of a disk was not seen")
		}
		if size := fmt.Sprint(int64(disk.SectorSize.Value)); !slices.Contains(sizes, size) {
			sizes = append(sizes, size)
		}
	}
	finding := Finding{Status: Pass, Got: prose.List(sizes) + " bytes", Want: "one size", Seen: "/sys/block"}
	switch {
	case len(sizes) == 0:
		return unknown("nothing shows which disks lie under " + volume.Device.Path)
	case len(sizes) > 1:
		finding.Status, finding.Fix = Warn, a.rebuild(volume)
	case sizes[0] == "512" && a.mainRole(volume).Database() == stack.HANA && disks[0].Attachment.Value.SKU.Type() == stack.PremiumSSDv2:
		finding.Status, finding.Want = Info, "4096 bytes on new disks"
	}
	return finding
}

var ioScheduler = Rule{
	ID:    "io-scheduler",
	Title: "Virtual disks under the database bypass the I/O scheduler",
	Why:   "The storage behind a virtual disk orders requests itself. Ordering them again in the guest only delays log writes.",
	Verdicts: "none and noop pass. deadline and mq-deadline inform, since SAP's checks accept them, except under HANA on " +
		"SLES on Azure, where Microsoft asks for none. Any other scheduler warns. Physical hosts get no finding.",
	Sources: []Source{hanaGuide, sapNote("2578899"), sapNote("2161991"), saptune},
	check: func(a *audit) {
		if a.host.VM == nil && a.host.Platform != stack.VMware {
			return
		}
		for _, volume := range a.onDataDisks(stack.Data, stack.Log) {
			finding := Finding{Status: Pass}
			for i, disk := range a.host.DisksOf(volume) {
				if next := a.judgeScheduler(volume, a.host.Tuning.Schedulers[disk.Name]); i == 0 || next.Status.Compare(finding.Status) < 0 {
					finding = next
				}
			}
			// Under multipath the map's scheduler counts, and the paths' are left alone.
			if finding.Seen != "" && volume.Device.Layer(stack.Multipath) == nil {
				a.onMount(volume.Mount, finding)
			}
		}
	},
}

func (a *audit) judgeScheduler(volume *stack.Volume, scheduler stack.Fact[string]) Finding {
	finding := Finding{Status: Warn, Got: scheduler.Value, Want: "none", Seen: scheduler.Origin}
	strict := a.host.VM != nil && a.onSLES() && a.mainRole(volume).Database() == stack.HANA
	if version, ok := release(a.host.OS.Kernel); ok && version < 500 && !slices.Contains([]string{"mq-deadline", "bfq", "kyber"}, scheduler.Value) {
		finding.Want = "noop" // its name before blk-mq
	}
	switch {
	case !scheduler.Known:
		return unknown("the scheduler of a disk was not seen")
	case scheduler.Value == "none" || scheduler.Value == "noop":
		finding.Status, finding.Want = Pass, scheduler.Value
		return finding
	case strings.HasSuffix(scheduler.Value, "deadline") && !strict:
		finding.Status = Info
		return finding
	}
	const file = "/etc/udev/rules.d/99-sapwood-scheduler.rules"
	finding.Fix = &fix.Fix{
		Notes: []string{"If saptune or tuned manages this host, change it there instead."},
		Steps: []fix.Step{fix.Do("Set it for every disk, now and at each boot. The way back is to remove the file and reboot.",
			fix.WriteFile{Path: file, Lines: []string{`KERNEL=="sd*|nvme*", TEST=="queue", ATTR{queue/scheduler}="` + finding.Want + `"`}},
			fix.Run("udevadm", "control", "--reload"), fix.Run("udevadm", "trigger", "--subsystem-match=block", "--action=change"))},
	}
	return finding
}

const leastNVMeTimeoutMS = 240_000

var nvmeTimeout = Rule{
	ID:       "nvme-timeout",
	Title:    "NVMe disks on Azure wait 240 s for an answer",
	Why:      "Azure may pause a disk for longer than Linux's default of 30 s. Linux then fails the I/O, and the file system shuts down.",
	Verdicts: "A managed NVMe disk with a shorter timeout warns.",
	Sources:  []Source{nvmeGuide, suseKB("000021813")},
	check: func(a *audit) {
		var finding Finding
		for _, disk := range a.host.Disks {
			if a.host.VM == nil || !disk.NVMe || disk.Kind == stack.TempDisk {
				continue
			}
			timeout := a.host.Tuning.NVMeTimeouts[disk.Name]
			next := Finding{Status: Pass, Got: fmt.Sprint(timeout.Value/1000, " s"), Want: "240 s or more", Seen: timeout.Origin}
			if !timeout.Known {
				next = unknown(timeout.Origin)
			} else if timeout.Value < leastNVMeTimeoutMS {
				next.Status, next.Fix = Warn, moduleFix([]string{"options nvme_core io_timeout=240"}, "nvme")
			}
			if finding.Status == "" || next.Status.Compare(finding.Status) < 0 {
				finding = next
			}
		}
		if finding.Status != "" {
			a.onHost(a.host.DatabaseVolumes(), finding)
		}
	},
}

func moduleFix(lines []string, name string) *fix.Fix {
	return &fix.Fix{Downtime: "It takes effect at the next reboot.", Steps: moduleSteps(lines, name)}
}

func moduleSteps(lines []string, name string) []fix.Step {
	return []fix.Step{fix.Do("Set it for the module, and rebuild the initial RAM disk. A value on the kernel's command line wins over "+
		"this file. The way back is to remove the file and rebuild again.",
		fix.WriteFile{Path: "/etc/modprobe.d/99-sapwood-" + name + ".conf", Lines: lines, Append: true}, fix.Run("dracut", "--force"))}
}

var nvmeReadiness = Rule{
	ID:    "nvme-readiness",
	Title: "Nothing in sight keeps a SCSI VM from moving to an NVMe size",
	Why:   "From v6 on, Azure's sizes have NVMe only. A host that is not ready for that does not boot after the resize.",
	Verdicts: "It informs of a generation 1 VM, dm-crypt, and SCSI names in fstab. It never passes, since the initial " +
		"RAM disk is not unpacked to look for the driver; with no obstacle in sight there is no finding.",
	Sources: []Source{nvmeGuide},
	check: func(a *audit) {
		if a.host.VM == nil || a.host.VM.NVMe || !a.runsAny() {
			return
		}
		var obstacles []string
		if stack.Is(a.host.Tuning.Boot.UEFI, false) {
			obstacles = append(obstacles, "a generation 1 VM")
		}
		if slices.ContainsFunc(a.host.Volumes, func(volume stack.Volume) bool { return volume.Device.Layer(stack.Crypt) != nil }) {
			obstacles = append(obstacles, "dm-crypt, if that is Azure Disk Encryption")
		}
		for _, entry := range a.host.Fstab.Value {
			if strings.HasPrefix(entry.Source, "/dev/sd") || strings.HasPrefix(entry.Source, "/dev/disk/azure/scsi") {
				obstacles = append(obstacles, entry.Source+" in fstab")
			}
		}
		if len(obstacles) > 0 {
			a.onHost(nil, Finding{Status: Info, Got: prose.List(obstacles), Want: "none of these, before a move to NVMe", Seen: "/sys and /etc/fstab",
				Details: []string{`The initial RAM disk needs the driver too: "lsinitrd | grep nvme" shows it.`}})
		}
	},
}

var partitionAlignment = Rule{
	ID:       "partition-alignment",
	Title:    "Partitions under data and log start on a 4 KiB boundary",
	Why:      "Otherwise every page straddles two of the disk's blocks, and each write becomes a read and two writes.",
	Verdicts: "Any other start warns, such as sector 63 from an old fdisk. A volume without partitions gets no finding.",
	Sources:  []Source{manual("fdisk", "8")},
	check: func(a *audit) {
		a.judgeLayout(func(volume *stack.Volume) (finding Finding, applies bool) {
			for _, layer := range volume.Device.Layers() {
				start, isPartition := a.host.Tuning.PartitionStarts[layer.Name]
				next := Finding{Status: Pass, Got: fmt.Sprintf("%s starts at sector %d", layer.Path, start.Value/units.Sector), Want: "a multiple of 8", Seen: start.Origin}
				if !start.Known {
					next = unknown(start.Origin)
				} else if start.Value%(4*units.KiB) != 0 {
					next.Status = Warn
				}
				if isPartition && (!applies || next.Status.Compare(finding.Status) < 0) {
					finding, applies = next, true
				}
			}
			return finding, applies
		})
	},
}

// option returns the value of a mount option such as rsize=262144.
func option(volume *stack.Volume, name string) (string, bool) {
	for _, option := range volume.Options {
		if value, ok := strings.CutPrefix(option, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

func numberOption(volume *stack.Volume, name string) int64 {
	value, _ := option(volume, name)
	number, _ := strconv.ParseInt(value, 10, 32)
	return number
}

var xfsGeometry = Rule{
	ID:    "xfs-geometry",
	Title: "XFS knows the stripes that it lies on",
	Why: "XFS starts large files on a stripe boundary only if it was told the stripes when it was made. With a wrong " +
		"size, the database's large requests cross stripes and count twice.",
	Verdicts: "A stripe unit that is no multiple of the volume's warns. Any other difference, or no geometry at all, informs. " +
		"An unstriped volume gets no finding.",
	Sources: []Source{manual("xfs", "5"), manual("mkfs.xfs", "8")},
	check: func(a *audit) {
		a.judgeLayout(func(volume *stack.Volume) (Finding, bool) {
			stripes := volume.Device.Stripes()
			if volume.FSType != "xfs" || !stripes.Known || len(stripes.Value) > 1 || stripes.Value[0].Width == 1 ||
				slices.ContainsFunc(volume.Device.Layers(), func(layer *stack.Device) bool { return layer.Pool != nil }) {
				return Finding{}, false
			}
			if !slices.ContainsFunc(volume.Options, func(option string) bool { return strings.HasPrefix(option, "inode") }) {
				return unknown("the mount's own options were not seen"), true
			}
			stripe := stripes.Value[0]
			unit, width := units.Bytes(numberOption(volume, "sunit"))*units.Sector, units.Bytes(numberOption(volume, "swidth"))*units.Sector
			finding := Finding{Status: Info, Got: "no geometry", Want: fmt.Sprintf("%d stripes of %s", stripe.Width, stripe.Chunk), Seen: "/proc/self/mountinfo"}
			if unit > 0 && stripe.Chunk > 0 {
				if finding.Got = fmt.Sprintf("%d stripes of %s", width/unit, unit); finding.Got == finding.Want {
					finding.Status = Pass
				} else if unit%stripe.Chunk != 0 {
					finding.Status = Warn
				}
			}
			return finding, true
		})
	},
}
