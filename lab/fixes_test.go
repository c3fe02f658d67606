//go:build lab

package lab

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestFixes(t *testing.T) {
	t.Parallel()
	g := Boot(t, VM{Size: "Standard_E64s_v3", Disks: slices.Concat(
		P10.Cached("ReadWrite").At(0), P20.At(1), P30.Cached("ReadOnly").At(2),
	)})
	g.Script(t, "layouts/faults.sh")
	g.Script(t, "layouts/stand-ins.sh")

	t.Run("fstab", func(t *testing.T) { testFstabFixes(t, g) })
	t.Run("cache mode", func(t *testing.T) { testCacheChange(t, g) })
	t.Run("scheduler", func(t *testing.T) { testSchedulerFix(t, g) })
	t.Run("rebuild", func(t *testing.T) { testRebuild(t, g) })
}

// testFstabFixes runs all fixes of one report, one after the other.
func testFstabFixes(t *testing.T, g *Guest) {
	faults := []struct{ rule, mount, options string }{
		{"fstab-device", ase + "/saplog_1", "noatime,nofail,x-site=kept"},
		{"fstab-missing", ase + "/sybsystem", "nofail"},
		{"fstab-missing", ase + "/backups/last night's", "nofail"},
		{"barrier-option", ase + "/sybsecurity", "noatime,x-site=kept,nofail"},
	}
	host := checkTwice(t, g)
	for _, fault := range faults {
		before := g.Run(t, "cat", "/etc/fstab")
		runFix(t, g, host, fault.rule, "mount:"+fault.mount)
		expectBackup(t, g, before)
		expectOnlyLineChanged(t, before, g.Run(t, "cat", "/etc/fstab"), fault.mount)
	}

	fixed := g.Check(t)
	for _, fault := range faults {
		expectVerdicts(t, fixed, "mount:"+fault.mount, verdicts{"fstab-device": "pass", "fstab-missing": "pass", "barrier-option": accepted})
		options := g.Run(t, "findmnt", "--fstab", "--noheadings", "--output", "OPTIONS", "--mountpoint", fault.mount)
		if !strings.Contains(options, fault.options) {
			t.Errorf("fstab gives %s the options %q, want %s", fault.mount, options, fault.options)
		}
	}
	expectSameAfterRemount(t, g)
}

// testCacheChange changes the disk of ASE's home, for which the VM must stop.
func testCacheChange(t *testing.T, g *Guest) {
	before := listMounts(t, g)
	runFix(t, g, g.Check(t), "disk-caching", "lun:0")
	expectCalls(t, g, "StopDatabase", "az vm deallocate", `lun=0..caching="ReadOnly"`, "az vm start", "StartDatabase")
	if after := listMounts(t, g); after != before {
		t.Errorf("the fix leaves mounted\n%swant\n%s", after, before)
	}
}

func testSchedulerFix(t *testing.T, g *Guest) {
	const log = "mount:" + ase + "/saplog_1"
	g.Run(t, "sh", "-ec", "modprobe bfq; echo bfq >/sys/block/"+devicesByLUN(t, g)["1"][0]+"/queue/scheduler")
	runFix(t, g, g.Check(t), "io-scheduler", log)
	expectVerdicts(t, g.Check(t), log, verdicts{"io-scheduler": "pass"})
}

// testRebuild moves the data from one disk to a new stripe.
func testRebuild(t *testing.T, g *Guest) {
	const data = ase + "/sapdata_1"
	host := checkTwice(t, g)
	disks := newDisks(host.Finding("stripe-count", "mount:"+data).Fix)
	if len(disks) < 2 {
		t.Fatalf("the fix attaches %d disks, want a stripe", len(disks))
	}
	g.Offer(t, disks...)
	files, fstab := listFiles(t, g, data), g.Run(t, "cat", "/etc/fstab")

	runFix(t, g, host, "stripe-count", "mount:"+data)
	expectCalls(t, g, "az disk create", "az vm disk attach", "StopDatabase", "StartDatabase")
	if copied := listFiles(t, g, data); copied != files {
		t.Errorf("the new volume holds\n%swant\n%s", copied, files)
	}
	expectBackup(t, g, fstab)
	expectOnlyLineChanged(t, fstab, g.Run(t, "cat", "/etc/fstab"), data)
	expectSameAfterRemount(t, g)

	var luns []int
	for _, disk := range disks {
		luns = append(luns, disk.LUN)
	}
	fixed := g.Check(t)
	expectVolumes(t, g, fixed, []built{{"new volume", data, "ase-data", len(luns), 128, luns, Ceiling{}, verdicts{
		"stripe-count": "pass", "stripe-size": "pass", "stripe-members": "pass", "fstab-device": "pass", "fstab-missing": "pass",
	}}})
	for _, lun := range luns {
		expectVerdicts(t, fixed, "lun:"+strconv.Itoa(lun), verdicts{"disk-type": "pass", "disk-caching": "pass"})
	}

	g.Run(t, "mount", "--mkdir", "--read-only", "/dev/vg_sapdata/lv_sapdataAS1_1", "/mnt/way-back")
	if old := listFiles(t, g, "/mnt/way-back"); old != files {
		t.Errorf("the old volume, which is the way back, holds\n%swant\n%s", old, files)
	}
}

