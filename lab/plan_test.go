//go:build lab

package lab

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/model/lvm"
	"sapwood/internal/report/emit"
)

// planned is a plan that the guest is to build. Several share one guest, each
// at LUNs of its own, since a boot is slow.
type planned struct {
	host   Host
	script string
}

const planScript = "/tmp/host.sh"

func TestPlans(t *testing.T) {
	t.Parallel()
	g := Boot(t, VM{Size: "Standard_E64s_v3"})
	formatQuickly(t, g)
	t.Run("ase", func(t *testing.T) { testPlannedASE(t, g) })
	t.Run("hana", func(t *testing.T) { testPlannedHANA(t, g) })
	t.Run("oracle", func(t *testing.T) { testPlannedOracle(t, g) })
	t.Run("asm", func(t *testing.T) { testPlannedASM(t, g) })
	t.Run("controllers", func(t *testing.T) { testOtherControllers(t, g) })
}

func testPlannedASE(t *testing.T, g *Guest) {
	p := planNew(t, g, "--db", "ase", "--sid", "AS1", "--data", "200GiB", "--vm", "E64s_v3", "--disk-types", "premium")
	last := fmt.Sprint("/dev/disk/azure/scsi1/lun", len(p.host.DataDisks)-1)

	// The last disk is in use: by a database without a file system, then with one.
	g.Run(t, "sh", "-ec", "echo ledger | dd of=$0 bs=1M seek=1 conv=fsync status=none", last)
	expectStop(t, g, "holds data that this script did not make")
	g.Run(t, "sh", "-ec", `dd if=$0 bs=1M skip=1 count=1 status=none | grep -aq ledger
		mke2fs -q -F $0 4M; mount --mkdir $0 /mnt/used; echo ledger >/mnt/used/books; umount /mnt/used`, last)
	expectStop(t, g, "holds something that this script did not make")
	g.Run(t, "sh", "-ec", `mount -r $0 /mnt/used; grep -q ledger /mnt/used/books; umount /mnt/used
		cmp -n 1048576 /dev/disk/azure/scsi1/lun0 /dev/zero
		dd if=/dev/zero of=$0 bs=1M count=8 conv=fsync status=none`, last)

	killAt(t, g, "pvcreate", ":")
	killAt(t, g, "lvcreate", ":")
	// The mark that mkfs.xfs leaves until it has finished.
	killAt(t, g, "mkfs.xfs", `printf '\1' | dd of=${!#} bs=1 seek=126 conv=fsync status=none`)
	g.Run(t, "bash", planScript)
	expectPlanned(t, g, p)

	g.Run(t, "sh", "-ec", "echo ledger >$0/sapdata_1/books; chown 1234:5678 $0/sapdata_1; umount $0/sapdata_1", ase)
	fstab := g.Run(t, "cat", "/etc/fstab")
	g.Run(t, "bash", planScript)
	g.Run(t, "grep", "-q", "ledger", ase+"/sapdata_1/books")
	if again := g.Run(t, "cat", "/etc/fstab"); again != fstab || strings.Count(fstab, "\nUUID=") != len(p.host.Volumes) {
		t.Errorf("want one line by UUID for each volume, before and after a second run:\n%s\n%s", fstab, again)
	}
	expectSameAfterRemount(t, g)

	grown := planOf(t, g, 0, "--grow", g.Collect(t), "--data", "+100GiB")
	g.Run(t, "bash", planScript)
	if got := expectPlanned(t, g, grown); volumeAt(t, got, ase+"/sapdata_2").Stripes != 2 {
		t.Error("the new volume is not striped like the old")
	}
	if owner := g.Run(t, "stat", "-c", "%u:%g", ase+"/sapdata_2"); owner != "1234:5678\n" {
		t.Errorf("the new volume belongs to %s", owner)
	}
}

