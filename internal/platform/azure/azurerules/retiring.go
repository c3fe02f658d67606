package azurerules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/whatif"
)

var vmRetiring = rules.Rule{
	ID:      "vm-retiring",
	Title:   "Microsoft is not retiring the VM's size",
	Problem: "Microsoft is retiring this VM size",
	Task:    "Choose a new VM size before this one is retired",
	Why:     "On the day of a size's retirement, Azure deallocates the VMs that still have it. Before that, it may refuse more quota for it.",
	Verdicts: "It informs once a retirement is announced, and warns from a year before the day. " +
		"Dsv3 and Esv3 pass in Azure Government and in China, where they stay. " +
		"The new size is the owner's decision: a runbook takes one only with --vm, or with --cheaper if it is a saving.",
	Sources: []rules.Source{microsoft("retirements of VM sizes", "virtual-machines/sizes/lifecycle/retirements-and-capacity-restrictions")},
	Check: func(a *rules.Audit) {
		size := catalog.Of(a.Model).Size.Value
		finding := rules.Finding{Status: retirementStatus(size, a.Host.VM.Location, a.Set.Now), Got: size.Name, Want: "a size that stays", Seen: "the catalog of " + catalog.Date}
		if finding.Status == rules.Pass {
			if a.Model.Size.Known && a.RunsAny() {
				a.OnHost(nil, finding)
			}
			return
		}
		finding.Got += ", which is retiring"
		if !size.RetiresOn.IsZero() {
			finding.Got = size.Name + ", with retirement on " + size.RetiresOn.Format(time.DateOnly)
			finding.Problem = "Microsoft retires " + size.Name + " on " + size.RetiresOn.Format(time.DateOnly)
		}
		offerChoices(a, &finding)
		a.OnHost(nil, finding)
	},
}

func retirementStatus(size catalog.VMSize, region string, now time.Time) rules.Status {
	sovereign := slices.ContainsFunc([]string{"usgov", "usdod", "china"}, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(region), prefix) })
	switch {
	case !size.Retiring, sovereign && (size.Family == "Dsv3" || size.Family == "Esv3"):
		return rules.Pass
	case !size.RetiresOn.IsZero() && !now.AddDate(1, 0, 0).Before(size.RetiresOn):
		return rules.Warn
	}
	return rules.Info
}

// offerChoices has no Change, so that no runbook buys a size unasked.
func offerChoices(a *rules.Audit, finding *rules.Finding) {
	choices := lists.Map(whatif.Replacements(a.Model), func(next whatif.Trial) string { return describeChoice(a.Model, next) })
	if len(choices) == 0 {
		finding.Advice = rules.Advice("No size in the catalog can take over this VM as it is: see Microsoft's guide for the series.")
	} else {
		finding.Advice = rules.Advice("Decide on a size. For the steps, add it with --vm to sapwood runbook. " + strings.Join(choices, " Or "))
	}
	finding.Advice.Downtime = "The database and the VM must stop."
}

func describeChoice(m *limits.Model, next whatif.Trial) string {
	figures := catalog.Of(m)
	now := figures.Size.Value
	size, _ := figures.VM(next.Size)
	price := whatif.AddedCost(m, next)
	if _, firm := figures.FirmVMPrice(next.Size); !firm {
		price.Known = false
	}
	parts := []string{limits.SizePriceText(m.Host.VM, price)}
	if size.VCPUs != now.VCPUs {
		parts = append(parts, fmt.Sprintf("%d vCPUs, not %d", size.VCPUs, now.VCPUs))
	}
	if size.Memory != now.Memory {
		parts = append(parts, fmt.Sprintf("%s of memory, not %s", size.Memory, now.Memory))
	}
	if was, is := now.Remote.Uncached, size.Remote.Uncached; is.Known() && limits.Falls(was, is) {
		parts = append(parts, "it lowers "+limits.Drop{Mount: "the VM's disk limit", Before: was, After: is}.String())
	}
	if next.ToNVMe {
		parts = append(parts, "NVMe only")
	}
	return strings.Join(append([]string{next.Size + ": " + strings.Join(parts, "; ") + "."}, next.Cautions()...), " ")
}
