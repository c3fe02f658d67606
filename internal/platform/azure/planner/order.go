package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurechange"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurerules"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
	"sapwood/internal/platform/azure/savings"
	"sapwood/internal/platform/azure/whatif"
)

// ForHosts implements rules.Planner: it plans for VMs that exist.
type ForHosts struct{}

// Resize implements rules.Planner.
func (ForHosts) Resize(m *limits.Model, size string) (*change.Change, error) {
	resize, err := whatif.Named(m, size)
	switch {
	case err != nil || strings.EqualFold(resize.Size, m.Host.VM.Size.Value):
		return nil, err
	case !m.Host.VM.Size.Known:
		return nil, errors.New("no input shows the VM's size, to which the way back would lead: add an export of the VM")
	}
	return azurechange.Resize(m, resize), nil
}

// Disks buys the cheapest set that the rules accept, and that is no smaller or slower than what it replaces.
// With no load known, that and a vendor's least rates are the whole need. A known one takes their place.
func (ForHosts) Disks(a *rules.Audit, order rules.Order) (to change.Purchase, err error) {
	host, finder := a.Host, NewSetFinder(catalog.Of(a.Model).Catalog, a.Set)
	set, part, err := finder.setFor(a, order)
	if err != nil {
		return to, err
	}
	for i, lun := range FreeLUNs(set.Count, host, &stack.Host{VM: &stack.VM{}, Disks: order.Taken}) {
		if lun >= layout.MaxDisks {
			return to, errors.New("no LUN is free: detach unused disks first")
		}
		disk := set.Disk
		disk.LUN, disk.Name = lun, fmt.Sprintf("%s-%s-lun%d", cmp.Or(host.VM.Name, "vm"), part.Role, lun)
		name, path := order.NextDisk(host, i)
		link := azurevm.LinkForLUN(host, lun)
		if link.Known {
			path = fix.Text(link.Value)
		}
		to.Paths, to.Add = append(to.Paths, path), append(to.Add, azurefix.AddDisk{VM: host.VM, Disk: disk})
		to.Disks = append(to.Disks, stack.Disk{Name: name, Size: disk.Size, LUN: change.Will(lun), Link: link.Value,
			SectorSize: change.Will(cmp.Or(disk.SectorSize, units.Sector)), Attachment: change.Will(disk.Listed())})
	}
	if set.Disk.SKU.Provisioned() {
		to.Notes = []string{set.Disk.SKU.Title() + " is not on offer in every region, and mostly needs a VM in a zone."}
	}
	to.Notes = append(to.Notes, finder.effect(a, order, part, set))
	if a.Set.Cheaper && set.Disk.SKU.Provisioned() && host.AnyDiskUnder(order.From.Device, func(disk *stack.Disk) bool { return !azurevm.Behind(disk).SKU.Provisioned() }) {
		to.Accepted = []string{"The new disks of " + order.Directory.RealPath + " are " + set.Disk.SKU.Title() + ", which has no host cache: every read goes to the disks."}
	}
	protect(&to, host, order)
	return to, nil
}

// protect keeps the files from leaving their replica or their key behind.
func protect(to *change.Purchase, host *stack.Host, order rules.Order) {
	dir, traits := order.Directory.RealPath, azurevm.Of(host.VM).Traits
	if warning := azurevm.RecoveryWarning(host.VM, azurevm.RecoveryOfNewDisks); warning != "" {
		to.Notes = append(to.Notes, warning+" Later, "+azurevm.RecoveryAfterDetaching+".")
		to.Protect = []fix.Step{fix.ByHand("Enable Site Recovery's replication for the new disks of " + dir + ", and wait until their initial replication has ended. Else a failover would bring up stale files.")}
	} else {
		to.Protect = []fix.Step{{Say: "If Site Recovery or a backup of selected disks protects this VM, add the new disks of " + dir + " to it before the window.", Optional: true}}
	}
	if !traits.Anywhere(azurevm.Described | azurevm.CustomerKey) {
		to.Notes = append(to.Notes, `New disks get Azure's defaults. If the old ones have a key of yours, or deny network access, add the output of "az disk list" and start again.`)
	}
}

// SpeedUp implements rules.Planner. It raises all of a volume's disks alike.
func (ForHosts) SpeedUp(m *limits.Model, volume *stack.Volume, rate units.Rate) *change.Change {
	disks, stripes := m.Host.DisksOf(volume), volume.Device.Stripes()
	if len(disks) == 0 {
		return nil
	}
	each := Share(rate, len(disks)) // as the ceiling takes an unknown layout
	if stripes.Known {
		stripe := stripes.Value[0]
		if each = Share(rate, stripe.Width); stripe.Width > 1 {
			each = units.Higher(each, plan.InRequestsOf(stripe.Chunk, each.Throughput))
		}
	}
	for _, disk := range disks {
		rating := m.Rate(disk.Attachment.Value)
		if !rating.Known || azurevm.Behind(disk).SKU != azurevm.Behind(disks[0]).SKU {
			return nil
		}
		each = units.Higher(each, rating.Value.Rate)
	}
	faster, _ := Faster(m, azurevm.Behind(slices.MaxFunc(disks, func(x, y *stack.Disk) int { return cmp.Compare(x.Attachment.Value.Size, y.Attachment.Value.Size) })), each)
	setting := whatif.Trial{Disks: rules.DiskNames(disks), Tier: faster.Tier, Provisioned: faster.Provisioned}
	if !rules.Reaches(setting.Apply(m).Ceiling(volume.Device).Rate, rate) {
		return nil
	}
	return azurechange.Of(m, setting)
}

