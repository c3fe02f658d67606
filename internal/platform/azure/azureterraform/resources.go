// Package azureterraform knows the resources of the azurerm provider: it makes
// hosts of them, and says which attribute brings a change about.
package azureterraform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/terraform"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// The types of resource that are read.
const (
	linuxVM        = "azurerm_linux_virtual_machine"
	windowsVM      = "azurerm_windows_virtual_machine"
	legacyVM       = "azurerm_virtual_machine"
	managedDisk    = "azurerm_managed_disk"
	diskAttachment = "azurerm_virtual_machine_data_disk_attachment"
	implicitDisk   = "azurerm_virtual_machine_implicit_data_disk_from_source"
	networkCard    = "azurerm_network_interface"
	netAppVolume   = "azurerm_netapp_volume"
	anyResource    = "azapi_resource"
)

// The tags of these types are the allow-list: no other attribute is read.
type (
	machine struct {
		*terraform.Resource `json:"-"`
		Name                string            `json:"name"`
		Group               string            `json:"resource_group_name"`
		Location            string            `json:"location"`
		Size                string            `json:"size"`
		Zone                string            `json:"zone"`
		VMID                string            `json:"virtual_machine_id"`
		ComputerName        string            `json:"computer_name"`
		Controller          string            `json:"disk_controller_type"`
		AvailabilitySet     string            `json:"availability_set_id"`
		Interfaces          []string          `json:"network_interface_ids"`
		Tags                map[string]string `json:"tags"`
		OSDisk              []diskValues      `json:"os_disk"`
		Image               []image           `json:"source_image_reference"`
		Capabilities        []struct {
			Ultra bool `json:"ultra_ssd_enabled"`
		} `json:"additional_capabilities"`

		LegacySize    string       `json:"vm_size"`
		LegacyZones   []string     `json:"zones"`
		LegacyOSDisk  []diskValues `json:"storage_os_disk"`
		LegacyDisks   []diskValues `json:"storage_data_disk"`
		LegacyImage   []image      `json:"storage_image_reference"`
		LegacyWindows []struct{}   `json:"os_profile_windows_config"`
		LegacyLinux   []struct{}   `json:"os_profile_linux_config"`
		LegacyProfile []struct {
			ComputerName string `json:"computer_name"`
		} `json:"os_profile"`
		DeletesDisks bool `json:"delete_data_disks_on_termination"`

		id    string
		disks []dataDisk
		open  []stack.OpenDisk
		gaps  []string
	}
	image struct {
		Publisher string `json:"publisher"`
		Offer     string `json:"offer"`
		SKU       string `json:"sku"`
	}
	// diskValues serve a managed disk, an attachment, and a VM's blocks, which spell alike what they share.
	diskValues struct {
		Name            string     `json:"name"`
		Location        string     `json:"location"`
		Zone            string     `json:"zone"`
		SKU             string     `json:"storage_account_type"`
		LegacySKU       string     `json:"managed_disk_type"`
		GiB             uint32     `json:"disk_size_gb"`
		Tier            string     `json:"tier"`
		IOPS            uint32     `json:"disk_iops_read_write"`
		MBps            uint32     `json:"disk_mbps_read_write"`
		SectorSize      uint32     `json:"logical_sector_size"`
		Shares          int        `json:"max_shares"`
		PerformancePlus bool       `json:"performance_plus_enabled"`
		Bursting        bool       `json:"on_demand_bursting_enabled"`
		Ephemeral       []struct{} `json:"diff_disk_settings"`
		CreateOption    string     `json:"create_option"`
		Tags            struct {
			Database string `json:"database"`
		} `json:"tags"`

		LUN         *uint8 `json:"lun"`
		Caching     string `json:"caching"`
		Accelerator *bool  `json:"write_accelerator_enabled"`
		DiskID      string `json:"managed_disk_id"`
		MachineID   string `json:"virtual_machine_id"`
	}
	interfaceValues struct {
		Name        string `json:"name"`
		Accelerated *bool  `json:"accelerated_networking_enabled"`
		// Before4 is its name up to version 3 of the provider.
		Before4 *bool `json:"enable_accelerated_networking"`
	}
	otherValues struct {
		Name string `json:"name"`
		// Type is azapi's.
		Type string `json:"type"`
	}
)

// restorable are the attributes whose present value a fix may quote.
var restorable = []string{
	"name", "location", "resource_group_name", "zone", "zones", "create_option", "disk_size_gb", "storage_account_type",
	"logical_sector_size", "performance_plus_enabled", "hyper_v_generation", "lun",
}

