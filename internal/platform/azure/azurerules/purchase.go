package azurerules

import (
	"cmp"
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/whatif"
)

// diskNeed is what a new volume must offer.
type diskNeed struct {
	width int
	size  units.Bytes
	rate  units.Rate
	sku   azurevm.SKU
}

const (
	// smallestDisk is P10: below it, Premium SSD has too few IOPS for a database.
	smallestDisk = 128 * units.GiB
	// usualLog is the P20 that Microsoft's ASE layouts give a log.
	usualLog = 512 * units.GiB
)

func (managedDisks) Buy(a *rules.Audit, order rules.Order, to *fix.NewVolume) []string {
	disks, notes := addDisks(a, to, needOf(a, order), order.Role)
	return append(notes, effectOf(a, disks, to.Chunk, order.From))
}

func needOf(a *rules.Audit, order rules.Order) diskNeed {
	from, role, partitions := order.From, order.Role, order.Partitions
	n := diskNeed{width: order.Width, sku: azurevm.PremiumSSD, size: from.Usage.Value.Used + from.Usage.Value.Used/4}
	if role.Use() == stack.Log {
		n.size = usualLog
	}
	if order.Whole {
		n.size, n.rate = from.Device.Size, a.Model.DisksOnly().Ceiling(from.Device).Rate
		disks := a.Host.DisksOf(from)
		if len(disks) > 0 && azurevm.Behind(disks[0]).SKU.Provisioned() {
			n.sku = azurevm.Behind(disks[0]).SKU.Type()
		}
	}
	size := catalog.Of(a.Model).Size.Value
	if wantsAccelerator(role) && n.sku == azurevm.PremiumSSD && size.WriteAccelerator != catalog.SupportYes {
		n.sku, n.width = azurevm.PremiumSSDv2, 1
	}
	least := rules.ShareOf(HANALeastOn(role, hanaSize(a), n.sku), partitions)
	n.rate = units.Rate{IOPS: max(n.rate.IOPS, least.IOPS), Throughput: max(n.rate.Throughput, least.Throughput)}
	if n.sku == azurevm.PremiumSSD && len(partitions) == 1 && (role.Use() == stack.Data || wantsAccelerator(role)) {
		n.width = max(n.width, 2)
	}
	if wantsAccelerator(role) && n.sku == azurevm.PremiumSSD && size.WriteAcceleratorDisks > 0 {
		n.width = min(n.width, size.WriteAcceleratorDisks)
	}
	return n
}

// diskFor returns the smallest disk of which need.width meet the need.
func diskFor(a *rules.Audit, n diskNeed, role stack.Role) azurevm.Attachment {
	width := units.Bytes(n.width)
	each := units.Rate{IOPS: n.rate.IOPS / units.IOPS(n.width), Throughput: n.rate.Throughput / units.Throughput(n.width)}
	// The extra GiB is for LVM's own header.
	size := max(smallestDisk, units.Bytes(((n.size+width-1)/width).CeilIn(units.GiB))*units.GiB)
	if size*width <= n.size {
		size += units.GiB
	}
	disk := azurevm.Attachment{SKU: n.sku, Size: size, Caching: azurevm.CacheNone, WriteAccelerator: stack.Seen(false, "")}
	if n.sku.Provisioned() {
		disk.Provisioned = units.Rate{IOPS: max(catalog.FreeShare.IOPS, each.IOPS), Throughput: max(catalog.FreeShare.Throughput, each.Throughput)}
		return disk
	}
	for _, tier := range catalog.Of(a.Model).Tiers(string(n.sku)) {
		if tier.Size >= size && rules.Reaches(tier.Rate, each) {
			disk.Size = tier.Size
			break
		}
	}
	if disk.Size == azurevm.UncachableFrom && size < azurevm.UncachableFrom {
		disk.Size -= units.GiB
	}
	if disk.Cachable() {
		disk.Caching = WantedCaching(role)
	}
	disk.WriteAccelerator.Value = wantsAccelerator(role)
	return disk
}

func addDisks(a *rules.Audit, to *fix.NewVolume, n diskNeed, role stack.Role) (disks []azurevm.Attachment, notes []string) {
	vm := a.Host.VM
	for i := range n.width {
		disk := diskFor(a, n, role)
		disk.LUN = a.FreeLUN()
		disk.Name = fmt.Sprintf("%s-%s-lun%d", cmp.Or(vm.Name, "vm"), role, disk.LUN)
		device := rules.NewDiskPath(i)
		if link := azurevm.LinkForLUN(a.Host, disk.LUN); link.Known {
			device = fix.Text(link.Value)
		}
		disks, to.Paths, to.Add = append(disks, disk), append(to.Paths, device), append(to.Add, azurefix.AddDisk{VM: vm, Disk: disk})
	}
	most := catalog.Of(a.Model).Size.Value.MaxDataDisks
	if last := disks[n.width-1].LUN; most > 0 && (len(vm.DataDisks.Value)+n.width > most || last >= mostLUNs) {
		notes = append(notes, fmt.Sprintf("The VM takes only %d data disks, and has %d: first detach unused ones or choose a larger size, "+
			"and check again for free LUNs.", most, len(vm.DataDisks.Value)))
	}
	if n.sku.Provisioned() {
		notes = append(notes, n.sku.Title()+" is not on offer in every region, and mostly needs a VM in a zone. Provision no less than the old disks have.")
	}
	return disks, notes
}

const mostLUNs = 64

// effectOf gives the new volume's price, and its ceiling beside the old one.
func effectOf(a *rules.Audit, disks []azurevm.Attachment, stripe units.Bytes, from *stack.Volume) string {
	host := *a.Host
	host.Disks = nil
	segment := stack.Segment{Layout: stack.Striped, Width: len(disks), Chunk: stripe}
	for _, attachment := range disks {
		host.Disks = append(host.Disks, stack.Disk{Name: attachment.Name, Kind: stack.DataDisk, Attachment: stack.Seen(attachment.Listed(), "")})
		segment.Members = append(segment.Members, &stack.Device{Name: attachment.Name, Kind: stack.WholeDisk})
	}
	model, device := a.Model.For(&host), &stack.Device{Segments: []stack.Segment{segment}}
	disk := disks[0]
	text := fmt.Sprintf("New: %d × %s of %s", len(disks), cmp.Or(model.Rate(disk.Listed()).Value.Tier, disk.SKU.Title()), disk.Size)
	if price, ok := whatif.DisksPrice(model, host.DisksUnder(device.DiskNames())); ok {
		text += fmt.Sprintf(", %s a month", price)
	}
	before, after := a.Model.Ceiling(from.Device), model.Ceiling(device)
	if after.Basis == limits.AtMost {
		text += ", for at most " + after.String() + "."
	} else {
		text += ", for " + after.String() + "."
	}
	if !before.Exists() {
		return text
	}
	var drops []limits.Drop
	if !rules.Reaches(after.Rate, before.Rate) {
		drops = append(drops, limits.Drop{Mount: from.Mount, Before: before.Rate, After: after.Rate})
	}
	hitBefore, hitAfter := a.Model.CacheHitCeiling(from.Device), model.CacheHitCeiling(device)
	if !disk.Cached() && !rules.Reaches(after.Rate, hitBefore.Rate) && !hitAfter.Exists() {
		drops = append(drops, limits.Drop{Mount: from.Mount, CacheHit: true, Before: hitBefore.Rate, After: after.Rate})
	}
	return text + " " + limits.Downside(drops)
}
