//go:build lab

package lab

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// storagePlugins are named one by one, so that sos's azure plugin cannot run:
// it would call the real metadata address.
const storagePlugins = "block,devicemapper,devices,filesys,lvm2,md,scsi"

func runSOS(t testing.TB, g *Guest, plugins string) Result {
	t.Helper()
	result := g.Try(t, Root, "sos", "report", "--batch", "--tmp-dir", "/tmp", "--only-plugins", plugins)
	if result.ExitCode != 0 {
		t.Fatalf("sos: exit %d\n%s%s", result.ExitCode, result.Stdout, result.Stderr)
	}
	return result
}

func TestSOSArchiveGivesTheLiveStack(t *testing.T) {
	t.Parallel()
	g := Boot(t, VM{Size: "Standard_E8s_v3", Disks: append(P30.Cached("ReadOnly").At(Range(0, 3)...), P20.Cached("ReadWrite").At(4)...)})
	g.Script(t, "layouts/sos.sh")
	live := g.Check(t)
	runSOS(t, g, "block,devicemapper,devices,filesys,md,host,release")
	packed, err := base64.StdEncoding.DecodeString(g.Run(t, "sh", "-c", "base64 /tmp/sosreport-*.tar.xz"))
	must(t, err)
	archive := g.Save(t, "sosreport.tar.xz", string(packed))

	t.Run("as sos wrote it, it gives mounts, stripes, disks and LUNs", func(t *testing.T) {
		report := g.Outside(t, "check", archive, "--format", "json")
		got := ParseHost(t, report)
		if got.Name != live.Name || !reflect.DeepEqual(withoutAzure(got.Volumes), withoutAzure(live.Volumes)) {
			t.Errorf("the archive gives %s with\n%+v\nand the live check %s with\n%+v", got.Name, got.Volumes, live.Name, live.Volumes)
		}
		if data, _ := got.Volume(ase + "/sapdata_1"); data.Stripes != 2 || data.StripeKiB != 256 {
			t.Errorf("sapdata_1 is %+v, want 2 stripes of 256 KiB", data)
		}
		if strings.Contains(report, "Sw0rdfish") {
			t.Error("the report holds the password from fstab")
		}
	})

	t.Run("with the metadata, it gives the same ceilings, and no other verdict", func(t *testing.T) {
		got := ParseHost(t, g.Outside(t, "check", unpackWithMetadata(t, g, archive), "--format", "json"))
		if got.VMSize != live.VMSize || !reflect.DeepEqual(got.Volumes, live.Volumes) || !reflect.DeepEqual(got.DataDisks, live.DataDisks) {
			t.Errorf("the archive gives\n%+v\nand the live check\n%+v", got.Volumes, live.Volumes)
		}
		for _, finding := range got.Findings {
			if want := live.Finding(finding.Rule, finding.Subject).Status; finding.Status != want && finding.Status != "unknown" {
				t.Errorf("%s %s is %s, and live %q", finding.Rule, finding.Subject, finding.Status, want)
			}
		}
		expectVerdicts(t, got, "lun:4", verdicts{"disk-caching": "fail"})
		expectVerdicts(t, got, "mount:"+ase+"/sapdata_1", verdicts{"stripe-size": "pass"})
		expectVerdicts(t, got, "host", verdicts{"boothole": "pass"})
		expectVerdicts(t, got, "mount:"+ase+"/saplog_1", verdicts{"fstab-device": flagged, "partition-alignment": "pass"})
	})
}

// withoutAzure leaves out what only the metadata service knows.
func withoutAzure(volumes []Volume) []Volume {
	volumes = slices.Clone(volumes)
	for i := range volumes {
		volume := &volumes[i]
		volume.Ceiling, volume.CacheHitCeiling, volume.Disks = Ceiling{}, Ceiling{}, slices.Clone(volume.Disks)
		for j := range volume.Disks {
			volume.Disks[j].Caching = ""
		}
	}
	return volumes
}

// unpackWithMetadata puts the lab's document where sos's azure plugin would.
func unpackWithMetadata(t *testing.T, g *Guest, archive string) string {
	t.Helper()
	dir := t.TempDir()
	if output, err := exec.Command("tar", "-xf", archive, "-C", dir, "--strip-components=1").CombinedOutput(); err != nil {
		t.Fatalf("tar: %v\n%s", err, output)
	}
	document, err := json.Marshal(g.vm.compute())
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(dir, "sos_commands", "azure"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "sos_commands", "azure", "instance_metadata.json"), document, 0o644))
	return dir
}

// BenchmarkCollectAgainstSOS times both in turn on 30 disks, in one guest.
func BenchmarkCollectAgainstSOS(b *testing.B) {
	g := Boot(b, VM{Size: "Standard_E64s_v3", Disks: P30.At(Range(0, 29)...)})
	g.Script(b, "layouts/thirty-disks.sh")
	collect := Sapwood("collect", "-o", evidenceFile)
	g.Run(b, collect...) // both fill the page cache
	g.Run(b, "sos", "report", "--help")

	var ours, theirs time.Duration
	for b.Loop() {
		// One short run would show the moment's load more than the program.
		const runs = 10
		for range runs {
			result := g.Try(b, Root, collect...)
			if result.ExitCode != 0 {
				b.Fatalf("collect: exit %d\n%s", result.ExitCode, result.Stderr)
			}
			ours += result.Elapsed / runs
		}
		theirs += runSOS(b, g, storagePlugins).Elapsed
	}
	b.ReportMetric(0, "ns/op") // hides it
	b.ReportMetric(ours.Seconds()/float64(b.N), "collect-s")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "sos-s")
	b.ReportMetric(theirs.Seconds()/ours.Seconds(), "times-as-fast")
}