// Machine is Azure's part of a stack.Declared.
type Machine struct {
	Legacy bool
	// Elsewhere is true if the document only refers to the VM, and so does not show its settings.
	Elsewhere              bool
	Ultra, AvailabilitySet stack.Fact[bool]
	// ZoneKnown tells a VM outside the zones from one whose zone is not yet known.
	ZoneKnown  bool
	Controller string
	// Interfaces are by name.
	Interfaces map[string]stack.Resource
	// Doubled are the attachments at a LUN that another has.
	Doubled []stack.DeclaredDisk
}

// Disk is Azure's part of a stack.DeclaredDisk.
type Disk struct {
	azurevm.Attachment
	Location string
	Zone     stack.Fact[string]
	// Asked are the IOPS and throughput as declared, on any type, and AskedTier likewise.
	Asked     units.Rate
	AskedTier string
	Bursting  bool
	// Pending names the attributes that are known only after apply.
	Pending string
}

// MachineOf returns Azure's part of a declared machine.
func MachineOf(declared *stack.Declared) Machine {
	own, _ := declared.Own.(Machine)
	return own
}

// DiskOf returns Azure's part of a declared disk.
func DiskOf(declared stack.DeclaredDisk) Disk {
	own, _ := declared.Own.(Disk)
	return own
}

func first[T any](blocks ...[]T) (block T) {
	if all := slices.Concat(blocks...); len(all) > 0 {
		return all[0]
	}
	return block
}

// disk joins a disk's values with those of its attachment.
func (v diskValues) disk(attached diskValues, origin string) Disk {
	disk := Disk{Location: catalog.ShortRegion(v.Location), Bursting: v.Bursting, AskedTier: v.Tier, Attachment: azurevm.Attachment{
		Name: v.Name, SKU: azurevm.SKU(cmp.Or(v.SKU, v.LegacySKU)), Size: units.Bytes(min(v.GiB, 1<<20)) * units.GiB,
		PerformancePlus: v.PerformancePlus, Shared: v.Shares > 1, Ephemeral: len(v.Ephemeral) > 0,
		WriteAccelerator: stack.Missing[bool](origin + " does not give the Write Accelerator setting"),
	}}
	disk.Asked = units.Rate{IOPS: units.IOPS(v.IOPS), Throughput: units.Throughput(v.MBps) * units.MBps}
	switch disk.SKU.Type() {
	case azurevm.PremiumSSD:
		disk.Tier = v.Tier
	case azurevm.PremiumSSDv2:
		disk.Provisioned = units.Rate{IOPS: cmp.Or(disk.Asked.IOPS, catalog.FreeShare.IOPS), Throughput: cmp.Or(disk.Asked.Throughput, catalog.FreeShare.Throughput)}
	case azurevm.UltraDisk:
		disk.Provisioned = disk.Asked
	}
	if disk.SKU.Provisioned() {
		disk.SectorSize = units.Bytes(cmp.Or(v.SectorSize, 4096))
	}
	if disk.Caching, _ = azurevm.ParseCaching(attached.Caching); attached.Accelerator != nil {
		disk.WriteAccelerator = stack.Seen(*attached.Accelerator, origin)
	}
	if attached.LUN != nil {
		disk.LUN = int(*attached.LUN)
	}
	return disk
}

// tags takes the database from the disks where the VM does not name one, as after "plan --emit terraform".
func (m *machine) tags() (tags []stack.Tag) {
	for _, key := range slices.Sorted(maps.Keys(m.Tags)) {
		tags = append(tags, stack.Tag{Key: strings.ToLower(key), Value: m.Tags[key]})
	}
	for _, d := range m.disks {
		if d.database != "" && !slices.ContainsFunc(tags, func(tag stack.Tag) bool { return tag.Key == "database" }) {
			tags = append(tags, stack.Tag{Key: "database", Value: d.database})
		}
	}
	return tags
}

func (m *machine) family() stack.OSFamily {
	switch {
	case m.Resource == nil:
	case m.Type == windowsVM, len(m.LegacyWindows) > 0:
		return stack.Windows
	case m.Type == linuxVM, len(m.LegacyLinux) > 0:
		return stack.Linux
	}
	return ""
}

func (i image) String() string {
	if i.Publisher == "" {
		return ""
	}
	return strings.ToLower(fmt.Sprintf("%s:%s:%s", i.Publisher, i.Offer, i.SKU))
}
