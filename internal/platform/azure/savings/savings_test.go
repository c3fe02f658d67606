package savings_test

import (
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/testenv"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

func judged(host *stack.Host) check.Host {
	return check.Run([]*stack.Host{host}, catalog.Embedded(), app.Rules, nil, time.Time{}).Hosts[0]
}

func vmOf(t *testing.T, size, region, zone string) ruletest.Fixture {
	f := ruletest.New(t, size).Mount("/sybase/AS1/sapdata_1", "ase-data", "3xP40", azurevm.CacheNone, 128)
	f.VM.Location, f.VM.Zone = region, zone
	return f
}

func TestSavingsAddUpToWhatTheBillFallsBy(t *testing.T) {
	before := judged(vmOf(t, "E8s_v3", "westeurope", "1").Host)
	host := change.Copy(before.Host)
	for _, saving := range before.Savings {
		work, err := saving.Changes[0].Plan()
		if err != nil {
			t.Fatal(err)
		}
		work.Apply(host)
	}
	after := judged(host)
	if len(before.Savings) != 2 || !after.Bill().Known || math.Abs(after.Bill().Value.Amount-before.Target().Value.Amount) > 0.01 {
		t.Errorf("%+v promise %v, and the bill is %v", before.Savings, before.Target(), after.Bill())
	}
}

func TestThePlaceCanBlockAConversion(t *testing.T) {
	for _, c := range []struct{ region, zone, set, want string }{
		{"westeurope", "1", "", ""}, {"westus", "", "no", ""}, {"westeurope", "", "no", ""}, {"westeurope", "", "", "no input shows whether"},
		{"westus", "", "yes", catalog.V2SetFeature}, {"westus", "", "", catalog.V2SetFeature}, {"germanynorth", "", "yes", "germanynorth does not offer"},
		{"chinanorth3", "", "no", "needs one"}, {"qatarcentral", "1", "", "does not list"}, {"", "", "", "No input"},
	} {
		f := vmOf(t, "E32ds_v5", c.region, c.zone)
		azurevm.Of(f.VM).InSet = stack.Fact[bool]{Value: c.set == "yes", Known: c.set != ""}
		saving := judged(f.Host).Savings[0]
		if saving.Takeable() != (c.want == "") || c.want != "" && !strings.Contains(saving.Blockers[0].Text, c.want) {
			t.Errorf("%+v: got %+v", c, saving.Blockers)
		}
	}
}

func TestHANAsSectorsDoNotBarAConversion(t *testing.T) {
	f := ruletest.New(t, "E32ds_v5").Mount("/hana/data", "hana-data", "4xP30", azurevm.CacheNone, 256)
	f.VM.Location, f.VM.Zone = "westeurope", "1"
	if saving := judged(f.Host).Savings[0]; !saving.Takeable() || !strings.Contains(saving.Blockers[0].Text, "512 bytes") {
		t.Errorf("got %+v", saving)
	}
}

func TestNoSizeSavesByADoubtfulPriceOrADroppedTempDisk(t *testing.T) {
	for _, size := range []string{"E16as_v5", "E16ads_v5", "E16as_v4", "E64ds_v4"} {
		for _, saving := range judged(vmOf(t, size, "westeurope", "1").Host).Savings {
			if saving.Kind == rules.SavesOnSize && strings.Contains(saving.Text, "s_v5") && !strings.HasSuffix(saving.Text, "E64ds_v5.") {
				t.Errorf("%s: %s", size, saving.Text)
			}
		}
	}
}

func TestASharedDiskIsBilledOnce(t *testing.T) {
	var hosts []*stack.Host
	for range 2 {
		host := vmOf(t, "E32ds_v5", "westeurope", "1").Host
		host.VM.DataDisks.Value[0].ID, host.VM.DataDisks.Value[0].Shared = "/subscriptions/s/disks/quorum", true
		hosts = append(hosts, host)
	}
	both := check.Run(hosts, catalog.Embedded(), app.Rules, nil, time.Time{}).Hosts
	disk, _ := catalog.Embedded().DiskPrice(hosts[0].VM.DataDisks.Value[0])
	if sum, want := both[0].Share().Value.Amount+both[1].Share().Value.Amount, 2*both[0].Bill().Value.Amount-disk.Amount; disk.Amount == 0 || math.Abs(sum-want) > 0.01 {
		t.Errorf("the shares add up to %.2f, want %.2f", sum, want)
	}
}

// exported is a VM with data on LUN 0 and the log on LUN 1. The arguments are JSON: more of the VM, of the data disk's own export, and more resources.
func exported(vm, disk, others string) string {
	const group = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/"
	entry := func(lun, name string) string {
		return `{"lun": ` + lun + `, "name": "` + name + `", "caching": "None", "diskSizeGb": 2048, "managedDisk": {"id": "` + group + `disks/` + name + `", "storageAccountType": "Premium_LRS"}}`
	}
	own := func(name, more string) string {
		return `{"id": "` + group + `disks/` + name + `", "managedBy": "` + group + `virtualMachines/db", "sku": {"name": "Premium_LRS"}, "diskSizeGb": 2048,
			"creationData": {"createOption": "Empty"}, "encryption": {"type": "EncryptionAtRestWithPlatformKey"}` + more + `}`
	}
	return `[{"id": "` + group + `virtualMachines/db", "location": "westeurope", "zones": ["1"], "hardwareProfile": {"vmSize": "Standard_E32ds_v5"},
		"storageProfile": {"osDisk": {"name": "os", "osType": "Linux"}, "dataDisks": [` + entry("0", "ase-sapdata1") + "," + entry("1", "ase-saplog1") + `]}` + vm + `},` +
		own("ase-sapdata1", disk) + "," + own("ase-saplog1", "") + others + `]`
}

func TestAnExportShowsWhatStopsAConversion(t *testing.T) {
	replica := func(name string) string {
		return `, {"id": "/subscriptions/s/resourceGroups/dr/providers/Microsoft.Compute/disks/` + name + `-ASRReplica", "diskState": "ActiveSAS"}`
	}
	for _, c := range []struct{ vm, disk, others, blocker, taken string }{
		{taken: "LUN 0, 1"},
		{disk: `, "burstingEnabled": false, "encryptionSettingsCollection": null`, taken: "LUN 0, 1"},
		{disk: `, "burstingEnabled": true`, blocker: "bursting", taken: "LUN 1"},
		{disk: `, "encryption": {"type": "EncryptionAtRestWithPlatformAndCustomerKeys"}`, blocker: "Double encryption", taken: "LUN 1"},
		{disk: `, "creationData": {"createOption": "FromImage", "galleryImageReference": {"id": "/galleries/g"}}`, taken: "LUN 1"},
		{disk: `, "encryptionSettingsCollection": {"enabled": true}`, blocker: "Azure Disk Encryption"},
		{vm: `, "resources": [{"id": "/providers/Microsoft.Compute/virtualMachines/db/extensions/AzureDiskEncryptionForLinux"}]`, blocker: "Azure Disk Encryption"},
		{vm: `, "Extensions": [{"Name": "x", "Publisher": "Microsoft.Azure.RecoveryServices.SiteRecovery"}]`, blocker: "Site Recovery"},
		{others: replica("ase-sapdata1"), blocker: "Site Recovery"},
		{others: replica("os"), blocker: "Site Recovery"},
	} {
		var taken, blocker string
		for _, saving := range ruletest.Checked(t, exported(c.vm, c.disk, c.others)).Hosts[0].Savings {
			switch {
			case saving.Kind != rules.SavesOnDiskType:
			case !saving.Takeable():
				blocker = saving.Blockers[0].Text
			case strings.Join(saving.Unseen, ", ") != "Site Recovery, Azure Backup's Standard policy":
				t.Errorf("%+v: unseen are %q", c, saving.Unseen)
			default:
				taken = strings.TrimSuffix(strings.TrimPrefix(saving.Text, "Convert "), " to Premium SSD v2.")
			}
		}
		if taken != c.taken || !strings.Contains(blocker, c.blocker) || (blocker == "") != (c.blocker == "") {
			t.Errorf("%+v: %q is taken, and the blocker is %q", c, taken, blocker)
		}
	}
}

func TestWithoutTheDisksExportTheirSettingsAreUnseen(t *testing.T) {
	if saving := judged(vmOf(t, "E32ds_v5", "westeurope", "1").Host).Savings[0]; len(saving.Unseen) != 6 {
		t.Errorf("unseen are %q", saving.Unseen)
	}
}

func TestAnUnusedDiskHasAChangeThatWaitsForItsOwner(t *testing.T) {
	before := ruletest.Checked(t, string(readExample(t))).Hosts[0]
	saving := before.Savings[len(before.Savings)-1]
	work, err := saving.Changes[0].Plan()
	if err != nil || saving.Kind != rules.SavesOnUnusedDisk || saving.Takeable() {
		t.Fatalf("%+v: %v", saving, err)
	}
	host := change.Copy(before.Host)
	work.Apply(host)
	after := judged(host)
	if fall := before.Bill().Value.Amount - after.Bill().Value.Amount; math.Abs(fall-saving.PerMonth.Amount) > 0.01 {
		t.Errorf("the bill falls by %.2f, want %v", fall, saving.PerMonth)
	}
}

func readExample(t *testing.T) []byte {
	text, err := os.ReadFile(testenv.Repository("examples", "ase-faulty.json"))
	if err != nil {
		t.Fatal(err)
	}
	return text
}
