// Package vsphereexport reads what vSphere says of VMs, disks, storage policies and
// clusters: sapwood's own recording, and govc's exports. It opens nothing.
package vsphereexport

import (
	"encoding/json"
	"time"

	"sapwood/internal/base/units"
)

// The recording's format. Its fields are stored: add new ones, and change none.
const (
	Format  = "sapwood-vsphere"
	Version = 1
)

// Inventory is a recording, or the part of one that an export of govc holds.
// Values are vSphere's own; empty ones are unknown.
type Inventory struct {
	// Format is empty for an export.
	Format     string      `json:"format"`
	Version    int         `json:"version"`
	Collected  time.Time   `json:"collected"`
	APIVersion string      `json:"api_version,omitempty"`
	VMs        []VM        `json:"vms"`
	Policies   []Policy    `json:"policies"`
	Clusters   []Cluster   `json:"clusters"`
	Datastores []Datastore `json:"datastores"`
	// Gaps say what could not be read.
	Gaps []string `json:"gaps,omitempty"`
	// Listings are those of govc vm.policy.ls: VMs of which only the ID and
	// the disks' keys and policies are known.
	Listings []VM `json:"-"`
}

// Encode returns a recording's file, laid out for a person to read.
func (i *Inventory) Encode() ([]byte, error) {
	text, err := json.MarshalIndent(i, "", "  ")
	return append(text, '\n'), err
}

// VM is a virtual machine.
type VM struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	BIOSUUID string `json:"bios_uuid,omitempty"`
	// HostName is the guest's, as VMware Tools report it.
	HostName string `json:"host_name,omitempty"`
	// GuestFamily is like "linuxGuest", and empty while VMware Tools do not run.
	GuestFamily string       `json:"guest_family,omitempty"`
	Cluster     string       `json:"cluster,omitempty"`
	Controllers []Controller `json:"controllers"`
	Disks       []Disk       `json:"disks"`
}

// Controller is a virtual disk controller.
type Controller struct {
	Key int `json:"key"`
	Bus int `json:"bus"`
	// Type is the API's, such as ParaVirtualSCSIController, or else the summary of the device.
	Type string `json:"type,omitempty"`
}

// Disk is a virtual disk.
type Disk struct {
	Key        int         `json:"key"`
	Label      string      `json:"label"`
	Controller int         `json:"controller"`
	Unit       int         `json:"unit"`
	Size       units.Bytes `json:"size_bytes"`
	UUID       string      `json:"uuid,omitempty"`
	File       string      `json:"file,omitempty"`
	Datastore  string      `json:"datastore,omitempty"`
	// IOPSLimit is the disk's own, beside its policy's. vSphere writes none as -1.
	IOPSLimit int64 `json:"iops_limit,omitempty"`
	// Policy is an ID. It is nil if it was not read, and empty if the disk has none.
	Policy     *string `json:"policy,omitempty"`
	PolicyName string  `json:"-"`
	Compliance string  `json:"compliance,omitempty"`
}

// Policy is a storage policy.
type Policy struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// SystemType is set on some of the policies that vSphere makes, such as VsanDefaultProfile.
	SystemType string `json:"system_type,omitempty"`
	// Rules are those of the namespace VSAN.
	Rules []Capability `json:"vsan_rules"`
}

// Capability is one rule of a policy.
type Capability struct {
	ID    string `json:"id"`
	Value string `json:"value"`
}

// Cluster is a cluster of ESXi hosts. VSAN is nil if its settings were not
// read; otherwise a setting that is nil is off.
type Cluster struct {
	ID                 string   `json:"id"`
	Name               string   `json:"name"`
	Hosts              []Host   `json:"hosts"`
	Datastores         []string `json:"datastores,omitempty"`
	VSANUUID           string   `json:"vsan_uuid,omitempty"`
	VSAN               *bool    `json:"vsan,omitempty"`
	ESA                *bool    `json:"esa,omitempty"`
	Deduplication      *bool    `json:"deduplication,omitempty"`
	PerformanceService *bool    `json:"performance_service,omitempty"`
	// BeforeESA marks the export of a govc too old to print that setting.
	BeforeESA bool `json:"-"`
}

// Host is an ESXi host. Its State is empty if the login may not see it.
type Host struct {
	Name  string `json:"name"`
	State string `json:"state,omitempty"`
}

// Datastore holds disks.
type Datastore struct {
	ID         string      `json:"id"`
	Name       string      `json:"name"`
	Type       string      `json:"type"`
	URL        string      `json:"url,omitempty"`
	Accessible bool        `json:"accessible"`
	Capacity   units.Bytes `json:"capacity_bytes"`
	Free       units.Bytes `json:"free_bytes"`
}
