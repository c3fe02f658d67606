package savings

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurechange"
	"sapwood/internal/platform/azure/azurerules"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/whatif"
)

// batch is disks that become Premium SSD v2 together.
type batch struct {
	disks  []*stack.Disk
	wanted []azurevm.Attachment
	saved  float64
	// barred says what is in the way of these disks in particular.
	barred []string
	unseen []string
	// planned is true of disks that a runbook has yet to create.
	planned bool
}

// conversions makes one saving of all the disks that have the same in their way. passes is the VM's limit, or zero.
func conversions(a *rules.Audit, findings []rules.Finding, unused map[rules.Subject]bool, passes units.Rate) []rules.Saving {
	var batches []batch
	today, a := a.Model, withTypesMended(a, findings)
	for _, disks := range sets(a) {
		set, ok := convert(a, disks, passes)
		if !ok || unused[rules.LUNSubject(disks[0].LUN.Value)] || disks[0].Claim.Value.Idle && disks[0].Claim.OriginKind() == stack.OriginPlanned {
			continue
		}
		answer(a, findings, set)
		i := slices.IndexFunc(batches, func(other batch) bool { return slices.Equal(other.barred, set.barred) && other.planned == set.planned })
		if i < 0 {
			i, batches = len(batches), append(batches, batch{barred: set.barred, planned: set.planned})
		}
		b := &batches[i]
		b.unseen = lists.AppendNew(b.unseen, set.unseen...)
		b.disks, b.wanted, b.saved = append(b.disks, set.disks...), append(b.wanted, set.wanted...), b.saved+set.saved
	}
	return lists.Map(batches, func(b batch) rules.Saving { return b.saving(a, today) })
}

// withTypesMended is the host once a runbook has replaced its Standard disks. Azure converts those to
// Premium SSD v2 directly, so a saving on what they would become takes the place of that change.
func withTypesMended(a *rules.Audit, findings []rules.Finding) *rules.Audit {
	if a.Set.Mends == nil {
		return a
	}
	mended := change.Copy(a.Host)
	for _, finding := range findings {
		if c := finding.Change; c != nil && c.Target.Kind == change.OfDiskType && finding.Status.IsFault() && a.Set.Mends(finding.Rule.ID) {
			if work, err := c.Plan(); err == nil {
				work.Apply(mended)
			}
		}
	}
	if slices.EqualFunc(a.Host.Disks, mended.Disks, func(was, is stack.Disk) bool { return was.Attachment == is.Attachment }) {
		return a
	}
	return a.Set.Audit(a.Model.For(mended))
}

// sets parts the data disks so that no volume lies on two sets: a stripe is converted whole, or not at all.
func sets(a *rules.Audit) (all [][]*stack.Disk) {
	taken := map[*stack.Disk]bool{}
	for i := range a.Host.Disks {
		first := &a.Host.Disks[i]
		if first.Kind != stack.DataDisk || taken[first] {
			continue
		}
		set := []*stack.Disk{first}
		for next := 0; next < len(set); next++ {
			taken[set[next]] = true
			for _, volume := range a.Carried[set[next].Name] {
				set = lists.AppendNew(set, a.Host.DisksOf(volume)...)
			}
		}
		all = append(all, set)
	}
	return all
}

// convert reports false for disks that cannot all be converted, or would be no cheaper.
func convert(a *rules.Audit, disks []*stack.Disk, passes units.Rate) (batch, bool) {
	b := batch{disks: disks, planned: disks[0].LUN.OriginKind() == stack.OriginPlanned}
	for _, disk := range disks {
		now := azurevm.Behind(disk)
		was, priced := whatif.DiskPrice(a.Model, now)
		// A shared disk is on several hosts' bills, and all of them would have to let go of it.
		if disk.Kind != stack.DataDisk || now.SKU != azurevm.PremiumSSD || now.Shared || now.Size == 0 || !priced ||
			azurevm.Of(a.Host.VM).Traits.Of(now.Name).Has(azurevm.FromGallery) {
			return b, false
		}
		v2 := now
		v2.SKU, v2.Tier, v2.PerformancePlus, v2.SectorSize = azurevm.PremiumSSDv2, "", false, units.Sector
		v2.Caching, v2.WriteAccelerator.Value, v2.Provisioned = azurevm.CacheNone, false, rateFor(a, disk, len(disks), passes)
		is, priced := whatif.DiskPrice(a.Model, v2)
		if !priced {
			return b, false
		}
		barred, unseen := azurevm.V2Obstacles(a.Host, disk)
		if now.WriteAccelerator.Value {
			barred = append(barred, "Write Accelerator is lost, since Premium SSD v2 has none: measure the log's write time on it first.")
		}
		b.barred, b.unseen = lists.AppendNew(b.barred, barred...), lists.AppendNew(b.unseen, unseen...)
		b.wanted, b.saved = append(b.wanted, v2), b.saved+was.Amount-is.Amount
	}
	return b, b.saved >= worthNaming
}

