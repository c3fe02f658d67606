package planner

import (
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurerules"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// partsOn raises HANA's parts to SAP's KPIs, and to Microsoft's rates for a size.
func partsOn(n plan.Needs, size catalog.VMSize) []plan.Part {
	parts := n.Parts()
	if n.Database != catalog.HANA {
		return parts
	}
	for i, part := range parts {
		rate := units.Higher(azurerules.HANARecommended(part.Role, size), part.KPIs)
		// Microsoft certifies sizes whose Write Accelerator stays below the KPIs. One that the user has fixed is planned, with a warning.
		if types, _ := allowedTypes(n); n.VM != "" && part.Fast && size.WriteAcceleratorIOPS > 0 && len(types) == 1 && types[0] == azurevm.PremiumSSD {
			rate.IOPS = min(rate.IOPS, size.WriteAcceleratorIOPS)
		}
		parts[i].Rate, parts[i].Visible = units.Higher(part.Rate, rate), azurerules.HANALeastOn(part.Role, size, azurevm.PremiumSSD)
	}
	return parts
}

func (s *search) missedKPIs(c choice) (warnings []string) {
	for i, part := range c.parts {
		if part.Rate = part.KPIs; part.Rate.Known() {
			if reached, limit := Shortfall(s.Ceiling(c.size.VMSize, part, c.sets[i]), part); reached < 1 {
				warnings = append(warnings, fmt.Sprintf("SAP's storage test will miss a KPI: on %s, %s. Premium SSD v2 or a larger size meets it.", c.size.Name, limit))
			}
		}
	}
	return warnings
}

// partRateText gives HANA's rates in Microsoft's unit too.
func partRateText(p plan.Part) string {
	if p.Role.Database() != catalog.HANA || p.Rate.Throughput == 0 {
		return plan.RateText(p.Rate)
	}
	return fmt.Sprintf("%s (%s MB/s)", plan.RateText(p.Rate), units.Grouped(p.Rate.Throughput.In(units.MBps)))
}