func testPlannedHANA(t *testing.T, g *Guest) {
	g.Resize(t, "Standard_M64s")
	p := planNew(t, g, "--db", "hana", "--sid", "HN1", "--memory", "32GiB", "--vm", "M64s", "--disk-types", "premium")
	g.Run(t, "bash", planScript)
	g.Run(t, "mkdir", "/hana/shared/HN1") // as the installer does; only this ties /usr/sap/HN1 to HANA
	expectPlanned(t, g, p)

	g.Run(t, "sh", "-c", "echo ledger >/hana/data/books")
	grown := planOf(t, g, 0, "--grow", g.Collect(t), "--db", "hana", "--data", "+100GiB")
	expectStop(t, g, "is not yet 512 GiB")
	for _, disk := range grown.host.DataDisks {
		if i := slices.IndexFunc(g.vm.Disks, func(d Disk) bool { return d.LUN == disk.LUN }); g.vm.Disks[i].GiB != disk.SizeGiB {
			g.monitor.execute(t, "block_resize", object{"node-name": diskID(disk.LUN), "size": int64(disk.SizeGiB) << 30})
			g.vm.Disks[i].GiB = disk.SizeGiB
		}
	}
	g.publish(t)
	killAt(t, g, "lvextend", ":")
	g.Run(t, "bash", planScript)
	expectVerdicts(t, expectPlanned(t, g, grown), "mount:/hana/data", verdicts{"stripe-segments": accepted})
	expectGrown(t, g, "/hana/data", 3000)
}

func testPlannedOracle(t *testing.T, g *Guest) {
	p := planNew(t, g, "--db", "oracle", "--sid", "OR1", "--data", "64GiB", "--iops", "6000", "--vm", "M64s")
	g.Run(t, "bash", planScript)
	host := expectPlanned(t, g, p)
	expectVerdicts(t, host, "mount:/oracle/OR1/origlogA", verdicts{"volume-separation": "pass"})

	g.Run(t, "sh", "-c", "echo ledger >/oracle/OR1/sapdata1/books")
	grown := planOf(t, g, 0, "--grow", g.Collect(t), "--db", "oracle", "--data", "+64GiB", "--online")
	g.Run(t, "bash", planScript)
	expectVerdicts(t, expectPlanned(t, g, grown), "mount:/oracle/OR1/sapdata1", verdicts{"stripe-segments": "pass"})
	expectGrown(t, g, "/oracle/OR1/sapdata1", 125)
}

// labelsForASM stands in for ASMLib. It writes the mark that blkid knows, and like ASMLib refuses a disk that has one.
const labelsForASM = `#!/bin/sh
[ "$1" = createdisk ] && ! blkid -p -o value -s TYPE "$3" | grep -q . || exit 1
printf 'ORCLDISK%s' "$2" | dd of="$3" bs=1 seek=32 conv=fsync status=none
`

func testPlannedASM(t *testing.T, g *Guest) {
	needs := []string{"--db", "oracle", "--sid", "OR2", "--data", "64GiB", "--vm", "M64s", "--asm"}
	p := planNew(t, g, needs...)
	g.Try(t, Root, "vgrename", "vg_oracle_home", "vg_first_home") // if the plan before has run
	expectStop(t, g, "oracleasm is not installed")
	g.WriteFile(t, "/usr/local/bin/oracleasm", labelsForASM)
	killAt(t, g, "sfdisk", `[ "$1" = --quiet ] || exit 0`)
	killAt(t, g, "oracleasm", ":")
	g.Run(t, "bash", planScript)
	g.Run(t, "bash", planScript)

	var wanted []string
	for _, label := range regexp.MustCompile(`'ORCL:(\w+)'`).FindAllStringSubmatch(g.Outside(t, slices.Concat([]string{"plan", "--emit", "sql"}, needs)...), -1) {
		wanted = append(wanted, label[1])
	}
	var labels []string
	for _, volume := range p.host.Volumes {
		for _, disk := range volume.Disks {
			if strings.HasPrefix(volume.Mount, "+") {
				labels = append(labels, strings.TrimSpace(g.Run(t, "sh", "-c", `blkid -p -o value -s LABEL "$(realpath "$0")1"`, fmt.Sprint("/dev/disk/azure/scsi1/lun", *disk.LUN))))
			}
		}
	}
	if len(wanted) < 4 || !slices.Equal(labels, wanted) {
		t.Errorf("the disks are labelled %q, and the SQL names %q", labels, wanted)
	}
	g.Run(t, "udevadm", "settle")
	for _, finding := range g.Check(t).Findings {
		if finding.Rule == "unused-disk" && finding.Status == "warn" {
			t.Errorf("%s is called unused", finding.Subject)
		}
	}
}