// rateFor keeps a disk's sustained rate, as far as the VM can pass it, and meets Microsoft's advice for its roles.
func rateFor(a *rules.Audit, disk *stack.Disk, members int, passes units.Rate) units.Rate {
	share := func(rate units.Rate, disks int) units.Rate {
		return units.Rate{IOPS: rate.IOPS / units.IOPS(disks), Throughput: rate.Throughput / units.Throughput(disks)}
	}
	rate := a.Model.Rate(disk.Attachment.Value).Value.Rate
	width := narrowest(a, disk)
	if most := share(passes, width); passes.Known() {
		rate = units.Rate{IOPS: min(rate.IOPS, most.IOPS), Throughput: min(rate.Throughput, most.Throughput)}
	}
	_, need, mayLower := a.LoadOn(disk)
	if mayLower {
		rate = units.Lower(rate, Floor(a, disk))
	}
	// What bursts and the cache gave must now be provisioned.
	rate = units.Higher(rate, need)
	if a.Host.Inferred {
		width = members
	}
	for _, role := range a.RolesOn(disk) {
		rate = units.Higher(rate, share(azurerules.HANARecommended(role, catalog.Of(a.Model).Size.Value), width))
	}
	const noise = 1e-6
	rate = units.Higher(rate, catalog.FreeShare)
	mbps, most := math.Ceil(rate.Throughput.In(units.MBps)-noise), whatif.MostProvisioned(azurevm.PremiumSSDv2, disk.Attachment.Value.Size)
	// Each MB/s takes four IOPS.
	iops := units.IOPS(max(math.Ceil(float64(rate.IOPS)-noise), 4*mbps))
	return units.Rate{IOPS: min(iops, most.IOPS), Throughput: min(units.Throughput(mbps)*units.MBps, most.Throughput)}
}

// Floor is the least rate that the vendors ask of a disk, whatever its load.
func Floor(a *rules.Audit, disk *stack.Disk) (floor units.Rate) {
	for _, volume := range a.Carried[disk.Name] {
		floor = units.Higher(floor, a.Least(volume))
	}
	for _, role := range a.RolesOn(disk) {
		floor = units.Higher(floor, azurerules.HANARecommended(role, catalog.Of(a.Model).Size.Value))
	}
	width := narrowest(a, disk)
	return units.Rate{IOPS: floor.IOPS / units.IOPS(width), Throughput: floor.Throughput / units.Throughput(width)}
}

// narrowest is the fewest disks that are known to share a load with this one.
func narrowest(a *rules.Audit, disk *stack.Disk) int {
	width := 0
	for _, volume := range a.Carried[disk.Name] {
		stripes := volume.Device.Stripes()
		if a.Host.Inferred || !stripes.Known || len(stripes.Value) == 0 {
			return 1
		}
		width = min(cmp.Or(width, math.MaxInt), stripes.Value[0].Width)
	}
	return max(width, 1)
}

// answer credits vm-limit with what is saved on the disks that it is about.
func answer(a *rules.Audit, findings []rules.Finding, set batch) {
	for i := range findings {
		finding := &findings[i]
		if finding.Rule.ID == "vm-limit" && (finding.Status == rules.Warn || finding.Status == rules.Info) &&
			slices.ContainsFunc(a.Carried[set.disks[0].Name], func(volume *stack.Volume) bool { return slices.Contains(finding.Mounts, volume.Mount) }) {
			finding.Wasted = units.Money{Amount: finding.Wasted.Amount + set.saved, Currency: catalog.Of(a.Model).Currency()}
		}
	}
}

