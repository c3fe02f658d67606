package whatif

import (
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// DiskPrice is what a managed disk costs a month.
func DiskPrice(m *limits.Model, attachment azurevm.Attachment) (units.Money, bool) {
	return catalog.Of(m).DiskPrice(attachment.Listed())
}

// DisksPrice adds up DiskPrice. It is unknown if any disk's is.
func DisksPrice(m *limits.Model, disks []*stack.Disk) (units.Money, bool) {
	total := units.Money{Currency: catalog.Of(m).Currency()}
	for _, disk := range disks {
		price, ok := DiskPrice(m, azurevm.Behind(disk))
		if !ok {
			return units.Money{}, false
		}
		total.Amount += price.Amount
	}
	return total, true
}

func addedCost(before, after *limits.Model, change Change) stack.Fact[units.Money] {
	added := units.Money{Currency: catalog.Of(before).Currency()}
	if change.Size != "" {
		was, wasKnown := catalog.Of(before).VMPrice(before.Size.Value.Name)
		now, nowKnown := catalog.Of(before).VMPrice(change.Size)
		if !wasKnown || !nowKnown {
			return stack.Missing[units.Money]("the catalog lacks a price for one of the two sizes")
		}
		added.Amount += now.Amount - was.Amount
	}
	if change.SKU != "" || change.Tier != "" || change.Provisioned.Known() {
		was, wasKnown := DisksPrice(before, before.Host.DisksUnder(change.Disks))
		now, nowKnown := DisksPrice(after, after.Host.DisksUnder(change.Disks))
		if !wasKnown || !nowKnown {
			return stack.Missing[units.Money]("the catalog lacks a price for the disks")
		}
		added.Amount += now.Amount - was.Amount
	}
	return stack.Seen(added, catalog.Of(before).PriceBasis())
}
