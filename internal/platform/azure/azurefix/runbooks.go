// Package azurefix holds the changes that Azure makes, with their guards and
// runbooks, and writes them for az, PowerShell and Terraform.
package azurefix

import (
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// ConfirmDisks refuses to go on if a LUN holds another disk than the evidence
// showed. It also lists the settings that the disks have now.
func ConfirmDisks(host *stack.Host, disks []*stack.Disk) fix.Step {
	step := fix.Do("Read the disks' settings, and confirm that each LUN still holds the same disk.", ShowDisks{VM: host.VM})
	for _, disk := range disks {
		step.Do = append(step.Do, expectDisk(host.VM, azurevm.Behind(disk)))
	}
	return step
}
