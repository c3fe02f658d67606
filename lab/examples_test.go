//go:build lab

package lab

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"sapwood/internal/base/testenv"
)

var update = flag.Bool("update", false, "record the files in examples/ anew")

func TestExampleSound(t *testing.T) {
	t.Parallel()
	g, host := buildExample(t, "sound", VM{Size: "Standard_E64s_v3", Disks: slices.Concat(
		P10.Cached("ReadOnly").At(0, 1), P30.Cached("ReadOnly").At(2, 3, 4), P20.At(5, 6),
	)})
	expectVolumes(t, g, host, []built{
		{"data", ase + "/sapdata_1", "ase-data", 3, 128, Range(2, 4), boundByDisks(15000, 600), verdicts{"volume-naming": "pass"}},
		{"log", ase + "/saplog_1", "ase-log", 2, 32, Range(5, 6), boundByDisks(4600, 300), nil},
		{"system", ase + "/sybsystem", "ase-system", 1, 0, []int{1}, boundByDisks(500, 100), nil},
		{"temp", ase + "/saptemp", "ase-temp", 1, 0, []int{1}, boundByDisks(500, 100), nil},
	})
	for _, finding := range host.Findings {
		if finding.Status == "warn" || finding.Status == "fail" {
			t.Errorf("a sound host gets %s from %s on %s: %s", finding.Status, finding.Rule, finding.Subject, finding.Got)
		}
	}
}

func TestExampleFaulty(t *testing.T) {
	t.Parallel()
	g, host := buildExample(t, "faulty", VM{Size: "Standard_E8s_v3", Disks: slices.Concat(
		P10.Cached("ReadOnly").At(0, 1), P40.Cached("ReadOnly").At(2, 3, 4), P20.Cached("ReadWrite").At(5), P20.At(6, 7),
	)})
	missing := Ceiling{12800, "vm-uncached-iops", 128, "vm-cached-throughput", "published"}
	expectVolumes(t, g, host, []built{
		{"data", ase + "/sapdata_1", "ase-data", 3, 64, Range(2, 4), missing, nil},
		{"backups", ase + "/backups", "ase-backup", 1, 0, []int{6}, boundByDisks(2300, 150), verdicts{"fstab-device": "fail"}},
	})
	expectCeiling(t, volumeAt(t, host, ase+"/sapdata_1").CacheHitCeiling,
		Ceiling{16000, "vm-cached-iops", 128, "vm-cached-throughput", "published"})
	expectVerdicts(t, host, "host", verdicts{"vm-limit": "warn"})
	expectVerdicts(t, host, "lun:2", verdicts{"disk-caching": "pass", "disk-type": "pass"})
	expectVerdicts(t, host, "lun:5", verdicts{"disk-caching": "fail"})
	expectOnlyUnused(t, host, 7)

	t.Run("fixed", func(t *testing.T) { testGoLive(t, g, host) })
}

// testGoLive follows docs/guides/go-live.md from the faulty host to the fixed one.
func testGoLive(t *testing.T, g *Guest, host Host) {
	g.Script(t, "layouts/stand-ins.sh", MetadataURL)
	runFix(t, g, host, "fstab-device", "mount:"+ase+"/backups")
	runFix(t, g, host, "disk-caching", "lun:5")
	expectCalls(t, g, "StopDatabase", `lun=5..caching="None"`, "StartDatabase")
	runFix(t, g, host, "unused-disk", "lun:7")
	expectCalls(t, g, "az vm disk detach", "dbhost-disk7")

	// Azure would tell its metadata service of both changes.
	g.vm.Disks = slices.DeleteFunc(g.vm.Disks, func(disk Disk) bool { return disk.LUN == 7 })
	g.vm.Disks[slices.IndexFunc(g.vm.Disks, func(disk Disk) bool { return disk.LUN == 5 })].Caching = "None"
	g.publish(t)
	fixed := compareExample(t, g, "fixed")
	expectVerdicts(t, fixed, "lun:5", verdicts{"disk-caching": "pass"})
	for _, finding := range fixed.Findings {
		if (finding.Status == "warn" || finding.Status == "fail") && finding.Rule != "vm-limit" {
			t.Errorf("the fixed host gets %s from %s on %s: %s", finding.Status, finding.Rule, finding.Subject, finding.Got)
		}
	}
}

func buildExample(t *testing.T, name string, vm VM) (*Guest, Host) {
	t.Helper()
	g := Boot(t, vm)
	g.Script(t, "layouts/ase.sh", name)
	host := compareExample(t, g, name)
	t.Run("pasted", func(t *testing.T) { checkPasted(t, g, host) })
	return g, host
}

// compareExample demands that a committed recording is still judged like the guest.
func compareExample(t *testing.T, g *Guest, name string) Host {
	t.Helper()
	host := checkTwice(t, g)
	example := testenv.Repository("examples", "ase-"+name+".json")
	if *update {
		evidence, err := os.ReadFile(g.Collect(t))
		must(t, err)
		must(t, os.MkdirAll(filepath.Dir(example), 0o755))
		must(t, os.WriteFile(example, evidence, 0o644))
	}
	committed := ParseHost(t, g.Outside(t, "check", "--format", "json", example))
	if !reflect.DeepEqual(committed.Volumes, host.Volumes) || !slices.Equal(statuses(committed), statuses(host)) {
		t.Errorf("examples/ase-%s.json is stale; record it with -update\nonly committed: %q\nonly fresh:     %q",
			name, without(statuses(committed), statuses(host)), without(statuses(host), statuses(committed)))
	}
	return host
}

// statuses leaves out the findings' texts, which hold UUIDs that differ with every mkfs.
func statuses(host Host) []string {
	var lines []string
	for _, finding := range host.Findings {
		lines = append(lines, finding.Rule+" "+finding.Subject+" "+finding.Status)
	}
	return lines
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(others, line) })
}