// testOtherControllers finds a disk by its namespace, as on a VM without Azure's
// udev rules, and one by its unit on PVSCSI, as on vSAN.
func testOtherControllers(t *testing.T, g *Guest) {
	g.addBackend(t, Disk{LUN: 98, GiB: 1, Caching: "None"})
	g.addBackend(t, Disk{LUN: 99, GiB: 1, Caching: "None"})
	g.monitor.execute(t, "device_add", object{"driver": "nvme", "drive": diskID(99), "serial": "lab", "addr": "0x10"})
	g.monitor.execute(t, "device_add", object{"driver": "pvscsi", "id": "vmware", "addr": "0x11"})
	g.monitor.execute(t, "device_add", object{"driver": "scsi-hd", "bus": "vmware.0", "scsi-id": 5, "drive": diskID(98)})
	g.Run(t, "timeout", "60", "sh", "-c", `modprobe -a nvme vmw_pvscsi; echo 1 >/sys/bus/pci/rescan
		until [ -b /dev/nvme0n1 ] && [ -e /sys/class/scsi_disk/*:0:5:0/device/block ]; do sleep 0.2; done`)
	var script strings.Builder
	must(t, emit.HostScript(&script, "Controllers", lvm.HostLayout{
		Finder: lvm.DiskFinder{Noun: "disk", NVMeModel: "QEMU NVMe", NVMeOffset: 1, SCSIDriver: "vmw_pvscsi"},
		Groups: []lvm.VolumeGroup{{
			Name: "vg_other", Work: lvm.CreateGroup, Disks: []string{"0", "5"}, DiskSize: units.GiB, Stripe: 64 * units.KiB,
			Volumes: []lvm.LogicalVolume{{Name: "lv", Mount: "/mnt/other"}},
		}},
	}))
	g.WriteFile(t, planScript, script.String())
	g.Run(t, "bash", planScript)
	below := g.Run(t, "sh", "-c", "lsblk --noheadings --output MOUNTPOINT /dev/nvme0n1 /dev/$(ls /sys/class/scsi_disk/*:0:5:0/device/block)")
	if strings.Count(below, "/mnt/other") != 2 {
		t.Errorf("the two disks hold %q", below)
	}
}

// planNew plans a new host, and moves it to the guest's next free LUNs.
func planNew(t *testing.T, g *Guest, args ...string) planned {
	t.Helper()
	return planOf(t, g, len(g.vm.Disks), args...)
}

// planOf attaches a plan's new disks, and puts its host script into the guest.
func planOf(t *testing.T, g *Guest, firstLUN int, args ...string) planned {
	t.Helper()
	report := g.Outside(t, slices.Concat([]string{"plan", "--format", "json"}, args)...)
	p := planned{ParseHost(t, report), g.Outside(t, slices.Concat([]string{"plan", "--emit", "host"}, args)...)}
	var details struct {
		Hosts []struct {
			Disks []struct {
				WriteAccelerator bool `json:"write_accelerator"`
			} `json:"data_disks"`
		}
	}
	must(t, json.Unmarshal([]byte(report), &details))
	var disks []Disk
	for i, disk := range p.host.DataDisks {
		if lun := firstLUN + disk.LUN; !slices.ContainsFunc(g.vm.Disks, func(d Disk) bool { return d.LUN == lun }) {
			disks = append(disks, Disk{LUN: lun, GiB: disk.SizeGiB, SKU: disk.SKU, Caching: disk.Caching, WriteAccelerator: details.Hosts[0].Disks[i].WriteAccelerator})
		}
	}
	g.Attach(t, disks...)
	if firstLUN > 0 {
		// The script stays as it is but for the folder of links that it looks in.
		links := fmt.Sprintf("/tmp/from%d/lun", firstLUN)
		g.Run(t, "sh", "-ec", `mkdir ${0%/*}; for i in $(seq 0 $2); do ln -s /dev/disk/azure/scsi1/lun$(($1 + i)) $0$i; done`,
			links, fmt.Sprint(firstLUN), fmt.Sprint(len(disks)-1))
		p.script = strings.ReplaceAll(p.script, "/dev/disk/azure/scsi1/lun", links)
		for _, volume := range p.host.Volumes {
			for _, disk := range volume.Disks {
				*disk.LUN += firstLUN
			}
		}
	}
	g.WriteFile(t, planScript, p.script)
	return p
}

