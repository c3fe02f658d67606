package emit

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/view/term"
)

func groupOf(vm *stack.VM) fix.Word {
	return fix.Known(vm.ResourceGroup, fix.Input{Name: "RESOURCE_GROUP", Means: "the VM's resource group"})
}

func nameOf(vm *stack.VM) fix.Word {
	return fix.Known(vm.Name, fix.Input{Name: "VM_NAME", Means: "the VM's name in Azure"})
}

func regionOf(vm *stack.VM) fix.Word {
	return fix.Known(vm.Location, fix.Input{Name: "REGION", Means: "the VM's region, such as westeurope"})
}

func diskName(disk stack.Attachment) fix.Word {
	return fix.Known(disk.Name, fix.Input{Name: fmt.Sprint("DISK_AT_LUN_", disk.LUN), Means: fmt.Sprint("Azure's name of the disk at LUN ", disk.LUN)})
}

func osDiskName(vm *stack.VM) fix.Word {
	return fix.Known(vm.OSDisk.Value.Name, fix.Input{Name: "OS_DISK", Means: "Azure's name of the OS disk"})
}

func cachingOf(disk stack.Attachment) fix.Word {
	return fix.Known(string(disk.Caching), fix.Input{Name: "CACHING", Means: "the cache mode that the disk had"})
}

// inOtherGroup returns the disk's own resource group, or "" if it is the VM's.
func inOtherGroup(vm *stack.VM, disk stack.Attachment) string {
	parts := strings.Split(disk.ID, "/")
	if len(parts) > 4 && strings.EqualFold(parts[3], "resourceGroups") && !strings.EqualFold(parts[4], vm.ResourceGroup) {
		return parts[4]
	}
	return ""
}

func diskGroup(vm *stack.VM, disk stack.Attachment) fix.Word {
	if group := inOtherGroup(vm, disk); group != "" {
		return fix.Text(group)
	}
	return groupOf(vm)
}

// asked gathers the inputs of the words that it quotes.
type asked []fix.Input

func (a *asked) add(inputs ...fix.Input) {
	for _, input := range inputs {
		if !slices.ContainsFunc(*a, func(other fix.Input) bool { return other.Name == input.Name }) {
			*a = append(*a, input)
		}
	}
}

// A terminal expands "!" even between double quotes.
var inDoubleQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`", "!", `"\!"`)

// sh quotes an argument for bash and ksh.
func (a *asked) sh(word fix.Word) string {
	if len(word.Inputs()) == 0 {
		return words("", word.String())[1]
	}
	a.add(word.Inputs()...)
	quoted := `"`
	for _, part := range word {
		if quoted += inDoubleQuotes.Replace(term.Clean(part.Text)); part.Input.Name != "" {
			quoted += "${" + part.Input.Name + ":?}"
		}
	}
	return quoted + `"`
}

// ps quotes an argument for PowerShell. Azure's names are known or asked for as a whole.
func (a *asked) ps(word fix.Word) string {
	if len(word.Inputs()) == 0 {
		return literal(word.String())
	}
	a.add(word.Inputs()...)
	return word.String()
}

// shellCheck comes before the commands, since in a pipeline ${NAME:?} ends only its own part.
func (a *asked) shellCheck() []Command {
	if len(*a) == 0 {
		return nil
	}
	check := Command{":"}
	for _, input := range *a {
		check = append(check, `"${`+input.Name+`:?}"`)
	}
	return []Command{check}
}

func (a *asked) powerShellChecks() []Command {
	var checks []Command
	for _, input := range *a {
		checks = append(checks, throwIf(Command{`-not "$` + input.Name + `"`}, "Set $"+input.Name+" first."))
	}
	return checks
}

func (a *asked) request() string {
	var values []string
	for _, input := range *a {
		values = append(values, input.Name+" to "+input.Means)
	}
	return "The evidence lacks values, without which the commands refuse to run. In each shell that uses it, set " + strings.Join(values, "; ") + "."
}
