package limits

import (
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Drop is a ceiling that a change lowers or ends.
type Drop struct {
	Mount string
	// CacheHit tells the ceiling for reads from the host cache from the other.
	CacheHit      bool
	Before, After units.Rate
	// Unsure is true if a figure is missing, so that a side is only an upper bound.
	Unsure bool
	// AtMost is true if a side is an upper bound for any reason, such as an unseen layout.
	AtMost bool
	// By is the limit that binds afterwards.
	By ID
}

// DropOf compares two ceilings.
func DropOf(mount string, cacheHit bool, before, after Ceiling) Drop {
	drop := Drop{mount, cacheHit, before.Rate, after.Rate, before.OnlyBound() || after.OnlyBound(), before.Basis == AtMost || after.Basis == AtMost, after.IOPSLimit}
	if after.Throughput < before.Throughput {
		drop.By = after.ThroughputLimit
	}
	return drop
}

// OnlyBound reports whether a limit's figure is missing, so that the true ceiling may be far lower.
func (c Ceiling) OnlyBound() bool { return len(c.MissingFigures()) > 0 }

func (d Drop) String() string {
	var sides []string
	if d.After.IOPS < d.Before.IOPS {
		sides = append(sides, units.Grouped(float64(d.Before.IOPS))+" to "+d.After.IOPS.String())
	}
	if d.After.Throughput < d.Before.Throughput {
		sides = append(sides, strings.TrimSuffix(d.Before.Throughput.String(), " MiB/s")+" to "+d.After.Throughput.String())
	}
	what := d.Mount
	if d.CacheHit {
		what = "cached reads on " + d.Mount
	}
	if d.AtMost {
		what = "the upper bound of " + what
	}
	return what + " from " + strings.Join(sides, " and from ")
}

// Lowered lists the database volumes' ceilings that are lower in after, whose
// host must share its devices with before's.
func Lowered(before, after *Model) []Drop {
	var drops []Drop
	for _, volume := range before.Host.DatabaseVolumes() {
		if !differs(before, after, volume) {
			continue
		}
		was, now := before.Ceiling(volume.Device), after.Ceiling(volume.Device)
		if now.Exists() && Falls(was.Rate, now.Rate) {
			drops = append(drops, DropOf(volume.Mount, false, was, now))
		}
		wasHit, nowHit := before.CacheHitCeiling(volume.Device), after.CacheHitCeiling(volume.Device)
		if nowHit.Basis == "" {
			nowHit = now // without a cache, every read goes to the disks
		}
		if nowHit.Exists() && Falls(wasHit.Rate, nowHit.Rate) {
			drops = append(drops, DropOf(volume.Mount, true, wasHit, nowHit))
		}
	}
	return drops
}

// differs spares modelling a volume that a change does not touch.
func differs(before, after *Model, volume *stack.Volume) bool {
	return before.Size.Value.Name != after.Size.Value.Name || !slices.EqualFunc(before.Host.DisksOf(volume), after.Host.DisksOf(volume),
		func(a, b *stack.Disk) bool { return a.Attachment == b.Attachment })
}

// Falls reports whether either side is lower afterwards.
func Falls(before, after units.Rate) bool {
	return after.IOPS < before.IOPS || after.Throughput < before.Throughput
}

// Downside says in one sentence which ceilings fall. It is empty if none does.
func Downside(drops []Drop) string {
	if len(drops) == 0 {
		return ""
	}
	parts := lists.Map(drops, Drop.String)
	return "This lowers " + strings.Join(parts, "; ") + "."
}

// Losses is Downside for a note: it is empty unless a known ceiling falls, and names the limit behind a sustained one.
func Losses(drops []Drop) string {
	var parts []string
	for _, drop := range lists.Filter(drops, func(drop Drop) bool { return !drop.Unsure }) {
		if parts = append(parts, drop.String()); !drop.CacheHit && drop.By != "" {
			parts[len(parts)-1] += ", where " + drop.By.Title() + " then binds"
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "This lowers " + strings.Join(parts, "; ") + "."
}

// LoweredByResize is Lowered for another size of machine, whose limit may hold the volumes back only together.
func LoweredByResize(before, after *Model) []Drop {
	drops := Lowered(before, after)
	if slices.ContainsFunc(drops, func(drop Drop) bool { return !drop.CacheHit }) {
		return drops
	}
	allBusy := func(m *Model) units.Rate { return m.Total(Devices(m.Host.DatabaseVolumes())) }
	if was, is := allBusy(before), allBusy(after); is.Known() && Falls(was, is) {
		drops = append(drops, Drop{Mount: AllVolumes, Before: was, After: is})
	}
	return drops
}

// AllVolumes stands for a Drop's mount, where they are all busy at once.
const AllVolumes = "all volumes together"

// SizePriceText is PriceText for another size, which a machine that is off does not pay for.
func SizePriceText(vm *stack.VM, perMonth stack.Fact[units.Money]) string {
	return PriceText(perMonth) + prose.If(vm.Deallocated && perMonth.Known, " once it runs")
}

// PriceText puts an added monthly cost in words.
func PriceText(perMonth stack.Fact[units.Money]) string {
	switch price := perMonth.Value; {
	case !perMonth.Known:
		return "price unknown"
	case price.Amount >= 0.5:
		return price.String() + " more a month"
	case price.Amount <= -0.5:
		price.Amount = -price.Amount
		return price.String() + " less a month"
	default:
		return "no added cost"
	}
}
