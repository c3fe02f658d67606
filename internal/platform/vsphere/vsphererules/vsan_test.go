package vsphererules_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan/runbook"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/vsphere/vspherevm"
)

func seen[T any](value T) stack.Fact[T] { return stack.Seen(value, "test") }

// virtualHANA passes every rule of vSphere. It has the system on sda, data on
// lun0 and lun1, the log on lun2 and backups on lun3.
func virtualHANA(t testing.TB, architecture vspherevm.Architecture) ruletest.Fixture {
	f := ruletest.New(t, "M64s").Mount("/hana/data", "hana-data", "2xP30", azurevm.CacheNone, 256).
		Mount("/hana/log", "hana-log", "P20", azurevm.CacheNone, 0).Mount("/hana/backup", "hana-backup", "P30", azurevm.CacheNone, 0).Tuned()
	f.VM, f.Platform, f.Own = nil, vspherevm.Platform, &vspherevm.Facts{Name: "hana01", Guest: map[string]vspherevm.GuestDisk{}}
	f.Set(vspherevm.PVSCSIQueueDepth, 254)
	f.Set(vspherevm.PVSCSIRingPages, 32)
	policy := vspherevm.DefaultPolicy("HANA", "test")
	if architecture == vspherevm.OSA {
		policy.ReservedPercent, policy.StripeWidth = seen(100), seen(8)
	} else {
		policy.ErasureCoding = seen(true)
	}
	var disks []vspherevm.VirtualDisk
	for i, disk := range f.Disks {
		bus := []int{0, 1, 1, 2, 3}[i]
		vspherevm.Of(f.Host).Guest[disk.Name] = vspherevm.GuestDisk{Controller: vspherevm.Controller{Name: fmt.Sprint("host", bus), Kind: vspherevm.PVSCSI}}
		disks = append(disks, vspherevm.VirtualDisk{
			Label: fmt.Sprint("Hard disk ", i+1), Device: disk.Name, Controller: vspherevm.Controller{Name: fmt.Sprint("SCSI ", bus), Kind: vspherevm.PVSCSI},
			OnVSAN: seen(true), Policy: seen(policy), Compliance: seen("compliant"),
			Datastore: vspherevm.Datastore{Name: "vsanDatastore", Type: "vsan", Accessible: seen(true), Usage: seen(stack.Usage{Used: 3 * units.TiB, Available: units.TiB})},
			Cluster: vspherevm.VSANCluster{Architecture: seen(architecture), Deduplication: seen(false), PerformanceService: seen(true),
				Hosts: seen(4), Disconnected: seen[[]string](nil)},
		})
	}
	vspherevm.Of(f.Host).Disks = seen(disks)
	return f
}

// complaints lists the findings of vSphere's rules that are no pass.
func complaints(f ruletest.Fixture) (text string, passes int) {
	var lines []string
	for _, finding := range f.Judge() {
		switch id := finding.Rule.ID; {
		case !strings.HasPrefix(id, "vsan-") && !strings.HasPrefix(id, "pvscsi-"):
		case finding.Status == rules.Pass:
			passes++
		default:
			lines = append(lines, fmt.Sprint(finding.Status, " ", id, " ", finding.Subject))
		}
	}
	return strings.Join(lines, "; "), passes
}

