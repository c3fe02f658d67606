package catalog

import (
	"cmp"
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// FreeShare is what every Premium SSD v2 has at least, and gets for nothing.
var FreeShare = units.Rate{IOPS: 3000, Throughput: 125 * units.MBps}

// Rate returns a managed disk's own limits.
func (c *Catalog) Rate(listed stack.Attachment) stack.Fact[limits.Rating] {
	attachment := azurevm.DiskOf(listed)
	if attachment.SKU.Provisioned() {
		if !attachment.Provisioned.Known() {
			return stack.Missing[limits.Rating](cmp.Or(attachment.Conflict, "Azure does not tell a VM what was provisioned for its "+attachment.SKU.Title()))
		}
		return stack.Seen(limits.Rating{Rate: attachment.Provisioned, Burst: attachment.Provisioned}, "provisioned")
	}
	tier, ok := c.Tier(string(attachment.SKU), attachment.Size)
	if attachment.Tier != "" {
		tier, ok = c.TierNamed(attachment.Tier)
	}
	if unseen(attachment) && (!ok || attachment.Size == 0) {
		return stack.Missing[limits.Rating](cmp.Or(attachment.Conflict, `a disk's type or size was not seen: add the output of "az disk list"`))
	}
	if !ok {
		return stack.Missing[limits.Rating](fmt.Sprintf("the catalog has no tier for a disk of type %q and %s", attachment.SKU, attachment.Size))
	}
	rating := limits.Rating{Tier: tier.Name, Rate: tier.Rate}
	if attachment.PerformancePlus {
		rating.Rate = units.Higher(tier.Rate, tier.PerformancePlus)
	}
	// Azure's own record of a disk outranks the table.
	if attachment.Provisioned.Known() {
		rating.Rate = attachment.Provisioned
	}
	if rating.Burst = rating.Rate; tier.BurstModel == BurstCredit {
		rating.Burst = units.Higher(rating.Rate, tier.Burst)
	}
	return stack.Seen(rating, "the catalog")
}

func unseen(attachment azurevm.Attachment) bool {
	return !attachment.SKU.Provisioned() && (attachment.SKU == "" || attachment.Size == 0)
}

// DiskPrice is what a managed disk costs a month.
func (c *Catalog) DiskPrice(attachment stack.Attachment) (units.Money, bool) {
	rating := c.Rate(attachment)
	switch {
	case !rating.Known:
		return units.Money{}, false
	case azurevm.SKU(attachment.Type).Provisioned():
		return c.ProvisionedPrice(attachment.Type, attachment.Size, rating.Value.Rate)
	default:
		return c.TierPrice(rating.Value.Tier, attachment.Type)
	}
}
