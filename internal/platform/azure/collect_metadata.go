package azure

import (
	"fmt"
	"path"
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/imds"
)

const metadataOrigin = "Azure's metadata service"

// MetadataProbe asks the metadata service.
const MetadataProbe probe.ID = "azure-metadata"

// assetTag is the chassis asset tag of every Azure VM.
const assetTag = "7783-7084-3265-9085-8269-3286-77"

var metadataService = probe.Service{
	ID: MetadataProbe, Argument: "compute",
	URL: "http://169.254.169.254", Path: "/metadata/instance/compute?api-version=2021-12-13", Header: map[string]string{"Metadata": "true"},
	Scrub: func(answer []byte) (string, error) { return probe.AllowedFields(imds.Parse(answer)) },
}

var collector = collect.Platform{
	Detect:      func(in *collect.Inspection) bool { return in.Attribute(collect.ChassisAssetTag) == assetTag },
	PlaceByLink: placeByLink,
	Settings:    []stack.Setting{azurevm.RingBufferSize, azurevm.VCPUsPerChannel},
	Cloud: &collect.Cloud{
		Title: "Azure", Service: metadataService, Describe: describeVM, PlaceByController: placeByController,
		CloseGap: `Add the output of "az vm show".`,
	},
	Archive: metadataInArchive,
	Pasted:  pastedText,
}

func describeVM(in *collect.Inspection, host *stack.Host, answer string, err error) (gap string) {
	var compute imds.Compute
	if err == nil {
		compute, err = imds.Parse([]byte(answer))
	}
	if err != nil {
		why := collect.Unreadable(metadataOrigin, err)
		gap = fmt.Sprintf("The VM size, disk types and cache settings are unknown, since %s.", why)
		host.VM = &stack.VM{
			Own:       &azurevm.Facts{},
			Size:      stack.Missing[string](why),
			OSDisk:    stack.Missing[stack.Attachment](why),
			DataDisks: stack.Missing[[]stack.Attachment](why),
		}
	} else {
		host.Platform, host.VM, host.Identity.VMID = azurevm.Platform, vmFromMetadata(compute), compute.VMID
		if !host.VM.DataDisks.Known {
			gap = fmt.Sprintf("Disk types and cache settings are unknown, since %s.", host.VM.DataDisks.Origin)
		}
	}
	azurevm.Of(host.VM).AcceleratedNetworking = interfaces(in)
	return gap
}

func vmFromMetadata(compute imds.Compute) *stack.VM {
	const noDisks = metadataOrigin + " listed no disks"
	vm := &stack.VM{
		Size: stack.Seen(compute.VMSize, metadataOrigin),
		Name: compute.Name, Own: &azurevm.Facts{ResourceGroup: compute.ResourceGroupName, Subscription: compute.SubscriptionID},
		Location: compute.Location, Zone: compute.Zone,
		OSDisk:    stack.Missing[stack.Attachment](noDisks),
		DataDisks: stack.Missing[[]stack.Attachment](noDisks),
	}
	if compute.StorageProfile == nil {
		return vm
	}
	own := azurevm.Of(vm)
	if disk := compute.StorageProfile.OSDisk; disk != nil {
		encrypted, _ := disk.EncryptionSettings.Enabled.Bool()
		own.Traits = own.Traits.With("", azurevm.GuestEncrypted.If(encrypted))
		vm.OSDisk = stack.Seen(metadataAttachment(*disk).Listed(), metadataOrigin)
	}
	if compute.StorageProfile.DataDisks == nil {
		return vm
	}
	vm.DataDisks = stack.Seen([]stack.Attachment{}, metadataOrigin)
	for _, disk := range compute.StorageProfile.DataDisks {
		if _, ok := disk.LUN.Int(); ok {
			own.Traits = own.Traits.With(disk.Name, azurevm.FromImage.If(disk.CreateOption == "FromImage"))
			vm.DataDisks.Value = append(vm.DataDisks.Value, metadataAttachment(disk).Listed())
		}
	}
	slices.SortStableFunc(vm.DataDisks.Value, func(a, b stack.Attachment) int { return a.LUN - b.LUN })
	return vm
}

func metadataAttachment(disk imds.Disk) azurevm.Attachment {
	lun, _ := disk.LUN.Int()
	a := azurevm.Attachment{
		LUN: int(lun), Name: disk.Name, ID: disk.ManagedDisk.ID, SKU: azurevm.SKU(disk.ManagedDisk.StorageAccountType),
		Ephemeral:        disk.DiffDiskSettings.Option != "",
		WriteAccelerator: stack.Missing[bool](metadataOrigin + " did not give the Write Accelerator setting"),
	}
	if gib, ok := disk.DiskSizeGB.Int(); ok && gib < 1<<20 {
		a.Size = units.Bytes(gib) * units.GiB
	}
	a.Caching, _ = azurevm.ParseCaching(disk.Caching)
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
func interfaces(in *collect.Inspection) stack.Fact[[]azurevm.Interface] {
	const dir = "/sys/class/net"
	var synthetic []azurevm.Interface
	var twins []string
	for _, name := range in.Lines(probe.SysfsEntries, dir) {
		link := path.Join(dir, name, "device/driver")
		driver, err := in.Probe(probe.SysfsLink, link)
		if err != nil && !probe.Is(err, probe.Absent) {
			return stack.Missing[[]azurevm.Interface](collect.Unreadable(link, err))
		}
		driver = path.Base(driver)
		if !slices.Contains([]string{"hv_netvsc", "mlx4_core", "mlx4_en", "mlx5_core", "mana"}, driver) {
			continue
		}
		switch mac := in.Attribute(path.Join(dir, name, "address")); {
		case mac == "":
			return stack.Missing[[]azurevm.Interface]("the address of " + name + " could not be read")
		case driver == "hv_netvsc":
			synthetic = append(synthetic, azurevm.Interface{Name: name, MAC: mac})
		default:
			twins = append(twins, mac)
		}
	}
	for i, found := range synthetic {
		synthetic[i].Accelerated = slices.Contains(twins, found.MAC)
	}
	if len(synthetic) == 0 {
		return stack.Missing[[]azurevm.Interface](dir + " shows no Hyper-V network interface")
	}
	return stack.Seen(synthetic, dir)
}
