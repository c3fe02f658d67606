package grow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/model/lvm"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/grow"
	"sapwood/internal/platform/azure/planner"
)

var premium, v2 = []string{string(azurevm.PremiumSSD)}, []string{string(azurevm.PremiumSSDv2)}

// built returns hosts as a plan would have left them.
func built(t *testing.T, nodes int, n plan.Needs) []*stack.Host {
	t.Helper()
	for i := range nodes {
		n.Places = append(n.Places, plan.Place{Name: fmt.Sprint("db", i), Region: "westeurope", Zone: "1"})
	}
	n.SID = "AS1"
	n.Layout = app.Layouts[n.Database]
	n, err := planner.Complete(catalog.Embedded(), n)
	if err != nil {
		t.Fatal(err)
	}
	n.Rules = app.Rules
	p, err := planner.Search{Figures: catalog.Embedded()}.Cheapest(n)
	if err != nil {
		t.Fatal(err)
	}
	var hosts []*stack.Host
	for _, node := range p.Nodes {
		for _, volume := range node.Volumes {
			volume.Device.UUID = volume.Mount
		}
		hosts = append(hosts, node.Host.Host)
	}
	return hosts
}

func more(gib units.Bytes) plan.Amount { return plan.Amount{Size: gib * units.GiB, Added: true} }

func grown(t *testing.T, hosts []*stack.Host, request plan.Growth) *plan.Plan {
	t.Helper()
	request.Rules, request.Layouts = app.Rules, app.Layouts
	p, err := grow.Plan(catalog.Embedded(), hosts, request)
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range p.Nodes[0].Findings {
		if finding.Status.IsFault() && finding.Rule.ID != "vm-limit" {
			t.Errorf("afterwards %s on %s: %s", finding.Rule.ID, finding.Subject, finding.Got)
		}
	}
	return p
}

// work sums up what a node needs from Azure, equal disks once.
func work(node *plan.Node) string {
	var lines []string
	added, altered := planner.Changed(node)
	had := node.Work.([]azurevm.Attachment)
	for _, disk := range added {
		i := slices.IndexFunc(node.Disks, func(own stack.Disk) bool { return stack.Is(own.LUN, disk.LUN) })
		lines = append(lines, fmt.Sprint("new ", node.Disks[i].Claim.Value.By, " ", disk.Size, " ", disk.Caching))
	}
	for _, c := range altered {
		was := had[slices.IndexFunc(had, func(was azurevm.Attachment) bool { return was.LUN == c.LUN })]
		lines = append(lines, strings.TrimSpace(fmt.Sprint(map[bool]string{true: "detach", false: "change"}[azurevm.DetachesToGrow(was, c.Size)], " ", c.Size.In(units.GiB), " ", c.Caching, " ", c.Tier)))
	}
	return fmt.Sprint(len(lines), ": ", strings.Join(slices.Compact(lines), "; "))
}

func expectWork(t *testing.T, p *plan.Plan, want string) {
	t.Helper()
	for _, node := range p.Nodes {
		if got := work(node); got != want {
			t.Errorf("%s needs %q, want %q", node.Name, got, want)
		}
	}
}

func TestBoundaryOf4095GiB(t *testing.T) {
	hosts := built(t, 1, plan.Needs{Database: catalog.HANA, VM: "M128s", Data: 16 * units.TiB, Types: premium})
	expectWork(t, grown(t, hosts, plan.Growth{Log: more(1)}), "7: change 512 None")
	hosts = built(t, 1, plan.Needs{Database: catalog.HANA, VM: "M128s", Data: 14 * units.TiB, Types: premium})
	for _, disk := range hosts[0].DisksOf(hosts[0].Volume("/hana/data")) {
		azurevm.Edit(&disk.Attachment.Value, func(d *azurevm.Attachment) { d.Caching = azurevm.CacheReadOnly })
	}
	if size := hosts[0].Disks[0].Size; size != 2*units.TiB {
		t.Fatalf("the case starts from disks of %s", size)
	}
	within := grown(t, hosts, plan.Growth{Data: more(7 * 2047)})
	if expectWork(t, within, "7: change 4095 ReadOnly"); len(within.Warnings) > 0 {
		t.Errorf("an online step warns: %q", within.Warnings)
	}

	beyond := grown(t, hosts, plan.Growth{Data: more(7*2047 + 1)})
	expectWork(t, beyond, "7: detach 4096 None")
	for i, want := range []string{"NEEDS DOWNTIME", "ends host caching", "--online"} {
		if len(beyond.Warnings) != 3 || !strings.Contains(beyond.Warnings[i], want) {
			t.Errorf("want %q in %q", want, beyond.Warnings)
		}
	}
	online := grown(t, hosts, plan.Growth{Data: more(7*2047 + 1), Online: true})
	expectWork(t, online, "7: new HANA data 4 TiB ReadOnly")
	if stripes := online.Nodes[0].Volume("/hana/data").Device.Stripes().Value; !slices.Equal(stripes, []stack.Stripe{{Width: 7, Chunk: 256 * units.KiB}}) {
		t.Errorf("the stripes are now %v", stripes)
	}
}

