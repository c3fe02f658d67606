package catalog

import (
	"reflect"
	"testing"

	"sapwood/internal/base/units"
)

func TestRowChangesOnlyItsCells(t *testing.T) {
	c := load(t,
		"vm-sizes.csv", "size,uncached_iops,uncached_mbps,cached_mbps\ne8s_v3,640,,6.4\n",
		"disks.csv", "tier,iops,mbps\nP40,375,12.5\n",
		"prices.csv", "item,price,currency\nP40,200,EUR\n")
	vm := mustVM(t, Embedded(), "E8s_v3")
	vm.Remote.Uncached, vm.Cached = rate(640, 192), rate(16000, 6.4)
	equal(t, "size", mustVM(t, c, "E8s_v3"), vm)

	want, _ := Embedded().TierNamed("P40")
	want.Rate = rate(375, 12.5)
	got, _ := c.TierNamed("P40")
	equal(t, "tier", got, want)

	if !reflect.DeepEqual(Embedded(), parseEmbedded()) {
		t.Error("Load changed the embedded catalog")
	}
}

func TestConstrainedSizesFollowTheirParent(t *testing.T) {
	c := load(t, "vm-sizes.csv", `size,parent,vcpus,uncached_iops,uncached_mbps,sap_supported
E8-2s_v3,,,111,,
E8-1s_v3,e8s_v3,1,,,
E8s_v3,,8,640,9.6,true
`)
	for size, want := range map[string]struct {
		vcpus    int
		uncached units.Rate
	}{"E8-4s_v3": {4, rate(640, 9.6)}, "E8-2s_v3": {2, rate(111, 9.6)}, "E8-1s_v3": {1, rate(640, 9.6)}} {
		vm := mustVM(t, c, size)
		equal(t, size+" vCPUs", vm.VCPUs, want.vcpus)
		equal(t, size+" limit", vm.Remote.Uncached, want.uncached)
		equal(t, size+" SAP", vm.SAPSupported, SupportUnknown)
	}
	equal(t, "new size's price", amount(c.VMPrice("E8-1s_v3")), amount(c.VMPrice("E8s_v3")))
}

func TestUsersCachedFigureCountsAsPublished(t *testing.T) {
	for cells, doubtful := range map[string]bool{
		",":              true,
		"90000,":         false,
		"77000,":         false, // confirmed
		"90000,api-2023": false, // a copied row, edited
		"77000,api-2023": true,  // a copied row, as it was
	} {
		c := load(t, "vm-sizes.csv", "size,cached_iops,cached_basis\nD8ds_v4,"+cells)
		equal(t, cells, mustVM(t, c, "D8ds_v4").CachedDoubtful, doubtful)
	}
}

func TestDependentFigures(t *testing.T) {
	c := load(t,
		"vm-sizes.csv", "size,uncached_iops,write_accelerator_disks,retiring\nE8s_v3,20000,2,no\nM128s,,0,\n",
		"disks.csv", "tier,burst_model\nP20,none\n")
	e8, m128 := mustVM(t, c, "E8s_v3"), mustVM(t, c, "M128s")
	equal(t, "burst is never below sustained", e8.Remote.Burst, rate(20000, 400))
	equal(t, "retiring", e8.Retiring, false)
	equal(t, "Write Accelerator on", e8.WriteAccelerator, SupportYes)
	equal(t, "Write Accelerator off", m128.WriteAccelerator, SupportNo)
	equal(t, "its IOPS", m128.WriteAcceleratorIOPS, 0)
	p20, _ := c.TierNamed("P20")
	equal(t, "no burst", p20.Burst, units.Rate{})
}

func TestNewSizeAndTier(t *testing.T) {
	c := load(t,
		"vm-sizes.csv", "size,vcpus,uncached_iops,disk_controller,hana_certified\nE8s_v9,8,50000,nvme,TRUE\n",
		"disks.csv", "tier,sku,size_gib,iops,mbps\nP35,premium_lrs,1536,6000,225\n",
		"prices.csv", "item,sku,unit,price\nE8s_v9,,month,500\nP35,,,190\nP35,Premium_ZRS,,285\n")
	equal(t, "size", c.VMs()[len(Embedded().VMs())], VMSize{
		Name: "Standard_E8s_v9", VCPUs: 8, Remote: RemoteLimits{Uncached: rate(50000, 0)}, NVMe: true, HANACertified: SupportYes,
	})
	tier, _ := c.Tier("Premium_LRS", 1025*units.GiB)
	equal(t, "tier", tier, Tier{Name: "P35", SKU: "Premium_LRS", Size: 1536 * units.GiB, Rate: rate(6000, 225)})
	equal(t, "VM price", amount(c.VMPrice("E8s_v9")), 500)
	equal(t, "LRS price", amount(c.TierPrice("P35", "Premium_LRS")), 190)
	equal(t, "ZRS price", amount(c.TierPrice("P35", "Premium_ZRS")), 285)
}

func TestOwnPrices(t *testing.T) {
	c := load(t, "prices.csv", "item,price\nE8-2s_v3,2\nE8s_v3,1\n")
	equal(t, "parent", amount(c.VMPrice("E8s_v3")), 730)
	equal(t, "constrained", amount(c.VMPrice("E8-4s_v3")), 730)
	equal(t, "constrained with its own", amount(c.VMPrice("E8-2s_v3")), 1460)
	equal(t, "untouched", amount(c.TierPrice("P1", "Premium_LRS")), 0.78)
	equal(t, "basis", c.PriceBasis(), "your own prices, else list prices, westeurope, 2026-06 to 2026-08")
}

func TestAnotherCurrencySetsListPricesAside(t *testing.T) {
	c := load(t, "prices.csv", `item,sku,unit,price,currency
P40,,,200,eur
capacity,PremiumV2_LRS,GiB-month,0.1,EUR
iops,PremiumV2_LRS,IOPS-month,0.01,EUR
throughput,PremiumV2_LRS,MBps-month,0.04,EUR
capacity,UltraSSD_LRS,GiB-month,0.2,EUR
`)
	money, _ := c.TierPrice("P40", "Premium_LRS")
	equal(t, "own", money, units.Money{Amount: 200, Currency: "EUR"})
	equal(t, "list tier", amount(c.TierPrice("P30", "Premium_LRS")), noPrice)
	equal(t, "list VM", amount(c.VMPrice("E8-4s_v3")), noPrice)
	equal(t, "free shares stay", amount(c.ProvisionedPrice("PremiumV2_LRS", 100*units.GiB, rate(4000, 130))), 20.2)
	equal(t, "partly priced", amount(c.ProvisionedPrice("UltraSSD_LRS", units.TiB, rate(4000, 130))), noPrice)
	equal(t, "basis", c.PriceBasis(), "your own prices in EUR only")
}
