package limits

import (
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Drop is a ceiling that a change lowers or ends.
type Drop struct {
	Mount string
	// CacheHit tells the ceiling for reads from the host cache from the other.
	CacheHit      bool
	Before, After units.Rate
}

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
			drops = append(drops, Drop{Mount: volume.Mount, Before: was.Rate, After: now.Rate})
		}
		wasHit, nowHit := before.CacheHitCeiling(volume.Device), after.CacheHitCeiling(volume.Device)
		if nowHit.Basis == "" {
			nowHit = now // without a cache, every read goes to the disks
		}
		if nowHit.Exists() && Falls(wasHit.Rate, nowHit.Rate) {
			drops = append(drops, Drop{Mount: volume.Mount, CacheHit: true, Before: wasHit.Rate, After: nowHit.Rate})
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

// Downside says in one sentence which ceilings fall.
func Downside(drops []Drop) string {
	if len(drops) == 0 {
		return "This lowers no known ceiling."
	}
	parts := lists.Map(drops, Drop.String)
	return "This lowers " + strings.Join(parts, "; ") + "."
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
