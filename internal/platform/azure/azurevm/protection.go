package azurevm

import "sapwood/internal/model/stack"

// What a change does to Site Recovery, by Microsoft's page azure-to-azure-support-matrix.
const (
	RecoveryOfNewDisks     = "it replicates no new disk until you enable that in the vault, under the VM's disks"
	RecoveryAfterDetaching = "once a disk is detached, you must disable the VM's replication and enable it again"
	RecoveryOfAccelerated  = "Microsoft does not support it for disks with Write Accelerator"
	RecoveryOnNVMe         = "see in its support matrix whether it takes this VM with NVMe"
)

// RecoveryWarning says what a change does to Site Recovery. It is empty unless an input shows that this protects the VM.
func RecoveryWarning(vm *stack.VM, effect string) string {
	if !Of(vm).Traits.Anywhere(Replicated) {
		return ""
	}
	return "Site Recovery protects this VM: " + effect + "."
}