func (b batch) saving(a *rules.Audit, today *limits.Model) rules.Saving {
	made := azurechange.ToPremiumV2(today, lists.Map(b.disks, func(disk *stack.Disk) *stack.Disk { return today.Host.Disk(disk.Name) }), b.wanted)
	saving := rules.Saving{
		Kind: rules.SavesOnDiskType, Text: made.Text, Outage: made.Outage, Changes: []*change.Change{made}, Unseen: b.unseen,
		PerMonth: units.Money{Amount: b.saved, Currency: catalog.Of(a.Model).Currency()},
	}
	if b.planned {
		saving.Text = "Create the new disks as Premium SSD v2."
	}
	for _, text := range slices.Concat(placeObstacles(a.Host.VM), b.barred) {
		saving.Blockers = append(saving.Blockers, rules.Blocker{Text: text})
	}
	// Microsoft's page on HANA allows both sizes, so a runbook may go on.
	if !b.planned && slices.ContainsFunc(b.disks, func(disk *stack.Disk) bool {
		return slices.ContainsFunc(a.RolesOn(disk), func(role stack.Role) bool { return azurerules.SectorOnV2(role) > units.Sector })
	}) {
		saving.Blockers = append(saving.Blockers, rules.Blocker{Accepted: true, Text: "A conversion keeps the sector size of 512 bytes. " +
			"Microsoft allows that, and measured no significant difference, but its checking tools expect 4,096."})
	}
	after := *a.Host
	after.Disks = slices.Clone(after.Disks)
	for i, disk := range b.disks {
		after.Disk(disk.Name).Attachment.Value = b.wanted[i].Listed()
	}
	drops := limits.Lowered(a.Model, a.Model.For(&after))
	saving.Blockers = append(saving.Blockers, ceilingBlockers(lists.Filter(drops, func(drop limits.Drop) bool {
		// A ceiling that the load leaves unused may fall.
		return !drop.CacheHit && !a.Set.Sizing.Volumes[drop.Mount].MayLower
	}))...)
	if cached := lists.Filter(lists.Map(b.disks, azurevm.Behind), azurevm.Attachment.Cached); len(cached) > 0 {
		lost := rules.Blocker{Accepted: true, Text: "The host cache is lost on " + azurechange.LUNs(cached) + ": reads that hit it today will go to the disks."}
		if i := slices.IndexFunc(drops, func(drop limits.Drop) bool { return drop.CacheHit && a.Host.Volume(drop.Mount).Holds(stack.Data) }); i >= 0 {
			lost.Loss = limits.Downside(drops[i : i+1])
		}
		if b.planned {
			lost.Text, lost.Loss = "They then have no host cache: every read goes to the disks.", ""
		}
		saving.Blockers = append(saving.Blockers, lost)
	}
	return saving
}

// allZones is how many zones a region with zones has.
const allZones = 3

func placeObstacles(vm *stack.VM) []string {
	region, _ := catalog.RegionNamed(vm.Location)
	text, inSet, inSets := "", azurevm.Of(vm).InSet, "where @ does not offer Premium SSD v2"
	if region.V2InSets() {
		inSets = "where Premium SSD v2 needs the subscription's feature " + catalog.V2SetFeature
	}
	switch offer := region.PremiumV2; {
	case vm.Location == "":
		text = "No input shows the VM's region and zone, and not all have Premium SSD v2."
	case offer == catalog.Offer{}:
		text = "Microsoft does not list Premium SSD v2 for the region @."
	case vm.Zone == "" && !offer.OutsideZones:
		text = "The VM has no zone, and in @ Premium SSD v2 needs one."
	case vm.Zone == "" && !inSet.Known:
		text = `The VM has no zone, and no input shows whether it is in an availability set, ` + inSets + `: add the output of "az vm show".`
	case inSet.Value:
		text = "The VM is in an availability set, " + inSets + "."
	case vm.Zone != "" && offer.Zones < allZones:
		text = "Not every zone of @ has Premium SSD v2: confirm this one with az vm list-skus."
	default:
		return nil
	}
	return []string{strings.Replace(text, "@", vm.Location, 1)}
}

// SuitsV2 reports whether nothing about a VM is in the way of new Premium SSD v2.
func SuitsV2(vm *stack.VM) bool {
	return len(placeObstacles(vm)) == 0 && !azurevm.Of(vm).Traits.Anywhere(azurevm.Replicated|azurevm.GuestEncrypted|azurevm.DoubleEncrypted)
}
