//go:build lab

package lab

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	awsType = "r6i.8xlarge"
	awsData = "/hana/data"
)

// TestAWS runs alone, since a busy machine bends its figures.
func TestAWS(t *testing.T) {
	g := Boot(t, VM{Size: awsType, EC2: true})
	plan := []string{"plan", "--platform", "aws", "--db", "hana", "--sid", "HN1", "--memory", "256GiB", "--vm", awsType}
	report := g.Outside(t, append(plan, "--format", "json")...)
	var listed struct {
		Hosts []struct {
			Volumes []EBS `json:"ebs_volumes"`
		}
	}
	must(t, json.Unmarshal([]byte(report), &listed))
	planned, volumes := ParseHost(t, report), listed.Hosts[0].Volumes
	g.AttachEBS(t, volumes...)

	formatQuickly(t, g)
	g.WriteFile(t, planScript, g.Outside(t, append(plan, "--emit", "host")...))
	script := []string{"env"}
	for i := range volumes {
		script = append(script, fmt.Sprintf("VOLUME_%d=%s", i+1, volumeID(i)))
	}
	g.Run(t, append(script, "bash", planScript)...)
	g.Run(t, "sh", "-c", "mkdir /hana/shared/HN1; udevadm settle")

	evidence := g.Collect(t)
	t.Run("probes", func(t *testing.T) { testEC2Probes(t, g, evidence, len(volumes)) })
	t.Run("plan", func(t *testing.T) {
		blind := ParseHost(t, g.Outside(t, "check", evidence, "--format", "json"))
		if ceiling := volumeAt(t, blind, awsData).Ceiling; blind.Platform != "aws" || blind.VMSize != awsType || ceiling.Basis != "at-most" {
			t.Errorf("without an export: %s, %s, with the ceiling %+v", blind.Platform, blind.VMSize, ceiling)
		}
		host := ParseHost(t, g.Outside(t, "check", evidence, g.Save(t, "volumes.json", describeVolumes(t, volumes)), "--format", "json"))
		for _, want := range planned.Volumes {
			got := volumeAt(t, host, want.Mount)
			if got.Role != want.Role || got.Stripes != want.Stripes || got.StripeKiB != want.StripeKiB || got.Ceiling != want.Ceiling {
				t.Errorf("got %+v; the plan has %+v", got, want)
			}
			for _, finding := range host.Findings {
				if finding.Subject != "host" && slices.Contains(finding.Mounts, want.Mount) && finding.Status == "fail" {
					t.Errorf("%s fails on %s: %s", finding.Rule, finding.Subject, finding.Got)
				}
			}
		}
	})
	t.Run("causes", func(t *testing.T) { testEBSCauses(t, g, evidence, volumes, volumeAt(t, planned, awsData).Stripes) })
}

// testEC2Probes looks at what was asked of the metadata service and of the controllers.
func testEC2Probes(t *testing.T, g *Guest, evidence string, volumes int) {
	text, err := os.ReadFile(evidence)
	must(t, err)
	var recorded struct {
		Probes struct {
			Pages map[string]struct{ Error string } `json:"ebs-statistics"`
		}
	}
	must(t, json.Unmarshal(text, &recorded))
	// Only the service knows the zone, and tells it only for a token.
	if !strings.Contains(string(text), ec2Zone) || strings.Contains(string(text), ec2UserData) {
		t.Error("want the zone in the evidence, and no user data")
	}
	for disk, page := range recorded.Probes.Pages {
		if page.Error != "absent" {
			t.Errorf("QEMU has no such page, yet %s gave %+v", disk, page)
		}
	}
	log, err := os.ReadFile(filepath.Join(g.outputs, "qemu.log"))
	must(t, err)
	if asked := strings.Count(string(log), "lid 0xd0 lsp 0x0 rae 0x0 len 4096 off 0"); len(recorded.Probes.Pages) != volumes || asked < volumes {
		t.Errorf("of %d volumes, %d were probed, and QEMU saw %d commands:\n%s", volumes, len(recorded.Probes.Pages), asked, log)
	}
	if gaps := strings.Join(g.CheckAs(t, Nobody).Gaps, " "); !strings.Contains(gaps, "time above limits could not be read: it needs root") {
		t.Errorf("without root, the gaps are %s", gaps)
	}
}

// testEBSCauses hands QEMU's throttles to explain as the exports of the aws CLI.
func testEBSCauses(t *testing.T, g *Guest, evidence string, volumes []EBS, stripes int) {
	const kib, mib = 1 << 10, 1 << 20
	recording, err := os.ReadFile(evidence)
	must(t, err)
	device := strings.TrimSpace(g.Run(t, "findmnt", "-no", "SOURCE", awsData))
	for _, c := range []struct {
		cause                 string
		block                 int
		iops, mibps, instance int
	}{{"disk-iops", 4 * kib, 150, 30, 900}, {"disk-throughput", 64 * kib, 400, 8, 900}, {"vm-iops", 4 * kib, 400, 30, 120 * stripes}} {
		for i := range volumes {
			volumes[i].Type, volumes[i].IOPS, volumes[i].MiBps = "gp3", c.iops, c.mibps
			g.ThrottleDisk(t, i, Limits{IOPS: c.iops, BytesPerSecond: c.mibps * mib})
		}
		g.ThrottleVM(t, Limits{}, Limits{IOPS: c.instance})
		run := g.Save(t, c.cause+".json", g.Run(t, "fio", "--name=trial", "--readonly", "--filename="+device, "--rw=randread", fmt.Sprint("--bs=", c.block), "--direct=1",
			"--ioengine=libaio", "--iodepth=32", "--ramp_time=1", "--runtime=3", "--time_based", "--output-format=json"))
		host := t.TempDir()
		must(t, os.WriteFile(filepath.Join(host, "evidence.json"), recording, 0o600))
		must(t, os.WriteFile(filepath.Join(host, "volumes.json"), []byte(describeVolumes(t, volumes)), 0o600))
		must(t, os.WriteFile(filepath.Join(host, "types.json"), fmt.Appendf(nil,
			`{"InstanceTypes": [{"InstanceType": %q, "EbsInfo": {"EbsOptimizedSupport": "default", "EbsOptimizedInfo":
			{"BaselineIops": %d, "MaximumIops": %[2]d, "BaselineThroughputInMBps": 1250, "MaximumThroughputInMBps": 1250}}}]}`, awsType, c.instance), 0o600))
		if got := parseRuns(t, g.Outside(t, "explain", run, "--host", host, "--mount", awsData, "--format", "json"))[0]; got.Cause != c.cause {
			t.Errorf("got %s and %q at %.1f MiB/s, want %s", got.Cause, got.Also, got.ReadMiBps, c.cause)
		}
	}
}
