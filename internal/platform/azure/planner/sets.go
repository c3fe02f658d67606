package planner

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurerules"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
	"sapwood/internal/platform/azure/whatif"
)

// Set is a number of equal disks under one volume group.
type Set struct {
	Disk  azurevm.Attachment
	Count int
	// Tier is empty for Premium SSD v2 and Ultra.
	Tier string
	// Rate and Price are one disk's.
	Rate  units.Rate
	Price float64
}

func (s Set) String() string {
	text := fmt.Sprintf("%d × %s", s.Count, s.Tier)
	if s.Disk.SKU.Provisioned() {
		text = fmt.Sprintf("%d × %s of %s GiB, %s, %.0f MB/s", s.Count, s.Disk.SKU.Title(),
			units.Grouped(s.Disk.Size.In(units.GiB)), s.Rate.IOPS, s.Rate.Throughput.In(units.MBps))
	}
	if s.Disk.SKU.ZoneRedundant() {
		text += ", zone-redundant"
	}
	if s.Disk.PerformancePlus {
		text += " with performance plus"
	}
	if s.Disk.WriteAccelerator.Value {
		text += ", Write Accelerator"
	}
	return text
}

// Cost is that of all the set's disks.
func (s Set) Cost() float64 { return s.Price * float64(s.Count) }

const (
	// usualWidth is the most disks of a stripe, unless so few cannot meet the need.
	usualWidth = 8
	// leastTier is the slowest that any volume may lie on.
	leastTier = "P10"
)

// SetFinder offers sets of disks from a catalog.
type SetFinder struct {
	figures *catalog.Catalog
	rules   rules.Set
	model   *limits.Model
	least   catalog.Tier
	// verdicts spares asking the rules twice about one kind of volume.
	verdicts map[volumeShape]*rules.Finding
}

// volumeShape is all that the rules look at, of a set that meets its need on a size.
type volumeShape struct {
	size    string
	role    stack.Role
	kind    diskKind
	striped bool
}

// diskKind is all of a disk that decides which of a VM's limits it meets.
type diskKind struct {
	sku         azurevm.SKU
	caching     azurevm.Caching
	accelerated bool
}

func kindOf(disk azurevm.Attachment) diskKind {
	return diskKind{disk.SKU, disk.Caching, disk.WriteAccelerator.Value}
}

// NewSetFinder opens a catalog.
func NewSetFinder(figures *catalog.Catalog, set rules.Set) *SetFinder {
	least, _ := figures.TierNamed(leastTier)
	return &SetFinder{figures, set, limits.New(layout.Host(""), figures), least, map[volumeShape]*rules.Finding{}}
}

// Sets lists the sets that meet a part's needs behind a VM that limits nothing,
// and that the rules accept: for each width and kind of disk, the cheapest.
func (s *SetFinder) Sets(part plan.Part, types []azurevm.SKU) []Set {
	widest := 1
	if part.Hot() {
		widest = usualWidth
	}
	var sets []Set
	for count := 1; count <= layout.MaxDisks && (count <= widest || len(sets) == 0); count++ {
		for _, sku := range types {
			sets = append(sets, s.SetsOf(stripedOver(part, count), sku, count)...)
		}
	}
	return sets
}

// ZoneRedundant is a set of Premium SSD with that redundancy. Its price is zero unless the user's list has one.
func (s *SetFinder) ZoneRedundant(set Set) Set {
	set.Disk.SKU = azurevm.ZoneRedundantPremium
	set, _ = s.Set(set.Disk, set.Count)
	return set
}

// SetsOf is Sets for one disk type and width.
func (s *SetFinder) SetsOf(part plan.Part, sku azurevm.SKU, count int) []Set {
	part = onType(part, sku)
	size := plan.WholeGiB((part.Size + units.Bytes(count) - 1) / units.Bytes(count))
	each := Share(units.Higher(part.Rate, s.least.Rate), count)
	var sets []Set
	for _, disk := range s.disks(part, sku, size, each) {
		set, ok := s.Set(disk, count)
		taken := slices.IndexFunc(sets, func(other Set) bool { return kindOf(other.Disk) == kindOf(disk) })
		switch {
		case disk.PerformancePlus && !plan.Meets(s.plainRate(disk), Share(part.Visible, count)):
		case !ok || !plan.Meets(set.Rate, each) || s.objection(catalog.VMSize{}, part, set) != nil:
		case taken < 0:
			sets = append(sets, set)
		case set.Price < sets[taken].Price:
			sets[taken] = set
		}
	}
	return sets
}

