package collect

import (
	"fmt"
	"path"
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/imds"
)

const metadataOrigin = "Azure's metadata service"

type metadataReply struct {
	compute imds.Compute
	err     error
}

// startMetadata asks beside the other probes, since the service can take seconds.
func (l *linux) startMetadata(ask bool) <-chan metadataReply {
	replies := make(chan metadataReply, 1)
	go func() {
		reply := metadataReply{err: &probe.Error{Failure: probe.NotRecorded}}
		if ask {
			var text string
			if text, reply.err = l.source.Probe(probe.Metadata, "compute"); reply.err == nil {
				reply.compute, reply.err = imds.Parse([]byte(text))
			}
		}
		replies <- reply
	}()
	return replies
}

// addAzure returns the gap that it has noted, if any.
func (l *linux) addAzure(host *stack.Host, reply metadataReply) (gap string) {
	switch {
	case reply.err == nil:
		host.Platform, host.VM = stack.Azure, vmFromMetadata(reply.compute)
		host.Identity.VMID = reply.compute.VMID
		if !host.VM.DataDisks.Known {
			gap = fmt.Sprintf("Disk types and cache settings are unknown, since %s.", host.VM.DataDisks.Origin)
		}
	case host.Platform != stack.Azure && probe.Is(reply.err, probe.NotRecorded) && l.firmwareUnseen():
		gap = "Nothing shows whether this is an Azure VM, so no ceiling is shown."
	case host.Platform != stack.Azure && probe.Is(reply.err, probe.NotRecorded):
		gap = "This is no Azure VM, so no published disk or VM limit applies and no ceiling is shown."
	default:
		why := unreadable(metadataOrigin, reply.err)
		gap = fmt.Sprintf("The VM size, disk types and cache settings are unknown, since %s.", why)
		host.VM = &stack.VM{
			Size:      stack.Missing[string](why),
			OSDisk:    stack.Missing[stack.Attachment](why),
			DataDisks: stack.Missing[[]stack.Attachment](why),
		}
	}
	if gap != "" {
		l.gap("%s", gap)
	}
	if host.VM != nil {
		host.VM.AcceleratedNetworking = l.interfaces()
	}
	return gap
}

// firmwareUnseen is true of an archive that was made without its hardware part.
func (l *linux) firmwareUnseen() bool {
	_, tagErr := l.source.Probe(probe.Attribute, "/sys/class/dmi/id/chassis_asset_tag")
	_, vendorErr := l.source.Probe(probe.Attribute, "/sys/class/dmi/id/sys_vendor")
	return probe.Is(tagErr, probe.NotRecorded) && probe.Is(vendorErr, probe.NotRecorded)
}

func vmFromMetadata(compute imds.Compute) *stack.VM {
	const noDisks = metadataOrigin + " listed no disks"
	vm := &stack.VM{
		Size: stack.Seen(compute.VMSize, metadataOrigin),
		Name: compute.Name, ResourceGroup: compute.ResourceGroupName, Subscription: compute.SubscriptionID,
		Location: compute.Location, Zone: compute.Zone,
		OSDisk:    stack.Missing[stack.Attachment](noDisks),
		DataDisks: stack.Missing[[]stack.Attachment](noDisks),
	}
	if compute.StorageProfile == nil {
		return vm
	}
	if disk := compute.StorageProfile.OSDisk; disk != nil {
		vm.OSDisk = stack.Seen(attachment(*disk), metadataOrigin)
	}
	if compute.StorageProfile.DataDisks == nil {
		return vm
	}
	vm.DataDisks = stack.Seen([]stack.Attachment{}, metadataOrigin)
	for _, disk := range compute.StorageProfile.DataDisks {
		if _, ok := disk.LUN.Int(); ok {
			vm.DataDisks.Value = append(vm.DataDisks.Value, attachment(disk))
		}
	}
	slices.SortStableFunc(vm.DataDisks.Value, func(a, b stack.Attachment) int { return a.LUN - b.LUN })
	return vm
}

func attachment(disk imds.Disk) stack.Attachment {
	lun, _ := disk.LUN.Int()
	a := stack.Attachment{
		LUN: int(lun), Name: disk.Name, ID: disk.ManagedDisk.ID, SKU: stack.SKU(disk.ManagedDisk.StorageAccountType),
		Ephemeral:        disk.DiffDiskSettings.Option != "",
		WriteAccelerator: stack.Missing[bool](metadataOrigin + " did not give the Write Accelerator setting"),
	}
	if gib, ok := disk.DiskSizeGB.Int(); ok && gib < 1<<20 {
		a.Size = units.Bytes(gib) * units.GiB
	}
	a.Caching, _ = stack.ParseCaching(disk.Caching)
	a.Shared, _ = disk.IsSharedDisk.Bool()
	if on, ok := disk.WriteAcceleratorEnabled.Bool(); ok {
		a.WriteAccelerator = stack.Seen(on, metadataOrigin)
	}
	if iops, ok := disk.OpsPerSecondThrottle.Int(); ok && a.SKU.Provisioned() {
		a.Provisioned.IOPS = units.IOPS(iops)
	}
	if bytes, ok := disk.BytesPerSecondThrottle.Int(); ok && a.SKU.Provisioned() {
		a.Provisioned.Throughput = units.Throughput(bytes)
	}
	return a
}

// interfaces pairs each synthetic interface with its hardware twin, which has the same MAC.
func (l *linux) interfaces() stack.Fact[[]stack.Interface] {
	const dir = "/sys/class/net"
	var synthetic []stack.Interface
	var twins []string
	for _, name := range l.lines(probe.SysfsEntries, dir) {
		link := path.Join(dir, name, "device/driver")
		driver, err := l.source.Probe(probe.SysfsLink, link)
		if err != nil && !probe.Is(err, probe.Absent) {
			return stack.Missing[[]stack.Interface](unreadable(link, err))
		}
		driver = path.Base(driver)
		if !slices.Contains([]string{"hv_netvsc", "mlx4_core", "mlx4_en", "mlx5_core", "mana"}, driver) {
			continue
		}
		switch mac := l.attribute(path.Join(dir, name, "address")); {
		case mac == "":
			return stack.Missing[[]stack.Interface]("the address of " + name + " could not be read")
		case driver == "hv_netvsc":
			synthetic = append(synthetic, stack.Interface{Name: name, MAC: mac})
		default:
			twins = append(twins, mac)
		}
	}
	for i, found := range synthetic {
		synthetic[i].Accelerated = slices.Contains(twins, found.MAC)
	}
	if len(synthetic) == 0 {
		return stack.Missing[[]stack.Interface](dir + " shows no Hyper-V network interface")
	}
	return stack.Seen(synthetic, dir)
}
