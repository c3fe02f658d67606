package azureterraform_test

import (
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/terraform"
	"sapwood/internal/judge/check"
	"sapwood/internal/platform/azure/azureterraform"
	"sapwood/internal/platform/azure/catalog"
)

// FuzzPlan follows any document through its references to the findings.
func FuzzPlan(f *testing.F) {
	f.Add(hana().does("delete create", object{"zone": "2", "id": nil}, "data").plan())
	f.Add(`{"format_version":"1.2","planned_values":{"root_module":{"resources":[{"type":"azurerm_virtual_machine_data_disk_attachment","name":"a"}]}},
		"configuration":{"root_module":{"resources":[{"address":"azurerm_virtual_machine_data_disk_attachment.a",
		"expressions":{"managed_disk_id":{"references":["module.m[0].id","each.key"]}}}]}}}`)
	f.Add(`{"format_version": "1.2", "resource_changes": [null], "planned_values": {"root_module": {"child_modules": [null, {"resources": [null,
		{"type": "azurerm_virtual_machine_data_disk_attachment"}, {"type": "azurerm_virtual_machine", "values": {"storage_data_disk": [{}]}}]}]}}}`)
	f.Fuzz(func(_ *testing.T, text string) {
		document, err := terraform.Parse([]byte(text))
		if err != nil {
			return
		}
		all, _ := azureterraform.Read(document)
		for i := range all {
			all[i].View = collect.Outside
		}
		check.Run(app.Joiner.Landscape(all), catalog.Embedded(), app.Rules, nil, time.Time{})
	})
}