func (s *SetFinder) plainRate(disk azurevm.Attachment) units.Rate {
	disk.PerformancePlus = false
	return s.model.Rate(disk.Listed()).Value.Rate
}

// Share is what each of a stripe's disks must deliver of a rate.
func Share(rate units.Rate, count int) units.Rate {
	return units.Rate{IOPS: rate.IOPS / units.IOPS(count), Throughput: rate.Throughput / units.Throughput(count)}
}

// Set rates and prices disks. It reports false if the catalog has no price.
func (s *SetFinder) Set(disk azurevm.Attachment, count int) (Set, bool) {
	rating := s.model.Rate(disk.Listed()).Value
	price, ok := whatif.DiskPrice(s.model, disk)
	return Set{Disk: disk, Count: count, Tier: rating.Tier, Rate: rating.Rate, Price: price.Amount}, ok
}

// disks lists the disks of a type that hold a size, the plainer first. A higher
// performance tier is not among them: it costs what the larger disk does.
func (s *SetFinder) disks(part plan.Part, sku azurevm.SKU, size units.Bytes, rate units.Rate) []azurevm.Attachment {
	if sku.Provisioned() {
		disk, ok := Provision(sku, size, rate)
		if !ok {
			return nil
		}
		if sku == azurevm.PremiumSSDv2 {
			disk.SectorSize = cmp.Or(azurerules.SectorOnV2(part.Role), disk.SectorSize)
		}
		disk.SectorSize = cmp.Or(part.Sector, disk.SectorSize)
		return []azurevm.Attachment{disk}
	}
	var disks []azurevm.Attachment
	for _, tier := range s.figures.Tiers(string(sku)) {
		if tier.Size < size || part.Hot() && tier.Size < s.least.Size {
			continue
		}
		disk := azurevm.Attachment{SKU: sku, Size: CachableSize(tier, size), Caching: azurevm.CacheNone, WriteAccelerator: stack.Seen(part.Fast, plan.Planned)}
		if disk.Cachable() {
			disk.Caching = azurerules.WantedCaching(part.Role)
		}
		disks = append(disks, disk)
		if disk.Caching != azurevm.CacheNone && tier.Size == azurevm.UncachableFrom {
			// The full size escapes the VM's cached limit.
			full := disk
			full.Size, full.Caching = tier.Size, azurevm.CacheNone
			disks = append(disks, full)
		}
	}
	for _, disk := range slices.Clone(disks) {
		if tier, _ := s.figures.Tier(string(sku), disk.Size); tier.PerformancePlus.Known() {
			disk.PerformancePlus = true
			disks = append(disks, disk)
		}
	}
	return disks
}

// CachableSize is all that a tier holds, but one GiB less where that keeps the
// host cache and still holds the size.
func CachableSize(tier catalog.Tier, size units.Bytes) units.Bytes {
	if tier.Size == azurevm.UncachableFrom && size < tier.Size {
		return tier.Size - units.GiB
	}
	return tier.Size
}

// Figures of Microsoft's disks-types page.
const (
	largestProvisioned = 64 * units.TiB
	leastUltraSize     = 4 * units.GiB
	leastUltraIOPS     = 100
)

