package azurefix_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurechange"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/report/emit"
)

// beforeConversion gives its disk a content, which the stand-in passes on through snapshots.
const beforeConversion = `{"vm": {"instanceView": {"statuses": [{"code": "PowerState/deallocated"}]},
	"storageProfile": {"dataDisks": [{"lun": 0, "name": "lun0", "caching": "ReadOnly"}]}},
"disks": [{"name": "lun0", "holds": "old books", "sku": {"name": "Premium_LRS"}, "diskSizeGB": 1024, "diskIOPSReadWrite": 5000, "diskMBpsReadWrite": 200}]}`

// atFirstLUN is the type, cache mode and content of the VM's only disk.
func (f fakeAzure) atFirstLUN(t *testing.T) string {
	t.Helper()
	type disk struct {
		Name, Caching, Holds string
		SKU                  struct{ Name string }
	}
	var state struct {
		VM    struct{ StorageProfile struct{ DataDisks []disk } }
		Disks []disk
	}
	text, _ := os.ReadFile(f.state)
	if err := json.Unmarshal(text, &state); err != nil || len(state.VM.StorageProfile.DataDisks) != 1 {
		t.Fatalf("want one disk attached (%v): %s", err, text)
	}
	attached := state.VM.StorageProfile.DataDisks[0]
	own := state.Disks[slices.IndexFunc(state.Disks, func(d disk) bool { return d.Name == attached.Name })]
	return fmt.Sprint(own.SKU.Name, ", ", attached.Caching, ", ", own.Holds)
}

func TestAConversionAndItsWayBackBySnapshot(t *testing.T) {
	t.Parallel()
	f := ruletest.New(t, "E16ds_v5").Mount(ruletest.ASEData, "ase-data", "P30", azurevm.CacheReadOnly, 0)
	azurevm.Of(f.VM).Traits = azurevm.Traits{}.With("lun0", azurevm.CustomerKey)
	wanted := azurevm.Behind(f.Disk("lun0"))
	wanted.SKU, wanted.Caching, wanted.Provisioned = azurevm.PremiumSSDv2, azurevm.CacheNone, units.Rate{IOPS: 5000, Throughput: 200 * units.MBps}
	work, _ := azurechange.ToPremiumV2(limits.New(f.Host, catalog.Embedded()), []*stack.Disk{f.Disk("lun0")}, []azurevm.Attachment{wanted}).Plan()

	azure := newFakeAzure(t, beforeConversion)
	var calls []string
	run := func(failAt, want string, steps ...fix.Step) {
		t.Helper()
		lines := emit.Lines(&fix.Fix{Steps: steps, Gated: true})
		azure.script = testenv.Saved(t, "fix.sh", "SNAPSHOT=dbhost-lun0-after DISK_ENCRYPTION_SET=key\n"+strings.Join(lines, "\n"))
		made, _, output, err := azure.run(t, "bash", failAt)
		if calls = append(calls, made...); (err == nil) != (failAt == "") || azure.atFirstLUN(t) != want {
			t.Fatalf("failing at %q: %v, and the disk is %s; want %s\n%s", failAt, err, azure.atFirstLUN(t), want, output)
		}
	}
	run("snapshot create", "Premium_LRS, ReadOnly, old books", work.Offline...)
	run("disk update", "Premium_LRS, None, old books", work.Offline...)
	run("", "PremiumV2_LRS, None, old books", work.Offline...)

	state, _ := os.ReadFile(azure.state)
	if err := os.WriteFile(azure.state, []byte(strings.Replace(string(state), "old books", "new books", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	fresh, restore := work.Back.Offline[0], work.Back.Offline[1]
	run("", "Premium_LRS, ReadOnly, new books", fix.Do(fresh.Say, fresh.Example...), fix.Do(restore.Say, restore.Example...))
	expectAzureCLIParses(t, calls)
}
