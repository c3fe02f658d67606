package catalog

import (
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// FirmVMPrice is VMPrice, less the list prices of the two series whose constrained sizes contradict their parents.
func (c *Catalog) FirmVMPrice(size string) (units.Money, bool) {
	price, ok := c.VMPrice(size)
	if i, known := c.vmIndex[vmKey(size)]; ok && known && (c.vms[i].Family == "Easv5" || c.vms[i].Family == "Eadsv5") {
		listed, _ := Embedded().VMPrice(size)
		ok = price != listed
	}
	return price, ok
}

// Bill is the monthly price of the VM, unless it is deallocated, and of its disks. An OS disk without a price is left out.
func (m *Machine) Bill() stack.Fact[units.Money] {
	total, priced := m.VMPrice(m.vm.Size.Value)
	switch {
	case m.vm.Deallocated:
		total = units.Money{Currency: m.Currency()}
	case !m.vm.Size.Known:
		return stack.Missing[units.Money](m.Size.Origin)
	case !priced:
		return stack.Missing[units.Money]("the catalog has no price for " + m.vm.Size.Value)
	}
	if !m.vm.DataDisks.Known {
		return stack.Missing[units.Money]("no input lists the VM's disks")
	}
	for _, disk := range m.vm.DataDisks.Value {
		price, priced := m.DiskPrice(disk)
		if !priced {
			return stack.Missing[units.Money](fmt.Sprintf("the price of the disk at LUN %d is unknown", disk.LUN))
		}
		total.Amount += price.Amount
	}
	if price, priced := m.DiskPrice(m.vm.OSDisk.Value); priced && !azurevm.DiskOf(m.vm.OSDisk.Value).Ephemeral {
		total.Amount += price.Amount
	}
	return stack.Seen(total, m.PriceBasis())
}
