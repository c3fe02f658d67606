package vsan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/vsphere/vsan"
	"sapwood/internal/platform/vsphere/vspherevm"
)

// hana has 1,000 GiB under the data's policy, 200 under the log's and 600 of backups.
var hana = plan.Needs{
	Rules:    app.Rules,
	Database: "hana", SID: "HN1", Memory: 236 * units.GiB, Data: 700 * units.GiB, Log: 200 * units.GiB, Backup: 600 * units.GiB,
}

func planned(t *testing.T, needs plan.Needs, request vsan.Request) (*plan.Plan, *vsan.Design) {
	t.Helper()
	request.VMs, request.Failures = max(request.VMs, 1), max(request.Failures, 1)
	p, design, err := vsan.Plan(limits.Platforms{}, withLayout(needs), request)
	if err != nil {
		t.Fatal(err)
	}
	return p, design
}

func TestPoliciesCapacityAndHosts(t *testing.T) {
	const osa, esa = vspherevm.OSA, vspherevm.ESA
	for request, want := range map[vsan.Request]string{
		{Architecture: osa}:                               "[RAID 1, thick RAID 1, thick RAID 1, thin] 3600 GiB, 3 hosts",
		{Architecture: osa, VMs: 4}:                       "[RAID 1, thick RAID 1, thick RAID 1, thin] 14400 GiB, 3 hosts",
		{Architecture: osa, BackupOnNFS: true}:            "[RAID 1, thick RAID 1, thick] 2400 GiB, 3 hosts",
		{Architecture: osa, Failures: 2}:                  "[RAID 1, thick RAID 1, thick RAID 1, thin] 5400 GiB, 5 hosts",
		{Architecture: osa, SaveSpace: true}:              "[RAID 5, thin RAID 1, thick RAID 5, thin] 2534 GiB, 4 hosts",
		{Architecture: osa, SaveSpace: true, Hosts: 3}:    "[RAID 1, thin RAID 1, thick RAID 1, thin] 3600 GiB, 3 hosts",
		{Architecture: osa, SaveSpace: true, Failures: 2}: "[RAID 6, thin RAID 1, thick RAID 6, thin] 3000 GiB, 6 hosts",
		{Architecture: esa}:                               "[RAID 5, thin RAID 5, thin RAID 5, thin] 2700 GiB, 3 hosts",
		{Architecture: esa, Hosts: 6}:                     "[RAID 5, thin RAID 5, thin RAID 5, thin] 2250 GiB, 3 hosts",
		{Architecture: esa, Failures: 2, Hosts: 5}:        "[RAID 1, thin RAID 1, thin RAID 1, thin] 5400 GiB, 5 hosts",
		{Architecture: esa, Failures: 3}:                  "[RAID 1, thin RAID 1, thin RAID 1, thin] 7200 GiB, 7 hosts",
	} {
		_, d := planned(t, hana, request)
		if got := fmt.Sprintf("%v %d GiB, %d hosts", d.Policies, d.Raw/units.GiB, d.LeastHosts); got != want {
			t.Errorf("%+v gives %s", request, got)
		}
	}
}

func TestEveryPlanPassesTheRules(t *testing.T) {
	for _, database := range []stack.Database{"ase", "hana", "oracle"} {
		for _, request := range []vsan.Request{{Architecture: vspherevm.OSA}, {Architecture: vspherevm.OSA, SaveSpace: true}, {Architecture: vspherevm.ESA}} {
			p, d := planned(t, plan.Needs{Rules: app.Rules, Database: database, SID: "AS1", Data: 70 * units.TiB}, request)
			node := p.Nodes[0]
			for _, finding := range node.Findings {
				if finding.Status.Compare(rules.Unknown) <= 0 {
					t.Errorf("%s, %+v: %s on %s is %s", database, request, finding.Rule.ID, finding.Subject, finding.Status)
				}
			}
			for _, rule := range []string{"vsan-failures", "vsan-checksum", "pvscsi-controller", "stripe-size"} {
				if node.Finding(rule).Status != rules.Pass {
					t.Errorf("%s, %+v: %s did not judge the plan", database, request, rule)
				}
			}
			taken := []int{0, 7}
			for _, volume := range d.Volumes {
				if taken = append(taken, volume.Units...); volume.DiskSize > 62*units.TiB {
					t.Errorf("%s has disks of %s", volume.For, volume.DiskSize)
				}
			}
			if slices.Sort(taken); len(slices.Compact(taken)) != len(node.Disks)+2 {
				t.Errorf("%s: two disks share a unit, or have the OS disk's or the controller's", database)
			}
		}
	}
}

func TestBackupWays(t *testing.T) {
	_, d := planned(t, hana, vsan.Request{Architecture: vspherevm.OSA, ToVSAN: 350 * units.MiBps})
	onVSAN, onNFS := d.Backup[0], d.Backup[1]
	if !onVSAN.Chosen || onVSAN.Window != 2048*time.Second || onVSAN.Capacity != 5143*units.GiB {
		t.Errorf("%+v", onVSAN)
	}
	if onNFS.Chosen || onNFS.Window != 0 || onNFS.Capacity != 3429*units.GiB {
		t.Errorf("%+v", onNFS)
	}
}

func TestRefusals(t *testing.T) {
	huge := hana
	huge.Data = 800 * units.TiB
	for _, c := range []struct {
		needs plan.Needs
		hosts int
		want  string
	}{{hana, 4, "--hosts 5\n  --failures 1"}, {huge, 0, "at most 62 TiB"}} {
		_, _, err := vsan.Plan(limits.Platforms{}, withLayout(c.needs), vsan.Request{Architecture: vspherevm.OSA, VMs: 1, Failures: 2, Hosts: c.hosts})
		if _, refused := errors.AsType[*plan.Refusal](err); !refused || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func withLayout(needs plan.Needs) plan.Needs {
	needs.Layout = app.Layouts[needs.Database]
	return needs
}
