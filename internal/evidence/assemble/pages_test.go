package assemble_test

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

func TestAListIsWholeOnlyWithAllItsPages(t *testing.T) {
	rows := strings.NewReplacer("VM1", `[{"id": "ID/virtualMachines/a"}]`, "VM2", `[{"id": "ID/virtualMachines/b"}]`,
		"DISK1", `[{"id": "ID/disks/a"}]`, "NIC1", `[{"id": "ID/nics/a"}]`)
	const (
		graph1, graph2 = `{"total_records": 2, "skip_token": "x", "data": VM1}`, `{"total_records": 2, "skip_token": null, "data": VM2}`
		rest1, rest2   = `{"nextLink": "https://x", "value": VM1}`, `{"value": VM2}`
		shell1, shell2 = `{"SkipToken": "x", "Data": VM1}`, `{"SkipToken": null, "Data": VM2}`
	)
	for _, c := range []struct {
		files   []string
		partial int
	}{
		{[]string{graph1}, 1}, {[]string{graph2}, 1}, {[]string{graph1, graph1}, 2}, {[]string{graph2, graph1}, 0},
		{[]string{graph1 + "\n" + graph2}, 0}, {[]string{"[" + graph1 + "," + graph2 + "]"}, 0},
		{[]string{graph1, `{"total_records": 2, "skip_token": "y", "data": DISK1}`}, 2},
		{[]string{`{"totalRecords": 2, "$skipToken": "x", "data": VM1}`}, 1},
		{[]string{`{"resultTruncated": "true", "data": VM1}`}, 1},
		{[]string{rest1}, 1}, {[]string{rest2, rest1}, 0}, {[]string{rest1, `{"value": []}`}, 0}, {[]string{rest1, `{"value": DISK1}`}, 1},
		{[]string{rest2, `{"nextLink": "https://x", "value": DISK1}`, `{"nextLink": "https://x", "value": NIC1}`}, 2},
		{[]string{shell1}, 1}, {[]string{shell1, shell2}, 0},
		{[]string{shell1, `{"SkipToken": null, "Data": DISK1}`}, 1},
		{[]string{graph1, `{"total_records": 2, "skip_token": null, "data": DISK1}`}, 2},
		{[]string{`{"total_records": 2, "skip_token": "y", "data": DISK1}`, graph1, graph2}, 1},
		{[]string{graph1, graph2, `{"total_records": 2, "skip_token": "y", "data": DISK1}`}, 1},
		{[]string{`{"SkipToken": "x", "Data": [{"id": "ID/disks/b"}, {"id": "ID/virtualMachines/a"}]}`, `{"SkipToken": null, "Data": DISK1}`}, 0},
	} {
		var inputs []collect.Facts
		for i, file := range c.files {
			inputs = append(inputs, exported(t, fmt.Sprint(i), 0, rows.Replace(file))...)
		}
		if _, rest := app.Joiner.Survey(inputs); len(rest.Partial) != c.partial {
			t.Errorf("%s: got %+v, want %d", c.files, rest.Partial, c.partial)
		}
	}
}

func TestTheOSDiskGivesTheGeneration(t *testing.T) {
	vm := exported(t, "vm", 0, `{"id": "ID/virtualMachines/db", "storageProfile": {"osDisk": {"managedDisk": {"id": "ID/disks/os"}}}}`)
	if got := azurevm.GenerationOf(onlyHost(t, vm)); got.Known {
		t.Errorf("got %+v from nothing", got)
	}
	if got := azurevm.GenerationOf(onlyHost(t, vm, exported(t, "disks", 0, `{"id": "ID/disks/os", "hyperVGeneration": "V1"}`))); !stack.Is(got, azurevm.Generation1) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyListedTagsSayWhatAVMIsFor(t *testing.T) {
	for tags, want := range map[string]stack.Purpose{
		`{"SID": "ECP", "Database": "secret"}`: stack.DatabaseSystem, `"Server-Role:HANA DB;owner:secret"`: stack.DatabaseServer,
		`{"sap_sid": "ECP"}`: stack.SAPServer, `{"SID": "ECP", "Database": "ASE", "Role": "APP"}`: stack.ApplicationServer,
		`{"Database": "none"}`: "", `{"secret": "database"}`: "",
	} {
		vm := onlyHost(t, exported(t, "vm", 0, `{"id": "ID/virtualMachines/a", "tags": `+tags+`}`))
		if vm.Labels.Purpose.Value != want || strings.Contains(fmt.Sprint(*vm, *vm.VM), "secret") {
			t.Errorf("%s: got %+v, want %q", tags, vm, want)
		}
	}
}