// Faster returns the disk at its cheapest setting for a rate, with what it then
// delivers. If no setting is enough, that is the most it can.
func Faster(model *limits.Model, disk azurevm.Attachment, rate units.Rate) (azurevm.Attachment, units.Rate) {
	if disk.SKU.Provisioned() {
		wanted, ok := Provision(disk.SKU.Type(), disk.Size, rate)
		if most := whatif.MostProvisioned(disk.SKU, disk.Size); !ok || !plan.Meets(most, wanted.Provisioned) {
			wanted.Provisioned = most
		}
		disk.Provisioned = wanted.Provisioned
		return disk, disk.Provisioned
	}
	most := model.Rate(disk.Listed()).Value.Rate
	for _, tier := range catalog.Of(model).Tiers(string(disk.SKU)) {
		// Only Premium SSD has performance tiers, and those above P50 need a disk above 4 TiB.
		if disk.SKU.Type() != azurevm.PremiumSSD || tier.Size < disk.Size || tier.Size > azurevm.UncachableFrom && disk.Size <= azurevm.UncachableFrom {
			continue
		}
		disk.Tier, disk.Provisioned = tier.Name, units.Rate{}
		if most = model.Rate(disk.Listed()).Value.Rate; plan.Meets(most, rate) {
			break
		}
	}
	return disk, most
}

// FreeLUNs returns LUNs that are free on all the hosts, so that one script serves them all.
func FreeLUNs(count int, hosts ...*stack.Host) []int {
	var luns []int
	for lun := 0; len(luns) < count; lun++ {
		if !slices.ContainsFunc(hosts, func(host *stack.Host) bool {
			return slices.ContainsFunc(host.VM.DataDisks.Value, func(disk stack.Attachment) bool { return disk.LUN == lun }) ||
				slices.ContainsFunc(host.Disks, func(disk stack.Disk) bool { return stack.Is(disk.LUN, lun) })
		}) {
			luns = append(luns, lun)
		}
	}
	return luns
}