func expectStop(t *testing.T, g *Guest, message string) {
	t.Helper()
	if result := g.Try(t, Root, "bash", planScript); result.ExitCode != 1 || !strings.Contains(result.Stderr, message) || result.Stdout != "" {
		t.Fatalf("want a stop before any change, with %q; got exit %d\n%s%s", message, result.ExitCode, result.Stdout, result.Stderr)
	}
}

// formatQuickly is for the scripts that call mkfs.xfs themselves.
func formatQuickly(t *testing.T, g *Guest) {
	t.Helper()
	g.Run(t, "ln", "-s", "/lab/quick-mkfs.sh", "/usr/local/bin/mkfs.xfs")
}

// killed is the exit code of a script that a signal has ended.
const killed = -1

func killAt(t *testing.T, g *Guest, program, then string) {
	t.Helper()
	if result := runToKill(t, g, planScript, program, then); result.ExitCode != killed {
		t.Fatalf("the script was not killed at %s: exit %d\n%s%s", program, result.ExitCode, result.Stdout, result.Stderr)
	}
}

// runToKill kills a script once it has run a program, and then a further command, which may exit to spare it.
func runToKill(t *testing.T, g *Guest, script, program, then string) Result {
	t.Helper()
	dir := "/tmp/kill-at-" + program
	g.WriteFile(t, dir+"/"+program, fmt.Sprintf("#!/bin/bash\nPATH=${PATH#*:}\n%s \"$@\" || exit\n%s\nkill -KILL $PPID\n", program, then))
	return g.Try(t, Root, "sh", "-c", `PATH=$0:$PATH exec bash $1`, dir, script)
}

func expectGrown(t *testing.T, g *Guest, mount string, gib int) {
	t.Helper()
	g.Run(t, "sh", "-ec", `grep -q ledger $0/books; [ $(df --output=size -BG $0 | tr -dc 0-9) -ge $1 ]`, mount, fmt.Sprint(gib))
}

// expectPlanned holds check's report against the plan.
func expectPlanned(t *testing.T, g *Guest, p planned) Host {
	t.Helper()
	g.Run(t, "udevadm", "settle")
	host := g.Check(t)
	luns := func(volume Volume) (luns []int) {
		for _, disk := range volume.Disks {
			if disk.LUN != nil {
				luns = append(luns, *disk.LUN)
			}
		}
		return luns
	}
	for _, want := range p.host.Volumes {
		got := volumeAt(t, host, want.Mount)
		if got.Role != want.Role || got.Stripes != want.Stripes || got.StripeKiB != want.StripeKiB || !reflect.DeepEqual(luns(got), luns(want)) {
			t.Errorf("%s is %s on %d stripes of %d KiB at %v; the plan has %s, %d, %d and %v",
				want.Mount, got.Role, got.Stripes, got.StripeKiB, luns(got), want.Role, want.Stripes, want.StripeKiB, luns(want))
		}
		hidden := slices.ContainsFunc(g.vm.Disks, func(d Disk) bool { return d.SKU == "PremiumV2_LRS" && slices.Contains(luns(got), d.LUN) })
		switch {
		case hidden && got.Ceiling.Basis != "at-most":
			t.Errorf("%s: the metadata hides the disks' speed, yet the ceiling is %+v", want.Mount, got.Ceiling)
		case !hidden && (got.Ceiling != want.Ceiling || got.CacheHitCeiling != want.CacheHitCeiling):
			t.Errorf("%s has the ceiling %+v; the plan has %+v", want.Mount, got.Ceiling, want.Ceiling)
		}
		for _, finding := range host.Findings {
			// The guest's kernel is not tuned for SAP, and several plans share its VM.
			storage := finding.Subject != "host" && slices.Contains(finding.Mounts, want.Mount)
			if storage && (finding.Status == "fail" || finding.Status == "warn" && p.host.Finding(finding.Rule, finding.Subject).Status == "pass") {
				t.Errorf("%s on %s: %s, %s", finding.Rule, finding.Subject, finding.Status, finding.Got)
			}
		}
	}
	return host
}