func TestVSANRules(t *testing.T) {
	const data, log, backup = "lun1", "lun2", "lun3"
	const osa, esa = vspherevm.OSA, vspherevm.ESA
	type disk = vspherevm.VirtualDisk
	coded := func(d *disk) { d.Policy.Value.ErasureCoding = seen(true) }
	thin := func(d *disk) { d.Policy.Value.ReservedPercent = seen(0) }
	limited := func(d *disk) { d.Policy.Value.IOPSLimit = seen[units.IOPS](5000) }
	for name, test := range map[string]struct {
		architecture vspherevm.Architecture
		device       string
		change       func(*disk)
		want         string
	}{
		"one copy of one stripe": {osa, data, func(d *disk) { d.Policy.Value.Failures = seen(0) }, "fail vsan-failures mount:/hana/data"},
		"copies within one site": {osa, data, func(d *disk) { d.Policy.Value.Failures, d.Policy.Value.SiteFailures = seen(0), seen(1) }, ""},
		"RAID 5 log on OSA":      {osa, log, coded, "warn vsan-raid mount:/hana/log; info vsan-hosts host"},
		"RAID 5 data on OSA":     {osa, data, coded, "info vsan-raid mount:/hana/data; info vsan-hosts host"},
		"RAID 5 backup on OSA":   {osa, backup, coded, "info vsan-raid mount:/hana/backup; info vsan-hosts host"},
		"RAID 1 on ESA":          {esa, log, func(d *disk) { d.Policy.Value.ErasureCoding = seen(false) }, "info vsan-raid mount:/hana/log"},
		"thin log on OSA":        {osa, log, thin, "warn vsan-reservation mount:/hana/log"},
		"thin data on OSA":       {osa, data, thin, "info vsan-reservation mount:/hana/data"},
		"thick on ESA":           {esa, log, func(d *disk) { d.Policy.Value.ReservedPercent = seen(100) }, "info vsan-reservation mount:/hana/log"},
		"one stripe on OSA":      {osa, log, func(d *disk) { d.Policy.Value.StripeWidth = seen(1) }, "info vsan-stripe-width mount:/hana/log"},
		"striped by LVM on OSA":  {osa, data, func(d *disk) { d.Policy.Value.StripeWidth = seen(1) }, ""},
		"stripes on ESA":         {esa, log, func(d *disk) { d.Policy.Value.StripeWidth = seen(8) }, "info vsan-stripe-width mount:/hana/log"},
		"no checksum":            {esa, data, func(d *disk) { d.Policy.Value.Checksum = seen(false) }, "warn vsan-checksum mount:/hana/data"},
		"limited log":            {esa, log, limited, "warn vsan-iops-limit mount:/hana/log"},
		"limited backup":         {esa, backup, limited, "info vsan-iops-limit mount:/hana/backup"},
		"limit on the disk":      {osa, log, func(d *disk) { d.IOPSLimit = 900 }, "warn vsan-iops-limit mount:/hana/log"},
		"default policy":         {esa, log, func(d *disk) { d.Policy.Value.Default = true }, "warn vsan-policy mount:/hana/log"},
		"vSAN rules on VMFS":     {osa, log, func(d *disk) { d.OnVSAN = seen(false) }, "warn vsan-policy mount:/hana/log"},
		"plain VMFS":             {osa, log, func(d *disk) { d.OnVSAN, d.Policy = seen(false), seen(vspherevm.Policy{}) }, ""},
		"not compliant":          {osa, log, func(d *disk) { d.Compliance = seen("nonCompliant") }, "warn vsan-compliance mount:/hana/log"},
		"odd compliance":         {osa, log, func(d *disk) { d.Compliance = seen("new") }, "unknown vsan-compliance mount:/hana/log"},
		"odd checksum":           {osa, data, func(d *disk) { d.Policy.Value.Checksum = stack.Missing[bool]("odd") }, "unknown vsan-checksum mount:/hana/data"},
		"deduplication":          {osa, log, func(d *disk) { d.Cluster.Deduplication = seen(true) }, "info vsan-deduplication host"},
		"unseen on OSA":          {osa, log, func(d *disk) { d.Cluster.Deduplication.Known = false }, "unknown vsan-deduplication host"},
		"unseen on ESA":          {esa, log, func(d *disk) { d.Cluster.Deduplication.Known = false }, ""},
		"lost host":              {osa, log, func(d *disk) { d.Cluster.Disconnected = seen([]string{"esx3"}) }, "warn vsan-hosts host"},
		"full datastore":         {osa, log, func(d *disk) { d.Datastore.Usage.Value.Used += units.GiB }, "warn vsan-datastore host"},
		"lost datastore":         {osa, log, func(d *disk) { d.Datastore.Accessible = seen(false) }, "warn vsan-datastore host"},
		"no history":             {osa, log, func(d *disk) { d.Cluster.PerformanceService = seen(false) }, "info vsan-performance-service host"},
		"emulated controller":    {osa, log, func(d *disk) { d.Controller.Kind = vspherevm.LSILogic }, "warn pvscsi-controller mount:/hana/log"},
		"NVMe controller":        {esa, log, func(d *disk) { d.Controller.Kind = vspherevm.VirtualNVMe }, ""},
		"log beside the system":  {osa, log, func(d *disk) { d.Controller.Name = "SCSI 0" }, "warn pvscsi-controller mount:/hana/log"},
		"log beside data": {osa, log, func(d *disk) { d.Controller.Name = "SCSI 1" },
			"warn pvscsi-controller mount:/hana/data; warn pvscsi-controller mount:/hana/log"},
		"unknown architecture": {osa, log, func(d *disk) { d.Cluster.Architecture = stack.Missing[vspherevm.Architecture]("unseen") },
			"unknown vsan-raid mount:/hana/log; unknown vsan-reservation mount:/hana/log; unknown vsan-stripe-width mount:/hana/log"},
	} {
		t.Run(name, func(t *testing.T) {
			f := virtualHANA(t, test.architecture)
			if got, passes := complaints(f); got != "" || passes < 28 {
				t.Fatalf("the healthy twin has %d passes and %q", passes, got)
			}
			test.change(vspherevm.Of(f.Host).VirtualDisk(test.device))
			if got, _ := complaints(f); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestAnUnseenPolicyNeverPasses(t *testing.T) {
	for name, change := range map[string]func(*vspherevm.VirtualDisk){
		"unread":    func(d *vspherevm.VirtualDisk) { d.Policy = stack.Missing[vspherevm.Policy]("no privilege") },
		"none":      func(d *vspherevm.VirtualDisk) { d.Policy = seen(vspherevm.Policy{}) },
		"unmatched": func(d *vspherevm.VirtualDisk) { d.Device = "" },
	} {
		f := virtualHANA(t, vspherevm.OSA)
		change(vspherevm.Of(f.Host).VirtualDisk("lun1"))
		for _, rule := range []string{"compliance", "failures", "raid", "checksum", "iops-limit", "reservation", "stripe-width"} {
			if got := f.Finding("vsan-"+rule, "mount:/hana/data"); got.Status != rules.Unknown || got.Seen == "" {
				t.Errorf("%s: vsan-%s is %q, since %q", name, rule, got.Status, got.Seen)
			}
		}
	}
}

func TestAnUnmatchedDiskIsStillJudged(t *testing.T) {
	f := virtualHANA(t, vspherevm.OSA)
	disk := vspherevm.Of(f.Host).VirtualDisk("lun2")
	disk.Device, disk.Policy.Value.Failures, disk.Policy.Value.Name = "", seen(0), "x\n$(reboot)"
	finding := f.Finding("vsan-failures", "disk:Hard disk 4")
	if finding.Status != rules.Fail {
		t.Fatalf("got %+v", finding)
	}
	ruletest.InOrder(t, ruletest.Script(finding), "clone", "$(reboot)", "Hard disk 4 of the VM hana01", "way back")
	for line := range strings.Lines(ruletest.Script(finding)) {
		if !strings.HasPrefix(line, "# ") {
			t.Errorf("a policy's name has left its comment: %s", line)
		}
	}
}

func TestAGuestAloneShowsItsControllers(t *testing.T) {
	f := virtualHANA(t, vspherevm.OSA)
	vspherevm.Of(f.Host).Disks = stack.Missing[[]vspherevm.VirtualDisk]("not collected")
	expect := func(want string) {
		t.Helper()
		if got, _ := complaints(f); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect("unknown vsan-policy host")
	vspherevm.Of(f.Host).Guest["lun2"] = vspherevm.GuestDisk{Controller: vspherevm.Controller{Name: "host2"}}
	expect("unknown vsan-policy host; unknown pvscsi-controller mount:/hana/log")
	vspherevm.Of(f.Host).Guest["lun2"] = vspherevm.Of(f.Host).Guest["sda"]
	f.Set(vspherevm.PVSCSIRingPages, 8)
	expect("warn pvscsi-controller mount:/hana/log; warn pvscsi-queues host; unknown vsan-policy host")
	ruletest.InOrder(t, ruletest.Script(f.Finding("pvscsi-queues", "host")), "options vmw_pvscsi ring_pages=32", "dracut")
}

func TestOneRunbookMendsPoliciesAndControllers(t *testing.T) {
	f := virtualHANA(t, vspherevm.OSA)
	vm := vspherevm.Of(f.Host)
	log := vm.VirtualDisk("lun2")
	log.Controller, log.IOPSLimit = vm.VirtualDisk("lun1").Controller, 500
	policy := &log.Policy.Value
	policy.Failures, policy.ErasureCoding, policy.Checksum, policy.ReservedPercent = seen(0), seen(true), seen(false), seen(0)
	f.Set(vspherevm.PVSCSIRingPages, 8)
	before, _ := complaints(f)

	merged, err := runbook.Merge(check.Run([]*stack.Host{f.Host}, catalog.Embedded(), app.Rules, nil, time.Time{}).Hosts[0], runbook.Options{Rules: app.Rules})
	if err != nil {
		t.Fatal(err)
	}
	if after, _ := complaints(ruletest.Fixture{Host: merged.After.Host, T: t}); after != "" || merged.Outage != change.Machine {
		t.Errorf("the outage is %s, and these are left: %s", merged.Outage, after)
	}
	if still, _ := complaints(f); still != before {
		t.Errorf("the merge has changed its input from %q to %q", before, still)
	}
	says := strings.Join(lists.Map(merged.Steps, func(step change.Step) string { return step.Say }), "\n")
	ruletest.InOrder(t, says, "clone", "initial RAM disk", "Stop the database", "Stop the VM", "Paravirtual", "Start the VM", "Start the database")
	if strings.Count(says, "Stop the VM") != 1 {
		t.Errorf("the steps are:\n%s", says)
	}
}
