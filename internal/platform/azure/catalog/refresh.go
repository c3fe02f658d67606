package catalog

import (
	"cmp"

	"sapwood/internal/base/units"
)

// Refreshed returns a copy with Azure's own current figures laid over its
// sizes. Zero figures change nothing, and a size that is new is added.
func (c *Catalog) Refreshed(sizes []VMSize) *Catalog {
	fresh := c.clone()
	for _, size := range sizes {
		i, known := fresh.vmIndex[vmKey(size.Name)]
		if !known {
			i, fresh.vmIndex[vmKey(size.Name)] = len(fresh.vms), len(fresh.vms)
			fresh.vms = append(fresh.vms, VMSize{Name: size.Name})
		}
		fresh.vms[i].refresh(size)
	}
	return fresh
}

func (vm *VMSize) refresh(from VMSize) {
	vm.VCPUs, vm.Memory = cmp.Or(from.VCPUs, vm.VCPUs), cmp.Or(from.Memory, vm.Memory)
	vm.MaxDataDisks, vm.CacheSize = cmp.Or(from.MaxDataDisks, vm.MaxDataDisks), cmp.Or(from.CacheSize, vm.CacheSize)
	vm.AcceleratedNetworking = cmp.Or(from.AcceleratedNetworking, vm.AcceleratedNetworking)
	vm.Generation1, vm.Generation2 = cmp.Or(from.Generation1, vm.Generation1), cmp.Or(from.Generation2, vm.Generation2)
	if from.SCSI || from.NVMe {
		vm.SCSI, vm.NVMe = from.SCSI, from.NVMe
	}
	if from.WriteAcceleratorDisks > 0 {
		vm.WriteAccelerator, vm.WriteAcceleratorDisks = SupportYes, from.WriteAcceleratorDisks
	}
	// Azure gives one pair for a size that has one for each controller. Where it
	// is NVMe's, the lower figures of SCSI stay.
	remote := &vm.Remote
	if iops := from.Remote.Uncached.IOPS; iops > 0 && iops == vm.RemoteNVMe.Uncached.IOPS && iops != vm.Remote.Uncached.IOPS {
		remote = &vm.RemoteNVMe
	}
	refreshRate(&remote.Uncached, &remote.Burst, from.Remote.Uncached)
	refreshRate(&vm.Cached, &vm.CachedBurst, from.Cached)
	if from.Cached.IOPS > 0 && from.Cached.Throughput > 0 {
		vm.CachedDoubtful = false
	}
}

// refreshRate drops a burst figure that the sustained one has overtaken.
func refreshRate(sustained, burst *units.Rate, from units.Rate) {
	sustained.IOPS, sustained.Throughput = cmp.Or(from.IOPS, sustained.IOPS), cmp.Or(from.Throughput, sustained.Throughput)
	if burst.IOPS < sustained.IOPS {
		burst.IOPS = 0
	}
	if burst.Throughput < sustained.Throughput {
		burst.Throughput = 0
	}
}
