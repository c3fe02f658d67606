package whatif

import (
	"cmp"
	"math"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// Resize is the change to another size, with what that asks of the host.
func Resize(m *limits.Model, size catalog.VMSize) Change {
	return Change{
		Size:              size.Name,
		ToNVMe:            turnsNVMe(m, &size),
		UnsureGeneration2: needsGeneration2(&size) && !azurevm.GenerationOf(m.Host).Known,
		TempDisk:          tempDiskFate(m, &size),
		Licences:          licencesFor(m, &size),
	}
}

// turnsNVMe knows that a VM on a size without SCSI uses NVMe, even if no input names its controller.
func turnsNVMe(m *limits.Model, size *catalog.VMSize) bool {
	return size.OnlyNVMe() && !m.Host.VM.NVMe && !catalog.Of(m).Size.Value.OnlyNVMe()
}

// Conditional reports whether the VM may turn out to be unable to boot on the new size.
func (c Change) Conditional() bool { return c.ToNVMe || c.UnsureGeneration2 }

// Cautions says, a sentence each, what the host needs before a resize, other than NVMe's driver and names, and what its price leaves out.
func (c Change) Cautions() []string {
	var cautions []string
	if c.UnsureGeneration2 {
		cautions = append(cautions, "The size takes only a generation 2 VM, and no input shows this one's generation.")
	}
	if caution := c.TempDisk.Caution(); caution != "" {
		cautions = append(cautions, caution)
	}
	if c.Licences.Of != "" {
		cautions = append(cautions, c.Licences.caution())
	}
	return cautions
}

func needsGeneration2(size *catalog.VMSize) bool {
	return size.Generation1 == catalog.SupportNo || size.OnlyNVMe()
}

// Barrier says why a host cannot be resized to a size, or returns "".
func Barrier(m *limits.Model, size catalog.VMSize) string { return barriers(m)(&size) }

func barriers(m *limits.Model) func(*catalog.VMSize) string {
	generation, tempUsed := azurevm.GenerationOf(m.Host), databaseOnTempDisk(m.Host)
	_, windows := licensedOn(m.Host)
	return func(size *catalog.VMSize) string {
		tempChanges := tempDiskFate(m, size) != TempDiskKept
		switch {
		case stack.Is(generation, azurevm.Generation1) && needsGeneration2(size):
			return "the size takes only generation 2 VMs, and this one is of generation 1"
		case stack.Is(generation, azurevm.Generation2) && size.Generation2 == catalog.SupportNo:
			return "the size takes only generation 1 VMs, and this one is of generation 2"
		case size.X86 == catalog.SupportNo && catalog.Of(m).Size.Value.X86 == catalog.SupportYes:
			return "the size has Arm processors, and the VM's system is for x86"
		case windows && windowsBarrier(m, size) != "":
			return windowsBarrier(m, size)
		case tempUsed != nil && tempChanges:
			return tempUsed.Mount + " lies on the temp disk, and the size has none of that kind: move it to a data disk first"
		}
		return AdviceAgainst(m.Host, size.Name)
	}
}

// Resizes lists the sizes that could take over the host, cheapest first: x86,
// supported by SAP (certified, for HANA), not retiring, without a Barrier, and
// with no less of anything that the host uses. Sizes without a price come last.
func Resizes(m *limits.Model) []Change {
	if !m.Size.Known {
		return nil
	}
	type offer struct {
		size  *catalog.VMSize
		price float64
	}
	var offers []offer
	fits, barrier := fitting(m), barriers(m)
	for size := range catalog.Of(m).Sizes() {
		if fits(size) && barrier(size) == "" {
			price, ok := catalog.Of(m).VMPrice(size.Name)
			if !ok {
				price.Amount = math.Inf(1)
			}
			offers = append(offers, offer{size, price.Amount})
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(a.price, b.price) })
	return lists.Map(offers, func(o offer) Change { return Resize(m, *o.size) })
}

func fitting(m *limits.Model) func(*catalog.VMSize) bool {
	now, host := &catalog.Of(m).Size.Value, m.Host
	hana, accelerated := host.Runs(catalog.HANA), azurevm.AcceleratedDisks(host.VM)
	return func(size *catalog.VMSize) bool {
		approval := size.SAPSupported
		if hana {
			approval = size.HANACertified
		}
		return size.Name != now.Name && approval == catalog.SupportYes && size.X86 == catalog.SupportYes && !size.Retiring &&
			now.VCPUs > 0 && now.Memory > 0 && size.VCPUs >= now.VCPUs && size.Memory >= now.Memory &&
			size.MaxDataDisks >= max(1, len(host.VM.DataDisks.Value)) && size.WriteAcceleratorDisks >= accelerated &&
			size.AcceleratedNetworking != catalog.SupportNo && (size.NVMe || !host.VM.NVMe)
	}
}
