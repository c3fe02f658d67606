package check

import (
	"maps"
	"slices"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
)

// PriceList is what the figures of a platform with list prices offer too.
type PriceList interface {
	DiskPrice(stack.Attachment) (units.Money, bool)
	// PriceBasis says which prices these are, and of when.
	PriceBasis() string
}

func priceLists(figures limits.Platform) (lists []PriceList) {
	all, _ := figures.(limits.Platforms)
	for _, platform := range append(slices.Clip(all), figures) {
		if list, ok := platform.(PriceList); ok {
			lists = append(lists, list)
		}
	}
	return lists
}

// PriceBasis says on which prices the run's sums rest.
func (h *Host) PriceBasis() string {
	var bases []string
	for _, list := range priceLists(h.Model.Platform) {
		bases = append(bases, list.PriceBasis())
	}
	return prose.List(bases)
}

func diskPrice(figures limits.Platform, disk stack.Attachment) (units.Money, bool) {
	for _, list := range priceLists(figures) {
		if price, ok := list.DiskPrice(disk); ok {
			return price, true
		}
	}
	return units.Money{}, false
}

// PriceUnattached adds the disks that no VM has to the waste. No finding can hold them.
func (r *Result) PriceUnattached(disks []stack.Attachment, figures limits.Platform) {
	sums := map[string]float64{}
	for _, disk := range disks {
		if price, ok := diskPrice(figures, disk); ok {
			sums[price.Currency] += price.Amount
		}
	}
	for _, currency := range slices.Sorted(maps.Keys(sums)) {
		sum := units.Money{Amount: sums[currency], Currency: currency}
		r.Unattached = append(r.Unattached, sum)
		r.Notes = append(r.Notes, "The disks that are attached to no VM cost "+sum.String()+" a month, which counts as unused.")
	}
}
