package catalog

import (
	"cmp"
	"strings"
)

var priceLayout = layout{
	key:     "item",
	numbers: []string{"price", "free_quantity"},
	texts:   []string{"kind", "sku", "unit", "currency", "region", "as_of", "source", "note"},
}

// The first unit of each is the list prices' own, and the default.
var (
	vmUnits          = []string{"hour", "month"}
	diskUnits        = []string{"month", "hour"}
	feeUnits         = []string{"month", "hour", "vCPU-hour", "vCPU-month", "10k-transactions"}
	provisionedUnits = map[string][]string{
		"capacity":   {"GiB-hour", "GiB-month"},
		"iops":       {"IOPS-hour", "IOPS-month"},
		"throughput": {"MBps-hour", "MBps-month"},
	}
)

func (c *Catalog) layPrices(s *sheet) error {
	currency, err := currencyOf(s)
	if err != nil {
		return err
	}
	list := &c.prices
	if currency != list.currency {
		// There is no exchange rate. Units and free shares still hold.
		for key, p := range list.byKey {
			p.known = false
			list.byKey[key] = p
		}
		list.currency = currency
	}
	seen := make(firstLines[priceKey], len(s.rows))
	priced := map[priceKey]bool{}
	for _, r := range s.rows {
		key, allowedUnits := c.readPriceKey(r)
		seen.add(r, key)
		if list.byKey[key] = c.readPrice(r, key, allowedUnits); r.err != nil {
			return r.err
		}
		if s.own && r.has("price") {
			priced[key], list.own = true, true
		}
	}
	if list.own {
		// Without its list price, a constrained size follows the user's for its parent.
		for _, vm := range c.vms {
			if key := keyOf("vm", vm.Name, ""); priced[keyOf("vm", vm.Parent, "")] && !priced[key] {
				delete(list.byKey, key)
			}
		}
	}
	return nil
}

// currencyOf returns the one currency of a file's prices.
func currencyOf(s *sheet) (string, error) {
	currency, firstLine := listCurrency, 0
	for _, r := range s.rows {
		if !r.has("price") && !r.has("currency") {
			continue
		}
		code := strings.ToUpper(cmp.Or(r.text("currency"), listCurrency))
		switch {
		case len(code) != 3 || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "":
			r.fail("currency", "%.40q is no currency code: write it like USD or EUR", r.text("currency"))
		case firstLine == 0:
			currency, firstLine = code, r.line
		case code != currency:
			r.fail("currency", "%s here, but %s on line %d: all prices need one currency, and an empty cell means %s",
				code, currency, firstLine, listCurrency)
		}
		if r.err != nil {
			return "", r.err
		}
	}
	return currency, nil
}

// readPriceKey returns what a row prices, and the units that fit it.
func (c *Catalog) readPriceKey(r *row) (priceKey, []string) {
	item := r.name("item")
	kind := r.choice("kind", "vm", "disk", "provisioned", "fee")
	if kind == "" {
		kind = c.kindOf(item)
	}
	sku, allowedUnits := "", vmUnits
	switch kind {
	case "vm":
		// A size that the catalog lacks is fine: a price sheet lists many more.
		if _, listed := c.VM(item); r.sheet.own && !listed {
			if known, ok := r.sheet.published.misspelling(item); ok {
				r.fail("item", "%.40s is no known size: write %s", item, known.Name)
			}
		}
	case "disk":
		tier, ok := c.TierNamed(item)
		if !ok {
			r.fail("item", "%.40q is no known tier: add it to disks.csv", item)
		}
		sku, allowedUnits = cmp.Or(r.choice("sku", tier.SKU, zoneRedundant(tier.SKU)), tier.SKU), diskUnits
	case "provisioned":
		allowedUnits = provisionedUnits[r.choice("item", "capacity", "iops", "throughput")]
		if sku = r.choice("sku", "PremiumV2_LRS", "UltraSSD_LRS"); sku == "" {
			r.fail("sku", "the price of %s needs PremiumV2_LRS or UltraSSD_LRS here", item)
		}
	case "fee":
		sku, allowedUnits = r.text("sku"), feeUnits
	default:
		r.fail("item", "%.40q is no known size or tier: correct it, or give its kind", item)
	}
	return keyOf(kind, item, sku), allowedUnits
}

func (c *Catalog) kindOf(item string) string {
	if _, ok := c.TierNamed(item); ok {
		return "disk"
	}
	if _, ok := c.VM(item); ok {
		return "vm"
	}
	if _, ok := provisionedUnits[strings.ToLower(item)]; ok {
		return "provisioned"
	}
	return ""
}

func (c *Catalog) readPrice(r *row, key priceKey, allowedUnits []string) price {
	p, currency := c.prices.byKey[key], c.prices.currency
	if r.err != nil {
		return p
	}
	unit := cmp.Or(r.choice("unit", allowedUnits...), p.unit, allowedUnits[0])
	if _, known := perDollar[currency]; !known && r.has("price") && !r.has("unit") {
		r.fail("unit", "a price in %s needs it: write one of %s", currency, strings.Join(allowedUnits, ", "))
	}
	if amount, ok := r.number("price", func() band { return priceBand(c.usualPrice(key, r.sheet.published), unit, currency, allowedUnits) }); ok {
		p.amount, p.known = amount, true
	} else if p.known && unit != p.unit {
		r.fail("price", "the cell is empty, and the list price is per %s, not per %s", p.unit, unit)
	}
	p.unit = unit
	if free, ok := r.number("free_quantity", func() band { return freeShareBand(key) }); ok {
		p.free = free
	}
	return p
}
