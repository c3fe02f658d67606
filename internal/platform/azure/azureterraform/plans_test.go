package azureterraform_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/judge/check"
	"sapwood/internal/platform/azure/catalog"
)

type object = map[string]any

const (
	vmType         = "azurerm_linux_virtual_machine"
	diskType       = "azurerm_managed_disk"
	attachmentType = "azurerm_virtual_machine_data_disk_attachment"
	compute        = "/subscriptions/1/resourceGroups/rg/providers/Microsoft.Compute/"
)

// resource is one in a plan. changes are laid over its values, and a nil one is known only after apply.
type resource struct {
	kind, key, actions, reason string
	values, changes            object
}

// estate is a HANA VM with a data and a log disk. Its keys are vm, data, log, data+ and log+, the last two for attachments.
type estate map[string]*resource

func hana() estate {
	e := estate{"vm": {kind: vmType, key: "db", values: object{
		"id": compute + "virtualMachines/db01", "name": "db01", "resource_group_name": "rg", "size": "Standard_M64s", "tags": object{"database": "HANA"},
	}}}
	e.addDisk("data", 0)
	return e.addDisk("log", 1)
}

func (e estate) addDisk(use string, lun int) estate {
	id := compute + "disks/db01-" + use
	e[use] = &resource{kind: diskType, key: use, values: object{"id": id, "name": "db01-" + use, "storage_account_type": "Premium_LRS", "disk_size_gb": 512}}
	e[use+"+"] = &resource{kind: attachmentType, key: use, values: object{
		"managed_disk_id": id, "virtual_machine_id": e["vm"].values["id"], "lun": lun, "caching": "None", "write_accelerator_enabled": use == "log",
	}}
	return e
}

func (e estate) does(actions string, changes object, keys ...string) estate {
	for _, key := range keys {
		e[key].actions, e[key].changes = actions, changes
	}
	return e
}

func (e estate) with(key string, r resource) estate {
	r.key, e[key] = key, &r
	return e
}

func (e estate) plan() string {
	var before, after, changes []object
	for _, key := range slices.Sorted(maps.Keys(e)) {
		r := e[key]
		address, planned, unknown, forcing := fmt.Sprintf("%s.a[%q]", r.kind, r.key), maps.Clone(r.values), object{}, [][]string{}
		for name, value := range r.changes {
			if planned[name] = value; value == nil {
				unknown[name] = true
			}
			if r.actions == "delete create" {
				forcing = append(forcing, []string{name})
			}
		}
		listed := func(values object) object {
			return object{"address": address, "mode": "managed", "type": r.kind, "name": "a", "index": r.key, "values": values}
		}
		if r.actions != "create" {
			before = append(before, listed(r.values))
		}
		if r.actions != "delete" {
			after = append(after, listed(planned))
		}
		if r.actions != "" {
			changes = append(changes, object{"address": address, "action_reason": r.reason, "change": object{
				"actions": strings.Fields(r.actions), "before": r.values, "after_unknown": unknown, "replace_paths": forcing,
			}})
		}
	}
	root := func(resources []object) object { return object{"root_module": object{"resources": resources}} }
	text, _ := json.Marshal(object{
		"format_version": "1.2", "timestamp": "2026-01-01T00:00:00Z", "planned_values": root(after), "resource_changes": changes,
		"prior_state": object{"format_version": "1.0", "values": root(before)},
	})
	return string(text)
}

func judged(t *testing.T, plans ...estate) check.Result {
	var all []collect.Facts
	for i, e := range plans {
		found, err := app.Reader.Read([]byte(e.plan()), collect.Options{Vendors: app.Collectors})
		if err != nil {
			t.Fatal(err)
		}
		for _, facts := range found {
			facts.Source.Input = fmt.Sprint("plan", i)
			all = append(all, facts)
		}
	}
	return check.Run(app.Joiner.Landscape(all), catalog.Embedded(), app.Rules, nil, time.Time{})
}

// findings has a line for each, with why it is unknown or else its edits.
func findings(result check.Result) string {
	var lines strings.Builder
	for _, host := range result.Hosts {
		for _, finding := range host.Findings {
			fmt.Fprintf(&lines, "%s %s %s: %s", finding.Status, finding.Rule.ID, finding.Subject, finding.Seen)
			for _, edit := range finding.Edits {
				lines.WriteString("; " + edit.Do)
			}
			lines.WriteString("\n")
		}
	}
	return lines.String()
}

