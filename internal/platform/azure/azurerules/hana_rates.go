package azurerules

import (
	"cmp"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// volumeRates are Microsoft's figures for one volume, in MB/s and IOPS.
type volumeRates struct {
	// throughput and iops are those for Premium SSD v2 and Ultra.
	throughput units.Throughput
	iops       units.IOPS
	// premium is what its layout on Premium SSD sustains, where that is less.
	premium units.Throughput
}

// hanaRow holds from an amount of memory on, for one size or for all.
type hanaRow struct {
	fromGiB   units.Bytes
	size      string
	data, log volumeRates
}

// hanaTable joins the pages hana-vm-premium-ssd-v2, hana-vm-ultra-disk and
// hana-vm-premium-ssd-v1. Above 8 TiB they name sizes, which stand here by their memory.
var hanaTable = []hanaRow{
	{0, "", volumeRates{425, 3000, 400}, volumeRates{275, 3000, 250}},
	{1024, "", volumeRates{600, 5000, 500}, volumeRates{300, 4000, 300}},
	{1792, "", volumeRates{600, 5000, 600}, volumeRates{300, 4000, 300}},
	{2048, "", volumeRates{800, 12_000, 600}, volumeRates{300, 4000, 300}},
	{2794, "", volumeRates{800, 12_000, 800}, volumeRates{300, 4000, 300}},
	{4096, "", volumeRates{1200, 20_000, 800}, volumeRates{400, 5000, 375}},
	{5696, "", volumeRates{1200, 20_000, 1000}, volumeRates{400, 5000, 375}},
	{8192, "", volumeRates{1300, 40_000, 1000}, volumeRates{600, 6000, 375}},
	{8192, "Standard_M416ms_v2", volumeRates{1300, 25_000, 1000}, volumeRates{400, 5000, 375}},
	{14_000, "", volumeRates{2000, 40_000, 2000}, volumeRates{600, 9000, 600}},
	{15_000, "", volumeRates{4000, 60_000, 2000}, volumeRates{600, 10_000, 600}},
	{20_000, "", volumeRates{2000, 60_000, 2000}, volumeRates{600, 10_000, 600}},
	{30_000, "", volumeRates{2000, 80_000, 2000}, volumeRates{600, 10_000, 600}},
}

// smallUltraLog is the log that hana-vm-premium-ssd-v1 gives the E sizes, all below 1 TiB.
var smallUltraLog = units.Rate{IOPS: 1800, Throughput: 250 * units.MBps}

func hanaRates(use stack.Use, size catalog.VMSize) volumeRates {
	var found hanaRow
	for _, row := range hanaTable {
		if size.Memory >= row.fromGiB*units.GiB && (row.size == "" || row.size == cmp.Or(size.Parent, size.Name)) {
			found = row
		}
	}
	return map[stack.Use]volumeRates{stack.Data: found.data, stack.Log: found.log}[use]
}

func ratesFor(role stack.Role, size catalog.VMSize) volumeRates {
	if rates := guidanceFor[role.Database()].rates; rates != nil {
		return rates(role.Use(), size)
	}
	return volumeRates{}
}

// HANARecommended is Microsoft's rate for a HANA volume on a size, and zero for
// other roles. As Microsoft does for the M208 sizes, it stops at the VM's own limit.
func HANARecommended(role stack.Role, size catalog.VMSize) units.Rate {
	rates := ratesFor(role, size)
	rate := units.Rate{IOPS: rates.iops, Throughput: rates.throughput * units.MBps}
	if limit := size.Remote.Uncached.Throughput; limit > 0 {
		rate.Throughput = min(rate.Throughput, max(limit, HANALeast(role)))
	}
	return rate
}

// HANALeastOn is the least that hana-performance accepts on a size and disk
// type: the recommended rate, unless a layout of Microsoft's own has less.
func HANALeastOn(role stack.Role, size catalog.VMSize, sku azurevm.SKU) units.Rate {
	rate := HANARecommended(role, size)
	switch {
	case !sku.Provisioned():
		return units.Rate{Throughput: min(rate.Throughput, ratesFor(role, size).premium*units.MBps)}
	case sku.Type() == azurevm.UltraDisk && role == "hana-log" && size.Memory < units.TiB:
		return smallUltraLog
	}
	return rate
}

// hanaSize is the VM's size. Where the catalog lacks it, HANA's own word on its memory counts.
func hanaSize(a *rules.Audit) catalog.VMSize {
	size := catalog.Of(a.Model).Size.Value
	if size.Memory == 0 {
		size.Memory = a.Memory()
	}
	return size
}

// HANALeast is Microsoft's minimum for a HANA volume, and zero for other roles.
func HANALeast(role stack.Role) units.Throughput {
	return map[stack.Role]units.Throughput{"hana-data": 400 * units.MBps, "hana-log": 250 * units.MBps}[role]
}

// LeastRate is HANALeastOn for a host that is judged.
func LeastRate(a *rules.Audit, role stack.Role, sku azurevm.SKU) units.Rate {
	return HANALeastOn(role, hanaSize(a), sku)
}
