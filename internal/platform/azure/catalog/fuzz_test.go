package catalog

import (
	"testing"
)

func FuzzOverlay(f *testing.F) {
	f.Add("size,parent,vcpus,uncached_iops,uncached_mbps\nStandard_E8s_v9,E8s_v3,8,\"40,000\",800\n")
	f.Add("Our tiers\n\ntier;iops;mbps\nP40;375;12,5\n")
	f.Add("item\tsku\tunit\tprice\tcurrency\nP40\tPremium_ZRS\tmonth\t1.310,5\tEUR\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range files {
			c := Embedded().clone()
			if file.read(c, []byte(text), Embedded()) != nil {
				continue
			}
			for _, size := range c.VMs() {
				if _, found := c.VM(size.Name); !found || size.Memory < 0 || size.MaxDataDisks < 0 {
					t.Errorf("got %+v", size)
				}
			}
			for _, tier := range c.tiers {
				if tier.Size <= 0 {
					t.Errorf("got %+v", tier)
				}
			}
		}
	})
}