// setFor keeps the type of the old disks, and takes Premium SSD v2 only for a log that cannot be accelerated.
func (s *SetFinder) setFor(a *rules.Audit, order rules.Order) (Set, plan.Part, error) {
	size, vm, role := catalog.Of(a.Model).Size.Value, a.Host.VM, order.Directory.Role
	part := plan.Part{Role: role, Size: max(order.Size, units.GiB), Stripe: order.Stripe, Fast: azurerules.WantsAccelerator(role),
		Groups: []plan.Group{{Volumes: []plan.Volume{{Directory: order.Directory}}}}}
	old, widest := azurevm.Attachment{SKU: azurevm.PremiumSSD}, order.Width
	if disks := a.Host.DisksOf(order.From); order.Whole && len(disks) > 0 {
		old, widest = azurevm.Behind(disks[0]), max(widest, len(disks))
		part.Fast = part.Fast || old.WriteAccelerator.Value && role.Use() == stack.Log
		if own := a.Model.DisksOnly().Ceiling(order.From.Device); own.Exists() && own.Basis != limits.AtMost {
			part.Rate = a.Model.Ceiling(order.From.Device).Rate
		}
	}
	load := a.Set.Sizing.Volumes[order.From.Mount]
	switch {
	case order.Whole && load.MayLower:
		part.Rate = units.Lower(part.Rate, units.Higher(load.Need.DiskRate(), a.Least(order.From)))
	case order.Whole && load.Held: // the old ceiling may be the VM's, which is lifted too
		part.Rate = units.Higher(part.Rate, load.Need.DiskRate())
	}
	if part.Rate = units.Higher(part.Rate, load.Lift.DiskRate()); len(load.Lift) > 0 && part.Hot() {
		widest = max(widest, usualWidth/2)
	}
	slots := cmp.Or(size.MaxDataDisks, layout.MaxDisks) - len(vm.DataDisks.Value)
	sku, room := azurevm.PremiumSSD, slots
	zoned := a.Host.AnyDiskUnder(order.From.Device, func(disk *stack.Disk) bool { return azurevm.Behind(disk).SKU.ZoneRedundant() })
	if part.Fast {
		room = min(room, size.WriteAcceleratorDisks-azurevm.AcceleratedDisks(vm))
	}
	switch {
	case old.SKU.Provisioned():
		sku, room = old.SKU.Type(), slots
	case part.Fast && room < 1 && slots > 0:
		sku, room, order.Width = azurevm.PremiumSSDv2, slots, 1
		if zoned || azurevm.Of(vm).Traits.Anywhere(azurevm.DoubleEncrypted) {
			return Set{}, part, fmt.Errorf("the log needs Write Accelerator, for which %s has no room, or Premium SSD v2, which would lack the old disks' %s: move the VM to a size with room first",
				vm.Size.Value, prose.IfElse(zoned, "zone redundancy", "double encryption"))
		}
		if why := forbids(plan.Place{Region: vm.Location, Zone: vm.Zone, Set: prose.If(azurevm.Of(vm).InSet.Value, "its own")}, sku, true); why != "" {
			return Set{}, part, fmt.Errorf("the log needs Write Accelerator, for which %s has no room, or Premium SSD v2, but %s: move the VM to such a size or zone first",
				vm.Size.Value, why)
		}
	}
	least := rules.ShareOf(azurerules.LeastRate(a, role, sku), order.Partitions)
	kept := part.Rate
	if part.Rate = least; least.Throughput > 0 && !sku.Provisioned() {
		widest = max(widest, 4) // as in Microsoft's layouts
	}
	var sets []Set
	for count := max(1, min(order.Width, room)); count <= min(room, usualWidth*2) && (count <= widest || len(sets) == 0); count++ {
		need := stripedOver(part, count)
		need.Rate = units.Higher(need.Rate, kept)
		offered := s.SetsOf(need, sku, count)
		if a.Set.Cheaper && sku == azurevm.PremiumSSD && !part.Fast && !zoned && savings.SuitsV2(vm) {
			offered = append(offered, s.SetsOf(need, azurevm.PremiumSSDv2, count)...)
		}
		// check could not see performance plus afterwards.
		sets = append(sets, slices.DeleteFunc(offered, func(set Set) bool {
			return set.Disk.PerformancePlus || set.Disk.Size == azurevm.UncachableFrom && old.Cached() && part.Size < units.Bytes(count)*set.Disk.Size
		})...)
	}
	if len(sets) == 0 {
		return Set{}, part, fmt.Errorf("the VM takes only %d data disks and has %d, which leaves no room for %s: detach unused disks, or move to a larger size with --vm, in a window before",
			slots+len(vm.DataDisks.Value), len(vm.DataDisks.Value), plan.WholeGiB(part.Size))
	}
	set := slices.MinFunc(sets, func(x, y Set) int { return compareCosts(x.Cost(), y.Cost()) })
	if old.Caching == azurevm.CacheNone && set.Disk.Cached() && s.ceilingOn(a, part, set).ThroughputLimit == catalog.VMCachedThroughput &&
		!rules.Reaches(s.ceilingOn(a, part, set).Rate, units.Rate{Throughput: kept.Throughput}) {
		set.Disk.Caching = azurevm.CacheNone // the VM's cached limit would slow the volume
	}
	if sector := azurerules.Platform.Disks.WantedSector(role, &stack.Disk{Attachment: change.Will(set.Disk.Listed())}); set.Disk.SKU.Provisioned() {
		set.Disk.SectorSize = cmp.Or(sector, old.SectorSize, set.Disk.SectorSize)
	} else if zoned {
		set = s.ZoneRedundant(set)
	}
	return set, part, nil
}

func (s *SetFinder) modelOn(a *rules.Audit, part plan.Part, set Set) (*limits.Model, *stack.Device) {
	model, device := s.alone(catalog.Of(a.Model).Size.Value, part, set)
	model.Host.VM.NVMe = model.Host.VM.NVMe || a.Host.VM.NVMe
	return model.For(model.Host), device
}

func (s *SetFinder) ceilingOn(a *rules.Audit, part plan.Part, set Set) limits.Ceiling {
	model, device := s.modelOn(a, part, set)
	return model.Ceiling(device)
}

// effect gives the new volume's price, and its ceiling beside the old one.
func (s *SetFinder) effect(a *rules.Audit, order rules.Order, part plan.Part, set Set) string {
	model, device := s.modelOn(a, part, set)
	from := order.From
	before, after := a.Model.Ceiling(from.Device), model.Ceiling(device)
	price := prose.IfElse(s.PriceOf(set).Known, s.PriceOf(set).Value.String()+" a month", "price unknown")
	text := fmt.Sprintf("New for %s: %d × %s of %s%s, %s, for %s%s.", order.Directory.RealPath, set.Count, cmp.Or(set.Tier, set.Disk.SKU.Title()), set.Disk.Size,
		prose.If(set.Disk.SKU.ZoneRedundant(), ", zone-redundant as the old ones"), price, prose.If(after.Basis == limits.AtMost, "at most "), after)
	if !before.Exists() || before.OnlyBound() { // no figure to compare with
		return text
	}
	var drops []limits.Drop
	if !rules.Reaches(after.Rate, before.Rate) {
		drops = append(drops, limits.DropOf(order.Directory.RealPath, false, before, after))
	}
	if hit := a.Model.CacheHitCeiling(from.Device); !set.Disk.Cached() && !rules.Reaches(after.Rate, hit.Rate) {
		drops = append(drops, limits.DropOf(order.Directory.RealPath, true, hit, after))
	}
	return strings.TrimSpace(text + " " + limits.Losses(drops))
}
