package catalog

import (
	"strings"

	"sapwood/internal/base/units"
)

// HoursPerMonth is the month of Azure's price calculator.
const HoursPerMonth = 730

const (
	listCurrency = "USD"
	listBasis    = "list prices, westeurope, 2026-06 to 2026-08"
)

// priceList has one currency, so any two of its prices may be added or compared.
type priceList struct {
	currency string
	byKey    map[priceKey]price
	own      bool // some of the prices are the user's
}

// priceKey is in lower case. A VM has one price, so its sku is empty.
type priceKey struct{ kind, item, sku string }

func keyOf(kind, item, sku string) priceKey {
	if kind == "vm" {
		return priceKey{kind: kind, item: vmKey(item)}
	}
	return priceKey{kind, strings.ToLower(item), strings.ToLower(sku)}
}

type price struct {
	amount float64 // per unit
	unit   string
	free   float64 // units that each disk gets for nothing
	known  bool    // false for a list price once the currency is another
}

func (p price) monthly() float64 {
	if strings.HasSuffix(p.unit, "hour") {
		return p.amount * HoursPerMonth
	}
	return p.amount
}

func (l priceList) monthly(key priceKey) (units.Money, bool) {
	p := l.byKey[key]
	if !p.known {
		return units.Money{}, false
	}
	return units.Money{Amount: p.monthly(), Currency: l.currency}, true
}

// VMPrice returns a size's price per month. A constrained size without a price
// of its own costs what its parent does.
func (c *Catalog) VMPrice(size string) (units.Money, bool) {
	if money, ok := c.prices.monthly(keyOf("vm", size, "")); ok {
		return money, true
	}
	vm, _ := c.VM(size)
	return c.prices.monthly(keyOf("vm", vm.Parent, ""))
}

// TierPrice returns the price per month of one disk. No _ZRS price is embedded.
func (c *Catalog) TierPrice(tier, sku string) (units.Money, bool) {
	return c.prices.monthly(keyOf("disk", tier, sku))
}

// ProvisionedPrice returns the price per month of one Premium SSD v2 or Ultra
// disk, less the IOPS and throughput that each disk gets for nothing. Both are
// billed per GiB.
func (c *Catalog) ProvisionedPrice(sku string, size units.Bytes, rate units.Rate) (units.Money, bool) {
	total := units.Money{Currency: c.prices.currency}
	for _, part := range []struct {
		item     string
		quantity float64
	}{
		{"capacity", float64(size.CeilIn(units.GiB))},
		{"iops", float64(rate.IOPS)},
		{"throughput", rate.Throughput.In(units.MBps)},
	} {
		p := c.prices.byKey[keyOf("provisioned", part.item, sku)]
		if !p.known {
			return units.Money{}, false
		}
		total.Amount += p.monthly() * max(0, part.quantity-p.free)
	}
	return total, true
}

// Currency is the currency of every price in the catalog.
func (c *Catalog) Currency() string { return c.prices.currency }

// PriceBasis says in a few words where the prices come from.
func (c *Catalog) PriceBasis() string {
	switch {
	case c.prices.currency != listCurrency:
		return "your own prices in " + c.prices.currency + " only"
	case c.prices.own:
		return "your own prices, else " + listBasis
	}
	return listBasis
}
