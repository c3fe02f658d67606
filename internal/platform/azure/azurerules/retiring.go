package azurerules

import (
	"slices"
	"strings"
	"time"

	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/azurechange"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/whatif"
)

var vmRetiring = rules.Rule{
	ID:    "vm-retiring",
	Title: "Microsoft is not retiring the VM's size",
	Why:   "On the day of a size's retirement, Azure deallocates the VMs that still have it. Before that, it may refuse more quota for it.",
	Verdicts: "It informs once a retirement is announced, and warns from a year before the day. " +
		"Dsv3 and Esv3 pass in Azure Government and in China, where they stay.",
	Sources: []rules.Source{rules.Microsoft("retirements of VM sizes", "virtual-machines/sizes/lifecycle/retirements-and-capacity-restrictions")},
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
			finding.Got = size.Name + ", whose day of retirement is " + size.RetiresOn.Format(time.DateOnly)
		}
		offerSuccessor(a, &finding)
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

func offerSuccessor(a *rules.Audit, finding *rules.Finding) {
	sizes := whatif.Successors(a.Model)
	if len(sizes) == 0 {
		sizes = whatif.Resizes(a.Model)
	}
	if len(sizes) == 0 {
		finding.Details = []string{"No size in the catalog can take over this VM as it is: see Microsoft's guide for the series."}
		return
	}
	next := sizes[0]
	price := whatif.AddedCost(a.Model, next)
	if _, firm := catalog.Of(a.Model).FirmVMPrice(next.Size); !firm {
		price.Known = false
	}
	finding.Details = append([]string{next.Size + " can take over; " + limits.PriceText(price) + "."}, next.Cautions()...)
	switch {
	case finding.Status != rules.Warn:
	case next.Conditional() || next.Unlisted:
		finding.Advice = rules.Advice(`Settle whether the VM can take that size. Then "sapwood runbook --vm ` + next.Size + `" writes the steps.`)
		finding.Advice.Downtime = "The database and the VM must stop."
	default:
		finding.Change = azurechange.Resize(a.Model, next)
	}
}