func TestWhatAPlanIsToldOf(t *testing.T) {
	const data, destroy = `disk:azurerm_managed_disk.a["data"]: the plan`, "fail terraform-destroy "
	other := func(kind, name, azapiType, actions string) estate {
		return hana().with("x", resource{kind: kind, actions: actions, values: object{"name": name, "type": azapiType}})
	}
	tainted := hana().does("delete create", nil, "data")
	tainted["data"].reason = "replace_because_tainted"
	legacy := estate{}.with("db", resource{kind: "azurerm_virtual_machine", actions: "delete create", changes: object{"zones": []string{"2"}}, values: object{
		"name": "ase1", "zones": []string{"1"}, "delete_data_disks_on_termination": true, "storage_data_disk": []object{{"name": "ase1-sapdata0", "lun": 0}},
	}})
	throughLocals := hana().does("create", object{"id": nil}, "vm").does("create", object{"id": nil, "storage_account_type": "PremiumV2_LRS"}, "data", "log").
		does("create", object{"managed_disk_id": nil, "virtual_machine_id": nil, "caching": "ReadOnly"}, "data+", "log+").
		with("db2", resource{kind: vmType, actions: "create", values: object{"name": "db02", "resource_group_name": "rg"}})
	for _, c := range []struct {
		want  string
		plans []estate
	}{
		{destroy + data, []estate{hana(), hana().does("delete", nil, "data", "data+")}},
		{destroy + data, []estate{hana().does("delete", nil, "data", "data+"), hana()}},
		{"fail disk-caching lun:1", []estate{hana(), hana().does("update", object{"caching": "ReadWrite"}, "log+")}},
		{destroy + `disk:azurerm_netapp_volume.a["x"]`, []estate{other("azurerm_netapp_volume", "HN1-data-mnt00001", "", "delete")}},
		{destroy + `disk:azurerm_netapp_volume_group_sap_hana.a["x"]`, []estate{other("azurerm_netapp_volume_group_sap_hana", "g", "", "delete create")}},
		{destroy + `disk:azapi_resource.a["x"]`, []estate{other("azapi_resource", "db01-hanalog", "Microsoft.Compute/disks@2023-04-02", "delete")}},
		{`warn terraform-destroy disk:azurerm_storage_share.a["x"]`, []estate{other("azurerm_storage_share", "s", "", "delete")}},
		{destroy + "host: the plan; declare it again", []estate{hana().does("delete", nil, "vm", "data+", "log+")}},
		{destroy + "host: the plan; keep custom_data as it was", []estate{hana().does("delete create", object{"custom_data": "x"}, "vm")}},
		{destroy + `disk:` + attachmentType + `.a["log"]`, []estate{hana().does("delete", nil, "log+")}},
		{destroy + data + `; if it is sound, run "terraform untaint"`, []estate{tainted}},
		{`/ase1-sapdata0: the plan; keep zones = ["1"]`, []estate{legacy}},
		{`fail terraform-accepted lun:0: the plan; set caching = "None"`, []estate{throughLocals}},
		{"fail terraform-accepted lun:1: the plan; set write_accelerator_enabled = false", []estate{hana().does("update", object{"size": "Standard_E32ds_v5"}, "vm")}},
		{`fail terraform-accepted host: the plan; set size to one with an "s"`, []estate{hana().does("update", object{"size": "Standard_E32_v5"}, "vm")}},
		{"unknown terraform-accepted host: Standard_E33s_v5 is not in the catalog", []estate{hana().does("update", object{"size": "Standard_E33s_v5"}, "vm")}},
		{"unknown terraform-accepted host: of LUN 0, known only after apply: caching", []estate{hana().does("update", object{"caching": nil}, "data+")}},
		{`warn hana-performance mount:(hana-data): the volume's ceiling; set tier = "P40"`, []estate{hana().addDisk("data2", 2)}},
		{"unknown disk-type lun:0: known only after apply: storage_account_type", []estate{hana().does("update", object{"storage_account_type": nil}, "data")}},
	} {
		if got := findings(judged(t, c.plans...)); !strings.Contains(got, c.want) {
			t.Errorf("want %s, got\n%s", c.want, got)
		}
	}
	if got := findings(judged(t, other("azapi_resource", "n", "Microsoft.Network/virtualNetworks@2024-01-01", "delete"))); strings.Count(got, "terraform-destroy") != 1 {
		t.Errorf("a network counts as storage:\n%s", got)
	}
}

func TestADisksTagNamesTheDatabase(t *testing.T) {
	for database, uses := range map[string][]string{"ase": {"system", "queue"}, "hana": {"shared"}} {
		e := hana()
		for i, use := range uses {
			e.addDisk(use, 2+i)[use].values["tags"] = object{"database": database}
		}
		delete(e, "vm")
		host := judged(t, e).Hosts[0]
		for _, use := range append(uses, "data", "log") {
			if host.Volume("("+database+"-"+use+")") == nil {
				t.Errorf("no %s of %s", use, database)
			}
		}
	}
}