func TestOracleRedoGrowsWithItsMirrors(t *testing.T) {
	hosts := built(t, 1, plan.Needs{Database: catalog.Oracle, Log: 32 * units.GiB, Types: v2})
	p := grown(t, hosts, plan.Growth{Log: plan.Amount{Size: 64 * units.GiB}})
	expectWork(t, p, "2: change 64 None")
	for _, volume := range p.Nodes[0].DatabaseVolumes(stack.Log) {
		if was := hosts[0].Volume(volume.Mount).Device.Size; volume.Device.Size != 32*units.GiB || was != 16*units.GiB {
			t.Errorf("%s goes from %s to %s", volume.Mount, was, volume.Device.Size)
		}
	}
}

func TestHADRNodesGrowAlike(t *testing.T) {
	hosts := built(t, 3, plan.Needs{Database: catalog.ASE, VM: "E32ds_v5", Log: 100 * units.GiB, Queue: 125 * units.GiB, Types: v2})
	for _, host := range hosts {
		for i := range host.Disks {
			host.Disks[i].SectorSize = stack.Seen(4*units.KiB, "")
		}
	}
	hosts[2].VM.DataDisks.Value = append(hosts[2].VM.DataDisks.Value, azurevm.Attachment{LUN: 6}.Listed())
	p := grown(t, hosts, plan.Growth{Log: more(100)})
	expectWork(t, p, "2: new ASE log 105 GiB None; new ASE queue 130 GiB None")
	for _, node := range p.Nodes {
		added, _ := planner.Changed(node)
		disk, group := added[0], node.Layout.Groups[1]
		if disk.LUN != 7 || disk.SectorSize != 4*units.KiB || group.Name != "vg_asehadr" || group.Work != lvm.ExtendGroup || group.Volumes[0].Name != "lv_repdataAS1_2" {
			t.Errorf("%s gets %+v and %+v", node.Name, disk, group)
		}
	}
	if alone := grown(t, hosts[:1], plan.Growth{Data: more(1)}); len(alone.Warnings) != 1 || !strings.Contains(alone.Warnings[0], "every node must grow alike") {
		t.Errorf("one node alone: %q", alone.Warnings)
	}
}

func TestASEDevicesStayBelow4TiB(t *testing.T) {
	hosts := built(t, 1, plan.Needs{Database: catalog.ASE, VM: "E32ds_v5", Types: v2})
	sql := strings.Join(grown(t, hosts, plan.Growth{Data: more(5000)}).SQL, "\n")
	for _, want := range []string{"alter database AS1 on AS1_data_2_001 = '4095G'", "alter database AS1 on AS1_data_2_002 = '905G'"} {
		if !strings.Contains(sql, want) {
			t.Errorf("want %s in\n%s", want, sql)
		}
	}
}

func TestNoFreeLUN(t *testing.T) {
	hosts := built(t, 1, plan.Needs{Database: catalog.ASE, VM: "E4s_v3", Types: premium})
	once := grown(t, hosts, plan.Growth{Data: more(100), Log: more(10)})
	_, err := grow.Plan(catalog.Embedded(), []*stack.Host{once.Nodes[0].Host.Host}, plan.Growth{Rules: app.Rules, Layouts: app.Layouts, Data: more(100)})
	if text := fmt.Sprint(err); !strings.Contains(text, "this takes 10 LUNs, and the size has 8") || !strings.Contains(text, "--vm Standard_") {
		t.Error(text)
	}
}

func TestOneZoneRedundantDiskMakesTheNewOnesSo(t *testing.T) {
	hosts := built(t, 1, plan.Needs{Database: "ase", Data: units.TiB, Types: premium, VM: "E64s_v3"})
	disks := hosts[0].DisksOf(hosts[0].DatabaseVolumes(stack.Data)[0])
	azurevm.Edit(&disks[0].Attachment.Value, func(disk *azurevm.Attachment) { disk.SKU = azurevm.ZoneRedundantPremium })
	p, err := grow.Plan(catalog.Embedded(), hosts, plan.Growth{Data: more(100), Rules: app.Rules, Layouts: app.Layouts})
	if err != nil {
		t.Fatal(err)
	}
	if added, _ := planner.Changed(p.Nodes[0]); len(disks) < 2 || len(added) == 0 || added[0].SKU != azurevm.ZoneRedundantPremium {
		t.Errorf("beside %d disks it adds %+v", len(disks), added)
	}
}
