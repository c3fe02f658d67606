package azurefix_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/lists"
	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurechange"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/report/emit"
)

// beforeConversion gives its disk a content, which the stand-in passes on through snapshots.
const beforeConversion = `{"vm": {"name": "dbhost", "instanceView": {"statuses": [{"code": "PowerState/deallocated"}]},
	"storageProfile": {"dataDisks": [{"lun": 0, "name": "lun0", "caching": "ReadOnly"}]}},
"disks": [{"name": "lun0", "holds": "monday", "sku": {"name": "Premium_LRS"}, "diskSizeGB": 1024, "diskIOPSReadWrite": 5000, "diskMBpsReadWrite": 200}]}`

// books gives the type, cache mode and content of the VM's only disk, and what the snapshots hold.
func (f fakeAzure) books(t *testing.T) string {
	t.Helper()
	type disk struct {
		Name, Caching, Holds string
		SKU                  struct{ Name string }
	}
	var state struct {
		VM        struct{ StorageProfile struct{ DataDisks []disk } }
		Disks     []disk
		Snapshots map[string]disk
	}
	text, _ := os.ReadFile(f.state)
	if err := json.Unmarshal(text, &state); err != nil || len(state.VM.StorageProfile.DataDisks) != 1 {
		t.Fatalf("want one disk attached (%v): %s", err, text)
	}
	attached := state.VM.StorageProfile.DataDisks[0]
	own := state.Disks[slices.IndexFunc(state.Disks, func(d disk) bool { return d.Name == attached.Name })]
	held := lists.Map(slices.Collect(maps.Values(state.Snapshots)), func(d disk) string { return d.Holds })
	return fmt.Sprintf("%s %s %s, snapshots of %s", own.SKU.Name, attached.Caching, own.Holds, slices.Sorted(slices.Values(held)))
}

func TestAConversionAndItsWayBackBySnapshot(t *testing.T) {
	t.Parallel()
	f := ruletest.New(t, "E16ds_v5").Mount(ruletest.ASEData, "ase-data", "P30", azurevm.CacheReadOnly, 0)
	azurevm.Of(f.VM).Traits = azurevm.Traits{}.With("lun0", azurevm.CustomerKey|azurevm.Closed)
	wanted := azurevm.Behind(f.Disk("lun0"))
	wanted.SKU, wanted.Caching, wanted.Provisioned = azurevm.PremiumSSDv2, azurevm.CacheNone, units.Rate{IOPS: 5000, Throughput: 200 * units.MBps}
	work, _ := azurechange.ToPremiumV2(limits.New(f.Host, catalog.Embedded()), []*stack.Disk{f.Disk("lun0")}, []azurevm.Attachment{wanted}).Plan()

	steps := lists.Map(work.Offline, func(step fix.Step) change.Step { return change.Step{Step: step, Phase: change.Down} })
	scripts, err := emit.Procedure{Host: f.Host, Name: "db", Steps: steps}.Scripts(false)
	if err != nil {
		t.Fatal(err)
	}
	azure, journal := newFakeAzure(t, beforeConversion), t.TempDir()
	if err := os.WriteFile(filepath.Dir(azure.program)+"/date", []byte("#!/bin/sh\necho $$\n"), 0o700); err != nil { // a clock that never stands still
		t.Fatal(err)
	}
	var calls []string
	run := func(script, failAt, want string) {
		t.Helper()
		azure.script = testenv.Saved(t, "fix.sh", "SAPWOOD_JOURNAL='"+journal+"' DISK_ENCRYPTION_SET=key\n"+script)
		made, _, output, err := azure.run(t, "bash", failAt)
		if calls = append(calls, made...); (err == nil) != (failAt == "") || azure.books(t) != want {
			t.Fatalf("failing at %q: %v, and Azure has %s; want %s\n%s", failAt, err, azure.books(t), want, output)
		}
	}
	write := func(was, is string) {
		state, _ := os.ReadFile(azure.state)
		if err := os.WriteFile(azure.state, []byte(strings.Replace(string(state), was, is, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run(scripts[0].Text, "snapshot create", "Premium_LRS None monday, snapshots of []")
	run(scripts[0].Text, "disk update", "Premium_LRS None monday, snapshots of [monday]")
	write("monday", "tuesday") // the window ran out, and the database has worked for a day
	run(scripts[0].Text, "", "PremiumV2_LRS None tuesday, snapshots of [monday tuesday]")

	write("tuesday", "wednesday")
	back := lists.Map(work.Back.Offline, func(step fix.Step) fix.Step { return fix.Do(step.Say, step.Example...) })
	run(strings.Join(emit.Lines(&fix.Fix{Steps: back, Gated: true}), "\n"), "", "Premium_LRS ReadOnly wednesday, snapshots of [monday tuesday wednesday]")
	expectAzureCLIParses(t, calls)
}