// runFix runs a finding's fix as printed. Its last step succeeds only if all did.
func runFix(t *testing.T, g *Guest, host Host, rule, subject string) {
	t.Helper()
	expectVerdicts(t, host, subject, verdicts{rule: flagged})
	fix := strings.Join(host.Finding(rule, subject).Fix, "\n") + "\n"
	g.WriteFile(t, "/tmp/fix.sh", fix)
	g.WriteFile(t, "/run/calls", "")
	if result := g.Try(t, Root, "sh", "-x", "/tmp/fix.sh"); result.ExitCode != 0 {
		t.Fatalf("the fix for %s on %s ends with %d:\n%s\n%s%s", rule, subject, result.ExitCode, fix, result.Stdout, result.Stderr)
	}
	g.Run(t, "udevadm", "settle")
}

// expectCalls demands that the last fix called the stand-ins in this order.
func expectCalls(t *testing.T, g *Guest, order ...string) {
	t.Helper()
	if calls := g.Run(t, "cat", "/run/calls"); !regexp.MustCompile("(?s)" + strings.Join(order, ".*")).MatchString(calls) {
		t.Errorf("want the calls %q, got:\n%s", order, calls)
	}
}

// newDisks returns the disks that a fix's az commands create and attach.
func newDisks(fix []string) []Disk {
	created := map[string]Disk{}
	var attached []Disk
	for _, line := range fix {
		words := strings.Fields(line)
		value := func(flags ...string) string {
			if i := slices.IndexFunc(words, func(word string) bool { return slices.Contains(flags, word) }); i >= 0 && i+1 < len(words) {
				return words[i+1]
			}
			return ""
		}
		switch name := value("-n", "--name"); {
		case strings.HasPrefix(line, "az disk create "):
			gib, _ := strconv.Atoi(value("--size-gb"))
			created[name] = Disk{GiB: gib, SKU: value("--sku")}
		case strings.HasPrefix(line, "az vm disk attach "):
			lun, _ := strconv.Atoi(value("--lun"))
			attached = append(attached, created[name].Cached(value("--caching")).At(lun)...)
		}
	}
	return attached
}

// listFiles gives the name, owner, mode and checksum of all in a directory.
func listFiles(t *testing.T, g *Guest, dir string) string {
	t.Helper()
	return g.Run(t, "sh", "-ec", `cd "$0"; find . -printf '%p %u:%g %m\n' -type f -exec cksum {} + | sort`, dir)
}

func listMounts(t *testing.T, g *Guest) string {
	t.Helper()
	return g.Run(t, "sh", "-c", "findmnt --raw --noheadings --submounts --output TARGET,SOURCE "+ase+" | sort")
}

func expectBackup(t *testing.T, g *Guest, fstab string) {
	t.Helper()
	g.WriteFile(t, "/tmp/fstab", fstab)
	if g.Try(t, Root, "sh", "-c", `for backup in /etc/fstab?*; do cmp -s /tmp/fstab "$backup" && exit; done`).ExitCode != 0 {
		t.Error("the fix left no backup of fstab")
	}
}

// expectOnlyLineChanged demands that comments and the lines of other mounts survive.
func expectOnlyLineChanged(t *testing.T, before, after, mount string) {
	t.Helper()
	for line := range strings.Lines(before) {
		fields := strings.Fields(line)
		if own := len(fields) > 1 && fields[0] != "#" && fields[1] == mount; !own && !strings.Contains(after, line) {
			t.Errorf("the fix for %s lost this line of fstab: %s", mount, line)
		}
	}
}

// expectSameAfterRemount does to the database's mounts what a reboot would.
func expectSameAfterRemount(t *testing.T, g *Guest) {
	t.Helper()
	before := listMounts(t, g)
	g.Run(t, "umount", "--recursive", ase)
	g.Run(t, "mount", "--all")
	if after := listMounts(t, g); after != before {
		t.Errorf("fstab mounts\n%swant\n%s", after, before)
	}
}
