package plan

import (
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/database/hana"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurerules"
	"sapwood/internal/platform/azure/catalog"
)

// hanaKPIs is the rate that meets each KPI by which explain judges SAP's tests of a volume.
func hanaKPIs(role stack.Role) (rate units.Rate) {
	for _, target := range hana.Targets() {
		if role == stack.RoleOf(stack.HANA, target.Volume) {
			// A stripe splits the larger requests.
			rate = Higher(rate, InRequestsOf(min(target.BlockSize, rules.BestStripe(role)), target.Throughput))
		}
	}
	return rate
}

// partsOn raises HANA's parts to SAP's KPIs, and to Microsoft's rates for a size.
func (n Needs) partsOn(size catalog.VMSize) []Part {
	parts := n.Parts()
	if n.Database != stack.HANA {
		return parts
	}
	for i, part := range parts {
		rate := Higher(azurerules.HANARecommended(part.Role, size), hanaKPIs(part.Role))
		// Microsoft certifies sizes whose Write Accelerator stays below the KPIs. One that the user has fixed is planned, with a warning.
		if types, _ := n.allowedTypes(); n.VM != "" && part.Fast && size.WriteAcceleratorIOPS > 0 && len(types) == 1 && types[0] == stack.PremiumSSD {
			rate.IOPS = min(rate.IOPS, size.WriteAcceleratorIOPS)
		}
		parts[i].Rate, parts[i].Visible = Higher(part.Rate, rate), azurerules.HANALeastOn(part.Role, size, stack.PremiumSSD)
	}
	return parts
}

func (s *search) missedKPIs(c choice) (warnings []string) {
	for i, part := range c.parts {
		if part.Rate = hanaKPIs(part.Role); part.Rate.Known() {
			if reached, limit := Shortfall(s.Ceiling(c.size.VMSize, part, c.sets[i]), part); reached < 1 {
				warnings = append(warnings, fmt.Sprintf("SAP's storage test will miss a KPI: on %s, %s. Premium SSD v2 or a larger size meets it.", c.size.Name, limit))
			}
		}
	}
	return warnings
}

// partRateText gives HANA's rates in Microsoft's unit too.
func (p Part) partRateText() string {
	if p.Role.Database() != stack.HANA || p.Rate.Throughput == 0 {
		return RateText(p.Rate)
	}
	return fmt.Sprintf("%s (%s MB/s)", RateText(p.Rate), units.Grouped(p.Rate.Throughput.In(units.MBps)))
}