// Provision returns the least Premium SSD v2 or Ultra Disk that holds a size
// and delivers a rate. It reports false if none does.
func Provision(sku azurevm.SKU, size units.Bytes, rate units.Rate) (azurevm.Attachment, bool) {
	smallest := whatif.MostProvisioned(sku, units.GiB)
	perIO := smallest.Throughput / units.Throughput(smallest.IOPS)
	if sku == azurevm.PremiumSSDv2 {
		rate = units.Higher(rate, catalog.FreeShare)
	}
	rate.Throughput = units.Throughput(math.Ceil(rate.Throughput.In(units.MBps)-1e-9)) * units.MBps
	rate.IOPS = units.IOPS(math.Ceil(max(float64(rate.IOPS), float64(rate.Throughput/perIO)) - 1e-9))
	if size > largestProvisioned || !plan.Meets(whatif.MostProvisioned(sku, largestProvisioned), rate) {
		return azurevm.Attachment{}, false
	}
	for !plan.Meets(whatif.MostProvisioned(sku, size), rate) {
		size += units.GiB
	}
	if sku == azurevm.UltraDisk {
		size, rate = max(size, leastUltraSize), units.Higher(rate, units.Rate{IOPS: leastUltraIOPS, Throughput: units.MBps})
	}
	return azurevm.Attachment{
		SKU: sku, Size: size, Provisioned: rate, SectorSize: units.Sector,
		Caching: azurevm.CacheNone, WriteAccelerator: stack.Seen(false, plan.Planned),
	}, true
}

// alone models one volume of a part on a VM of a size, or of none.
func (s *SetFinder) alone(size catalog.VMSize, part plan.Part, set Set) (*limits.Model, *stack.Device) {
	directory := part.Groups[0].Volumes[0].Directory
	host := layout.Host(size.Name, layout.Volume{
		Mount: directory.Path, Disks: slices.Repeat([]azurevm.Attachment{set.Disk}, set.Count),
		Stripe: part.Stripe, Directories: []stack.Directory{directory},
	})
	// An fstab, even an unknown one, tells the rules that this is a Linux host.
	host.VM.NVMe, host.Fstab = size.OnlyNVMe(), stack.Missing[[]stack.FstabEntry](plan.Planned)
	host.Inside, host.OS.Family = true, stack.Linux
	host.Volumes[0].SelfManaged = part.Groups[0].Labeller != nil
	return limits.New(host, s.figures), host.Volumes[0].Device
}

// Ceiling is what a set sustains on a VM of a size.
func (s *SetFinder) Ceiling(size catalog.VMSize, part plan.Part, set Set) limits.Ceiling {
	model, device := s.alone(size, part, set)
	return model.Ceiling(device)
}

// vmLimit is the one rule that does not steer the search. It knows no need, so
// obeying it would buy a larger VM for speed that comes unasked with the capacity.
const vmLimit = "vm-limit"

// objection asks the rules about a volume on the set, on a VM of a size or of
// none. What they say of the size itself is for DoubtsAbout.
func (s *SetFinder) objection(size catalog.VMSize, part plan.Part, set Set) *rules.Finding {
	key := volumeShape{size.Name, part.Role, kindOf(set.Disk), set.Count > 1}
	verdict, asked := s.verdicts[key]
	if !asked {
		model, _ := s.alone(size, part, set)
		findings := s.rules.Judge(model, vmLimit)
		if i := slices.IndexFunc(findings, func(f rules.Finding) bool { return f.Status.IsFault() && f.About.Kind != rules.AboutHost }); i >= 0 {
			verdict = &findings[i]
		}
		s.verdicts[key] = verdict
	}
	return verdict
}

// compareCosts takes sums that differ only by rounding for equal.
func compareCosts(a, b float64) int {
	if math.Abs(a-b) < 1e-6 {
		return 0
	}
	return cmp.Compare(a, b)
}

// onType raises the part's rate to the least that the rules accept on a disk type.
func onType(p plan.Part, sku azurevm.SKU) plan.Part {
	p.Rate = units.Higher(p.Rate, azurerules.HANALeastOn(p.Role, catalog.VMSize{}, sku))
	return p
}

// stripedOver adds the IOPS that the part's throughput takes on a number of disks: no request is larger than a stripe.
func stripedOver(p plan.Part, count int) plan.Part {
	if count > 1 {
		p.Rate = units.Higher(p.Rate, plan.InRequestsOf(p.Stripe, p.Rate.Throughput))
	}
	return p
}
