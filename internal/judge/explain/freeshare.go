package explain

import (
	"slices"

	"sapwood/internal/model/stack"
	"sapwood/internal/plan/whatif"
	"sapwood/internal/platform/azure/catalog"
)

// atFreeShare finds a cap that Premium SSD v2 disks explain if nothing was
// bought for them. A VM cannot see whether anything was.
func (t *trial) atFreeShare() bool {
	if len(t.routes) == 0 || !t.signs.saturated() {
		return false
	}
	m, device := t.setting.Model, t.routes[0].device
	if slices.ContainsFunc(m.Host.DisksUnder(device.DiskNames()), func(disk *stack.Disk) bool {
		return disk.Attachment.Value.SKU.Type() != stack.PremiumSSDv2 || disk.Attachment.Value.Provisioned.Known()
	}) {
		return false
	}
	assumed := whatif.Change{Disks: device.DiskNames(), Provisioned: catalog.FreeShare}.Apply(m)
	fits := t.traffic.within(t.traffic.routes(assumed, device), usualFrom, usualTo)
	if len(fits) == 0 {
		return false
	}
	t.nameFits(fits)
	t.Summary = "Probably b" + t.Summary[1:]
	t.saw("That limit is the free share of Premium SSD v2, and holds only if no more was provisioned.")
	t.sawSigns()
	t.suspect(Throttled)
	t.test("Read diskIOPSReadWrite and diskMBpsReadWrite with az disk show, and give them with --disks.")
	return true
}
