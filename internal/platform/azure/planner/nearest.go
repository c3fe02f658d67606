package planner

import (
	"fmt"
	"math"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/plan"
)

// adjustable is a need that can be turned down, in whole units of its flag.
type adjustable struct {
	flag, unit string
	get        func(plan.Needs) float64
	set        func(*plan.Needs, float64)
}

func adjustableOf[T ~int | ~int64 | ~float64](flag, unit string, one T, field func(*plan.Needs) *T) adjustable {
	return adjustable{flag, unit,
		func(n plan.Needs) float64 { return float64(*field(&n)) / float64(one) },
		func(n *plan.Needs, value float64) { *field(n) = T(value * float64(one)) }}
}

// adjustables are in the order in which needs are kept: speed gives way first.
var adjustables = []adjustable{
	adjustableOf("--memory", "GiB", units.GiB, func(n *plan.Needs) *units.Bytes { return &n.Memory }),
	adjustableOf("--vcpus", "", 1, func(n *plan.Needs) *int { return &n.VCPUs }),
	adjustableOf("--data", "GiB", units.GiB, func(n *plan.Needs) *units.Bytes { return &n.Data }),
	adjustableOf("--log", "GiB", units.GiB, func(n *plan.Needs) *units.Bytes { return &n.Log }),
	adjustableOf("--temp", "GiB", units.GiB, func(n *plan.Needs) *units.Bytes { return &n.Temp }),
	adjustableOf("--backup", "GiB", units.GiB, func(n *plan.Needs) *units.Bytes { return &n.Backup }),
	adjustableOf("--log-iops", "", 1, func(n *plan.Needs) *units.IOPS { return &n.LogRate.IOPS }),
	adjustableOf("--log-mibps", "", units.MiBps, func(n *plan.Needs) *units.Throughput { return &n.LogRate.Throughput }),
	adjustableOf("--iops", "", 1, func(n *plan.Needs) *units.IOPS { return &n.DataRate.IOPS }),
	adjustableOf("--mibps", "", units.MiBps, func(n *plan.Needs) *units.Throughput { return &n.DataRate.Throughput }),
	adjustableOf("--load-mibps", "", units.MiBps, func(n *plan.Needs) *units.Throughput { return &n.Stream.Load }),
	adjustableOf("--dump-mibps", "", units.MiBps, func(n *plan.Needs) *units.Throughput { return &n.Stream.Dump }),
}

// lowered returns the needs turned down as little as possible, with the flags that say so.
func (s *search) lowered(wanted plan.Needs) (n plan.Needs, flags []string, ok bool) {
	works := func(n plan.Needs) bool { _, found := s.cheapest(n); return found }
	n = wanted
	for _, d := range adjustables {
		d.set(&n, min(d.get(n), 1))
	}
	if !works(n) {
		return n, nil, false
	}
	for _, d := range adjustables {
		low, high := d.get(n), d.get(wanted)
		if d.set(&n, high); low == high || works(n) {
			continue
		}
		for high-low > 1 {
			middle := math.Ceil((low + high - 1) / 2)
			if d.set(&n, middle); works(n) {
				low = middle
			} else {
				high = middle
			}
		}
		d.set(&n, low)
		flag := fmt.Sprintf("%s %.0f%s", d.flag, low, d.unit)
		if n.BackupWindow > 0 && d.flag == "--dump-mibps" && plan.TimeFor(n.Data, n.Stream.Dump) > n.BackupWindow {
			flag = fmt.Sprintf("--backup-window %.0fm", math.Ceil(plan.TimeFor(n.Data, n.Stream.Dump).Minutes()))
		}
		flags = append(flags, flag)
	}
	return n, flags, true
}

// refuse finds out why nothing meets the needs, and what would work instead.
func (s *search) refuse(n plan.Needs) *plan.Refusal {
	refusal := &plan.Refusal{}
	var closest *pricedSize
	offer := func(other plan.Needs, how func(choice) string) {
		if found, ok := s.cheapest(other); ok {
			refusal.Nearest = append(refusal.Nearest, how(found)+": "+s.costText(found))
			if closest == nil {
				closest = &found.size
			}
		}
	}
	if lower, flags, ok := s.lowered(n); ok {
		offer(lower, func(c choice) string { return strings.Join(flags, " ") + " on " + c.size.Name })
	}
	if free := n; n.VM != "" {
		fixed := s.candidates(n)[0]
		free.VM, free.Memory, free.VCPUs = "", max(n.Memory, fixed.Memory), max(n.VCPUs, fixed.VCPUs)
		offer(free, func(c choice) string { return "--vm " + c.size.Name + ", with no less CPU or memory" })
		closest = &fixed
	}
	if anyType := n; len(n.Types) > 0 {
		anyType.Types = nil
		offer(anyType, func(c choice) string { return "--disk-types " + typeWords(c.sets) + " on " + c.size.Name })
	}
	types, leftOut := allowedTypes(n)
	if zonal := n; len(leftOut) > 0 && hasZones(n.Places[0].Region) {
		zonal.Places = []plan.Place{{Region: n.Places[0].Region, Zone: "1"}}
		offer(zonal, func(c choice) string { return "--zone 1 on " + c.size.Name })
	}
	if closest == nil && len(s.sizes) > 0 {
		closest = &s.sizes[len(s.sizes)-1]
	}
	switch {
	case len(types) == 0:
		refusal.Limit = strings.TrimSuffix(strings.Join(leftOut, " "), ".")
	case closest == nil:
		refusal.Limit = "the catalog prices no size that SAP supports for " + n.Database.Title() + " in " + s.figures.Currency()
	default:
		_, why := s.equip(*closest, n)
		if refusal.Limit = why(); n.VM == "" {
			refusal.Limit = "no size does better than this: " + refusal.Limit
		}
	}
	return refusal
}
