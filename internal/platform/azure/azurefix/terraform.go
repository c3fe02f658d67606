package azurefix

import (
	"fmt"
	"io"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"sapwood/internal/base/lazy"
	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/report/emit"
	"sapwood/internal/report/view/term"
)

// Terraform writes a plan's Steps as resources of the azurerm provider. A disk that
// exists belongs to another configuration, so its change is a comment.
func Terraform(w io.Writer, title string, steps []fix.Step) error {
	file := hclwrite.NewEmptyFile()
	body := file.Body()
	hclComment(body, title)
	hclComment(body, "For a configuration that sets up the azurerm provider. The VM must exist.")
	var inputs emit.Inputs
	resources, label := hclwrite.NewEmptyFile().Body(), ""
	raise := func(disk azurevm.Attachment, lines ...string) {
		inputs.Add(diskName(disk).Inputs()...)
		resources.AppendNewline()
		hclComment(resources, fmt.Sprintf("Where the azurerm_managed_disk %q is declared, raise to:", diskName(disk)))
		for _, line := range lines {
			hclComment(resources, line)
		}
	}
	for _, step := range steps {
		for _, action := range step.Do {
			switch a := action.(type) {
			case ExpectPlace:
				inputs.Add(slices.Concat(groupOf(a.VM), nameOf(a.VM), regionOf(a.VM)).Inputs()...)
				label = ""
			case ExpectUltra:
				resources.AppendNewline()
				hclComment(resources, "The VM needs additional_capabilities { ultra_ssd_enabled = true }.")
			case CreateDisk:
				if label == "" {
					label = "vm_" + notInLabel.ReplaceAllString(a.VM.Name, "_")
					resources.AppendNewline()
					vm := resources.AppendNewBlock("data", []string{"azurerm_virtual_machine", label}).Body()
					hclWord(vm, "name", nameOf(a.VM))
					hclWord(vm, "resource_group_name", groupOf(a.VM))
				}
				key, _ := keyOf(a.VM)
				inputs.Add(key.Inputs()...)
				hclDisk(resources, a.VM, label, a.Disk, step.Say)
			case Enlarge:
				raise(a.Disk, "  disk_size_gb = "+gib(a.Disk))
			case Unpark:
				hclComment(resources, `NEEDS DOWNTIME: the disk is detached for this. Its attachment needs caching = "None".`)
			case SpeedUp:
				if a.Disk.SKU.Provisioned() {
					raise(a.Disk, "  disk_iops_read_write = "+wholeIOPS(a.Disk), "  disk_mbps_read_write = "+wholeMBps(a.Disk))
				} else {
					raise(a.Disk, fmt.Sprintf("  tier = %q", a.Disk.Tier), "The provider may deallocate the VM for a new tier; az and PowerShell do not.")
				}
			}
		}
	}
	for _, input := range inputs {
		body.AppendNewline()
		body.AppendNewBlock("variable", []string{input.Name}).Body().SetAttributeValue("description", cty.StringVal(input.Means))
	}
	body.AppendUnstructuredTokens(resources.BuildTokens(nil))
	_, err := w.Write(hclwrite.Format(file.Bytes()))
	return err
}

var notInLabel = lazy.Compile(`[^A-Za-z0-9_-]`)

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

func hclDisk(body *hclwrite.Body, vm *stack.VM, vmLabel string, disk azurevm.Attachment, purpose string) {
	label := fmt.Sprint(vmLabel, "_lun", disk.LUN)
	body.AppendNewline()
	hclComment(body, purpose)
	managed := body.AppendNewBlock("resource", []string{"azurerm_managed_disk", label}).Body()
	managed.SetAttributeValue("name", cty.StringVal(disk.Name))
	hclWord(managed, "resource_group_name", groupOf(vm))
	hclWord(managed, "location", regionOf(vm))
	if zone := zoneOf(vm, disk); zone != "" {
		managed.SetAttributeValue("zone", cty.StringVal(zone))
	}
	if isClosed(vm) {
		managed.SetAttributeValue("network_access_policy", cty.StringVal("DenyAll"))
		managed.SetAttributeValue("public_network_access_enabled", cty.False)
	}
	managed.SetAttributeValue("storage_account_type", cty.StringVal(string(disk.SKU)))
	managed.SetAttributeValue("create_option", cty.StringVal("Empty"))
	managed.SetAttributeValue("disk_size_gb", cty.NumberIntVal(disk.Size.CeilIn(units.GiB)))
	if disk.SKU.Provisioned() {
		managed.SetAttributeValue("disk_iops_read_write", cty.MustParseNumberVal(wholeIOPS(disk)))
		managed.SetAttributeValue("disk_mbps_read_write", cty.MustParseNumberVal(wholeMBps(disk)))
		managed.SetAttributeValue("logical_sector_size", cty.MustParseNumberVal(sectorSize(disk)))
	}
	if disk.Tier != "" {
		managed.SetAttributeValue("tier", cty.StringVal(disk.Tier))
	}
	if disk.PerformancePlus {
		managed.SetAttributeValue("performance_plus_enabled", cty.True)
	}
	if set, _ := keyOf(vm); set != nil {
		hclWord(managed, "disk_encryption_set_id", set)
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
