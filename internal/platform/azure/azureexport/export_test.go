package azureexport_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/platform/azure/azureexport"
	"sapwood/internal/platform/azure/azurevm"
)

const provider = "/subscriptions/s1/resourceGroups/rg/providers/Microsoft.Compute"

func parse(text string) (azureexport.Export, error) {
	return azureexport.Parse([]byte(strings.ReplaceAll(text, "ID/", provider+"/")))
}

func summary(export azureexport.Export) string {
	var words []string
	for _, vm := range export.VMs {
		words = append(words, vm.Group+"/"+vm.Name+" "+vm.Size)
		for _, disk := range vm.DataDisks {
			accelerator := "?"
			if disk.WriteAccelerator.Known {
				accelerator = fmt.Sprint(disk.WriteAccelerator.Value)
			}
			words = append(words, fmt.Sprintf("[%d %s %s %d %s]", disk.LUN, disk.Caching, disk.SKU, disk.Size>>30, accelerator))
		}
	}
	return strings.Join(words, " ")
}

func TestEveryToolsShapeGivesTheSameVM(t *testing.T) {
	const (
		profiles = `"hardwareProfile": {"vmSize": "Standard_E8s_v3"}, "storageProfile": {"dataDisks": [{"lun": 2, "caching": "ReadWrite",
			"createOption": "Attach", "diskSizeGB": 512, "managedDisk": {"storageAccountType": "Premium_LRS"}}]}`
		vm         = `{"id": "ID/virtualMachines/db", "name": "db", ` + profiles + `}`
		row        = `{"id": "ID/virtualMachines/db", "name": "db", "properties": {` + profiles + `}}`
		powerShell = `{"ResourceGroupName": "rg", "Name": "db", "HardwareProfile": {"VmSize": "Standard_E8s_v3"}, "StorageProfile": {"DataDisks": [
			{"Lun": 2, "Caching": 2, "WriteAcceleratorEnabled": null, "DiskSizeGB": 512, "ManagedDisk": {"StorageAccountType": "PremiumLRS"}}]}}`
		compute = `{"name": "db", "resourceGroupName": "rg", "vmSize": "Standard_E8s_v3", "storageProfile": {"dataDisks": [{"lun": "2",
			"caching": "ReadWrite", "diskSizeGB": "512", "writeAcceleratorEnabled": "false", "managedDisk": {"storageAccountType": "Premium_LRS"}}]}}`
	)
	for name, text := range map[string]string{
		"az vm show":            vm,
		"az vm list":            "[" + vm + "]",
		"an old CLI's keys":     strings.ReplaceAll(vm, "diskSizeGB", "diskSizeGb"),
		"az graph query":        `{"count": 1, "data": [` + row + `], "skip_token": null, "total_records": 1}`,
		"the REST API":          `{"value": [` + row + `]}`,
		"PowerShell":            powerShell,
		"PowerShell 5's list":   `{"value": [` + powerShell + `], "Count": 1}`,
		"metadata":              compute,
		"the instance document": `{"compute": ` + compute + `, "network": {}}`,
		"a terminal's copy":     "[me@host ~]$ az vm list --query '[].{a: b}'\r\nWARNING: an update is out\r\n[\r\n" + vm + "]\r\n[me@host ~]$ ",
		"a query's own names": `[{"vm": "db", "rg": "rg", "size": "Standard_E8s_v3",
			"disks": [{"lun": 2, "cache": "readwrite", "size": 512, "sku": "Premium_LRS", "wa": false}]}]`,
		"PowerShell's list view": "ResourceGroupName : rg\nName : db\nHardwareProfile :\n  VmSize : Standard_E8s_v3\nStorageProfile :\n  DataDisks[0] :\n" +
			"    Lun : 2\n    Caching : ReadWrite\n    CreateOption : Attach\n    DiskSizeGB : 512\n    ManagedDisk :\n      StorageAccountType : Premium_LRS\n",
	} {
		export, err := parse(text)
		if got, want := summary(export), "rg/db Standard_E8s_v3 [2 ReadWrite Premium_LRS 512 false]"; err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestWhatAQueryDropsIsUnknown(t *testing.T) {
	for text, want := range map[string]string{
		`[{"lun": 1, "caching": "None"}]`:                                     "/  [1 None  0 ?]",
		`{"osDisk": null, "dataDisks": [{"lun": 1, "caching": 7}]}`:           "/  [1   0 ?]",
		`[[{"lun": 1}], [{"lun": 1}]]`:                                        "/  [1   0 ?] /  [1   0 ?]",
		`[{"vm": "a", "lun": 1}, {"vm": "b", "lun": 1}]`:                      "/a  [1   0 ?] /b  [1   0 ?]",
		`{"id": "ID/virtualMachines/a"}` + "\n" + `{"vmSize": "Standard_M8"}`: "rg/a  / Standard_M8",
	} {
		if export, err := parse(text); err != nil || summary(export) != want {
			t.Errorf("%s: got %q, %v; want %q", text, summary(export), err, want)
		}
	}
}

func TestBadExportsNameTheCause(t *testing.T) {
	const model = "Microsoft.Azure.Management.Compute.Models."
	for text, want := range map[string]string{
		`{"Name": "db", "StorageProfile": {"DataDisks": ["` + model + `DataDisk"]}}`:             "-Depth was too low",
		`[{"Name": "db", "StorageProfile": {"OsDisk": "` + model + `OSDisk", "DataDisks": ""}}]`: "-Depth was too low",
		`{"Name": "db", "StorageProfile": "` + model + `StorageProfile"}`:                        "-Depth was too low",
		"Name : db\nHardwareProfile : {VmSize}\nStorageProfile : {OsDisk, DataDisks}\n":          "does not show the disks",
		"Name    ResourceGroup    Location\n----\n":                                              "a table does not show the disks",
		"[\n{\"id\": \"ID/virtualMachines/db\",\n":                                               "line 2: the file is cut short",
		"{\"vmSize\":\n\n oops}": "line 3: broken JSON",
		"{\"vmSize\": \"Standard_M8\"},\n{\"vmSize\": \"Standard_M8\"}]": "more follows",
		`[{"lun": 1}, {"lun": 1}]`:                                       "LUN 1 is listed twice",
		`{"dataDisks": [{"name": "x", "lun": -1}]}`:                      `"x" has no lun`,
		`[{"id": "ID/snapshots/a"}]`:                                     "holds no VM",
		"[]\n":                                                           "the list is empty",
		`{"vmSize": ` + strings.Repeat("[", 20000):                       "max depth",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"hello", `{"jobs": [{"name": "fio"}]}`, `{"broken": `, `{"schema": 1, "hosts": [{"data_disks": [{"lun": 1}]}]}`} {
		if _, err := parse(text); !errors.Is(err, azureexport.ErrNotExport) {
			t.Errorf("%s: got %v, want it left to other readers", text, err)
		}
	}
}

func TestPublishedSamples(t *testing.T) {
	read := func(name string) azureexport.Export {
		text, err := os.ReadFile(testenv.Shared(t, "corpus/imds/"+name))
		if err != nil {
			t.Fatal(err)
		}
		export, err := azureexport.Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		return export
	}
	for name, want := range map[string]string{
		"az-vm-deallocated.json":        "Standard_DS1_v2 None",
		"imds-2017-no-storage.json":     "Standard_D2_V2",
		"imds-sles-sap-e4sv3.json":      "Standard_E4s_v3 None None",
		"imds-wrapped-trento-hana.json": "Standard_E4s_v3" + strings.Repeat(" None", 7),
		"powershell-vm-object.txt":      "Standard_A4 ReadOnly ReadOnly ReadOnly",
	} {
		vm := read(name).VMs[0]
		words := []string{vm.Size}
		for _, disk := range vm.DataDisks {
			words = append(words, string(disk.Caching))
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if nics := read("powershell-vm-object.txt").VMs[0].NICs; len(nics) != 1 || !strings.HasSuffix(nics[0], "/providers/Microsoft.Network/networkInterfaces/mynic1") {
		t.Errorf("the wrapped ID reads %q", nics)
	}
	if disk := read("az-disk-2019.json").Disks[0]; disk.SKU != "Standard_LRS" || disk.Size>>30 != 10 || disk.Provisioned.Throughput != 60e6 || !disk.Unattached {
		t.Errorf("got %+v", disk)
	}
	if size := read("skus-rest-eastus.json").Sizes[0]; size.Name != "Standard_D2_v2" || size.Cached.IOPS != 6000 || size.MaxDataDisks != 8 {
		t.Errorf("got %+v", size)
	}
}

func TestACustomersKeyShowsOnTheVMOrOnItsDisk(t *testing.T) {
	const set = `"ID/diskEncryptionSets/key"`
	vm := func(managed string) string {
		return `{"id": "ID/virtualMachines/db", "hardwareProfile": {"vmSize": "Standard_E8s_v3"}, "storageProfile": {"dataDisks": [{"lun": 0, "name": "d", "managedDisk": {` + managed + `}}]}}`
	}
	disk := func(encryption string) string {
		return `{"id": "ID/disks/d", "diskSizeGB": 64, "sku": {"name": "Premium_LRS"}, "encryption": {` + encryption + `}}`
	}
	for text, want := range map[string]bool{
		vm(`"diskEncryptionSet": {"id": ` + set + `}`):                                   true,
		vm(`"diskEncryptionSet": null`):                                                  false,
		disk(`"type": "EncryptionAtRestWithCustomerKey", "diskEncryptionSetId": ` + set): true,
		disk(`"type": "EncryptionAtRestWithPlatformAndCustomerKeys"`):                    true,
		disk(`"type": "EncryptionAtRestWithPlatformKey"`):                                false,
	} {
		export, err := parse(text)
		got := len(export.VMs) == 1 && export.VMs[0].Traits.Anywhere(azurevm.CustomerKey) || len(export.Disks) == 1 && export.Disks[0].Traits.Has(azurevm.CustomerKey)
		if err != nil || got != want {
			t.Errorf("%s: got %t, %v", text, got, err)
		}
	}
}

func TestADiskThatIsClosedToTheInternet(t *testing.T) {
	for fields, want := range map[string]bool{
		`"networkAccessPolicy": "DenyAll"`: true, `"networkAccessPolicy": "AllowPrivate"`: true, `"publicNetworkAccess": "Disabled"`: true,
		`"networkAccessPolicy": "AllowAll", "publicNetworkAccess": "Enabled"`: false,
	} {
		export, err := parse(`{"id": "ID/disks/d", "diskSizeGB": 64, "sku": {"name": "Premium_LRS"}, ` + fields + `}`)
		if err != nil || export.Disks[0].Traits.Has(azurevm.Closed) != want {
			t.Errorf("%s: got %+v, %v", fields, export.Disks, err)
		}
	}
}
