package azurefix

import (
	"fmt"
	"io"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/view/term"
)

// Terraform writes the work as resources of the azurerm provider. A disk that
// exists belongs to another configuration, so its change is a comment.
func Terraform(w io.Writer, title string, work []DiskWork) error {
	file := hclwrite.NewEmptyFile()
	body := file.Body()
	hclComment(body, title)
	hclComment(body, "For a configuration that sets up the azurerm provider. The VM must exist.")
	for _, input := range inputsOf(work) {
		body.AppendNewline()
		body.AppendNewBlock("variable", []string{input.Name}).Body().SetAttributeValue("description", cty.StringVal(input.Means))
	}
	for _, one := range work {
		label := "vm_" + notInLabel.ReplaceAllString(one.VM.Name, "_")
		if len(one.New) > 0 {
			body.AppendNewline()
			if one.AddsUltra() {
				hclComment(body, "The VM needs additional_capabilities { ultra_ssd_enabled = true }.")
			}
			vm := body.AppendNewBlock("data", []string{"azurerm_virtual_machine", label}).Body()
			hclWord(vm, "name", nameOf(one.VM))
			hclWord(vm, "resource_group_name", groupOf(one.VM))
		}
		for _, disk := range one.New {
			hclDisk(body, one.VM, label, disk)
		}
		for _, change := range one.Changes {
			hclChange(body, change)
		}
	}
	_, err := w.Write(hclwrite.Format(file.Bytes()))
	return err
}

var notInLabel = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func hclComment(body *hclwrite.Body, text string) {
	body.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte("# " + term.Clean(text) + "\n")}})
}

func hclReference(root string, names ...string) hcl.Traversal {
	traversal := hcl.Traversal{hcl.TraverseRoot{Name: root}}
	for _, name := range names {
		traversal = append(traversal, hcl.TraverseAttr{Name: name})
	}
	return traversal
}

// hclWord takes a name that the evidence lacks from a variable without a default.
func hclWord(body *hclwrite.Body, attribute string, word fix.Word) {
	if inputs := word.Inputs(); len(inputs) > 0 {
		body.SetAttributeTraversal(attribute, hclReference("var", inputs[0].Name))
	} else {
		body.SetAttributeValue(attribute, cty.StringVal(word.String()))
	}
}

func hclDisk(body *hclwrite.Body, vm *stack.VM, vmLabel string, disk NewDisk) {
	label := fmt.Sprint(vmLabel, "_lun", disk.LUN)
	body.AppendNewline()
	hclComment(body, disk.Purpose)
	managed := body.AppendNewBlock("resource", []string{"azurerm_managed_disk", label}).Body()
	managed.SetAttributeValue("name", cty.StringVal(disk.Name))
	hclWord(managed, "resource_group_name", groupOf(vm))
	hclWord(managed, "location", regionOf(vm))
	if vm.Zone != "" {
		managed.SetAttributeValue("zone", cty.StringVal(vm.Zone))
	}
	managed.SetAttributeValue("storage_account_type", cty.StringVal(string(disk.SKU)))
	managed.SetAttributeValue("create_option", cty.StringVal("Empty"))
	managed.SetAttributeValue("disk_size_gb", cty.NumberIntVal(disk.Size.CeilIn(units.GiB)))
	if disk.SKU.Provisioned() {
		managed.SetAttributeValue("disk_iops_read_write", cty.MustParseNumberVal(wholeIOPS(disk.Attachment)))
		managed.SetAttributeValue("disk_mbps_read_write", cty.MustParseNumberVal(wholeMBps(disk.Attachment)))
		managed.SetAttributeValue("logical_sector_size", cty.MustParseNumberVal(sectorSize(disk.Attachment)))
	}
	if disk.Tier != "" {
		managed.SetAttributeValue("tier", cty.StringVal(disk.Tier))
	}
	if disk.PerformancePlus {
		managed.SetAttributeValue("performance_plus_enabled", cty.True)
	}
	if disk.Database != "" { // by which check knows what a name such as "shared" means
		managed.SetAttributeValue("tags", cty.ObjectVal(map[string]cty.Value{"database": cty.StringVal(string(disk.Database))}))
	}
	managed.AppendNewBlock("lifecycle", nil).Body().SetAttributeValue("prevent_destroy", cty.True)

	body.AppendNewline()
	attachment := body.AppendNewBlock("resource", []string{"azurerm_virtual_machine_data_disk_attachment", label}).Body()
	attachment.SetAttributeTraversal("managed_disk_id", hclReference("azurerm_managed_disk", label, "id"))
	attachment.SetAttributeTraversal("virtual_machine_id", hclReference("data", "azurerm_virtual_machine", vmLabel, "id"))
	attachment.SetAttributeValue("lun", cty.NumberIntVal(int64(disk.LUN)))
	attachment.SetAttributeValue("caching", cty.StringVal(string(disk.Caching)))
	attachment.SetAttributeValue("write_accelerator_enabled", cty.BoolVal(disk.WriteAccelerator.Value))
}

func hclChange(body *hclwrite.Body, change DiskChange) {
	body.AppendNewline()
	hclComment(body, fmt.Sprintf("Where the azurerm_managed_disk %q is declared, raise to:", diskName(change.Attachment)))
	if change.Enlarge {
		hclComment(body, fmt.Sprint("  disk_size_gb = ", change.Size.CeilIn(units.GiB)))
	}
	switch {
	case change.Rate.Known() && change.SKU.Provisioned():
		hclComment(body, "  disk_iops_read_write = "+wholeIOPS(change.Attachment))
		hclComment(body, "  disk_mbps_read_write = "+wholeMBps(change.Attachment))
	case change.Rate.Known():
		hclComment(body, fmt.Sprintf("  tier = %q", change.Tier))
		hclComment(body, "The provider may deallocate the VM for a new tier; az and PowerShell do not.")
	}
	if change.Detach {
		hclComment(body, `NEEDS DOWNTIME: the disk is detached for this. Its attachment needs caching = "None".`)
	}
}
