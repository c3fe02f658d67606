package azurerules

import (
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/whatif"
)

// managedDisks implements rules.Disks.
type managedDisks struct{}

func (managedDisks) Kind(a *rules.Audit, disk *stack.Disk, stripe []*stack.Disk) stack.Fact[string] {
	attachment := azurevm.Behind(disk)
	if !disk.Attachment.Known {
		return stack.Missing[string](disk.Attachment.Origin)
	}
	rating := a.Model.Rate(attachment.Listed())
	otherType := func(other *stack.Disk) bool { return azurevm.Behind(other).SKU != attachment.SKU }
	if !rating.Known && (attachment.SKU == "" || !slices.ContainsFunc(stripe, otherType)) {
		return stack.Missing[string](rating.Origin)
	}
	kind := strings.TrimSpace(string(attachment.SKU) + " " + rating.Value.Tier)
	if attachment.Provisioned.Known() {
		kind += " " + attachment.Provisioned.String()
	}
	return stack.Seen(kind, disk.Attachment.Origin)
}

func (managedDisks) Cache(disk *stack.Disk) (string, bool) {
	mode := azurevm.Behind(disk).Caching
	return string(mode), mode == azurevm.CacheReadWrite
}

func (managedDisks) FastAlone(disk *stack.Disk) bool {
	return azurevm.Behind(disk).SKU.Provisioned()
}

func (managedDisks) WantedSector(role stack.Role, disk *stack.Disk) units.Bytes {
	if azurevm.Behind(disk).SKU.Type() != azurevm.PremiumSSDv2 {
		return 0
	}
	return SectorOnV2(role)
}

func (managedDisks) Detach(a *rules.Audit, disk *stack.Disk, prepare []fix.Step) (*fix.Fix, units.Money) {
	vm, attachment := a.Host.VM, azurevm.Behind(disk)
	price, priced := whatif.DiskPrice(a.Model, attachment)
	if !priced {
		price = units.Money{}
	}
	return &fix.Fix{
		Gated: true,
		Steps: append(prepare, azurefix.ConfirmDisks(a.Host, []*stack.Disk{disk}),
			fix.Do(prose.Join(" ", "Detach it. It is billed until you delete it, which can wait until nobody has missed it.",
				azurevm.RecoveryWarning(vm, azurevm.RecoveryAfterDetaching)), azurefix.Detach{VM: vm, Disk: attachment})),
		Asides: []fix.Step{fix.Aside("The way back", "attach it again. Add Write Accelerator or a delete option if the list of settings showed one.", azurefix.Attach{VM: vm, Disk: attachment})},
	}, price
}
