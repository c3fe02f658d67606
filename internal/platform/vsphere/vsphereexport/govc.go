package vsphereexport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"reflect"
	"strconv"
	"strings"

	"sapwood/internal/base/units"
)

// The types below pick from govc's JSON. Older releases start their names with
// a capital, which the decoder accepts too.

type reference struct{ Value string }

type export struct {
	Devices         []device
	VirtualMachines []struct {
		Self   reference
		Name   string
		Config *struct {
			UUID     string
			Template bool
			Hardware struct{ Device []device }
		}
		Guest struct{ HostName, GuestFamily string }
	}
	Policies []struct{ Profile profile }
	Clusters []struct {
		Path string
		Info struct {
			Enabled, VsanEsaEnabled *bool
			DefaultConfig           struct{ UUID string }
			DataEfficiencyConfig    *struct{ DedupEnabled *bool }
			PerfsvcConfig           struct{ Enabled *bool }
		}
	}
	Datastores []struct {
		Self    reference
		Summary struct {
			Name, Type, URL     string
			Accessible          bool
			Capacity, FreeSpace units.Bytes
		}
	}
	About struct{ APIVersion string }
}

type device struct {
	Key, ControllerKey, UnitNumber int
	// Type is given by device.info only.
	Type            string
	DeviceInfo      struct{ Label, Summary string }
	BusNumber       *int
	CapacityInKB    *units.Bytes
	CapacityInBytes units.Bytes
	Backing         struct {
		UUID, FileName string
		Datastore      reference
	}
	StorageIOAllocation struct{ Limit int64 }
}

type profile struct {
	ProfileID                      struct{ UniqueID string }
	Name, SystemCreatedProfileType string
	Constraints                    struct {
		SubProfiles []struct {
			Capability []struct {
				ID         struct{ Namespace, ID string }
				Constraint []struct {
					PropertyInstance []struct {
						Operator string
						Value    json.RawMessage
					}
				}
			}
		}
	}
}

func (i *Inventory) addExport(document json.RawMessage) error {
	var e export
	if err := json.Unmarshal(document, &e); err != nil {
		return err
	}
	if reflect.ValueOf(e).IsZero() {
		i.Gaps = append(i.Gaps, "Among govc's exports is a JSON document that is not used: it holds no VM, device, policy, cluster, datastore or version.")
	}
	i.APIVersion = cmp.Or(e.About.APIVersion, i.APIVersion)
	if vm := withDevices(VM{}, e.Devices); len(vm.Disks) > 0 {
		i.VMs = append(i.VMs, vm)
	}
	for _, vm := range e.VirtualMachines {
		switch {
		case vm.Config == nil:
			i.Gaps = append(i.Gaps, fmt.Sprintf("The VM %s is not judged: govc's export has no configuration for it.", cmp.Or(vm.Name, vm.Self.Value)))
		case vm.Config.Template:
			i.Gaps = append(i.Gaps, fmt.Sprintf("%s is a template, and is not judged.", vm.Name))
		default:
			i.VMs = append(i.VMs, withDevices(VM{ID: vm.Self.Value, Name: vm.Name, BIOSUUID: vm.Config.UUID, HostName: vm.Guest.HostName, GuestFamily: vm.Guest.GuestFamily}, vm.Config.Hardware.Device))
		}
	}
	for _, policy := range e.Policies {
		if policy.Profile.ProfileID.UniqueID != "" {
			i.Policies = append(i.Policies, policy.Profile.policy())
		}
	}
	for _, c := range e.Clusters {
		cluster := Cluster{Name: path.Base(c.Path), VSAN: c.Info.Enabled, ESA: c.Info.VsanEsaEnabled,
			VSANUUID: c.Info.DefaultConfig.UUID, PerformanceService: c.Info.PerfsvcConfig.Enabled}
		if efficiency := c.Info.DataEfficiencyConfig; efficiency != nil {
			cluster.Deduplication = efficiency.DedupEnabled
		}
		// Releases that start names with a capital print even unset fields, if they know them.
		cluster.BeforeESA = bytes.Contains(document, []byte(`"DefaultConfig"`)) && !bytes.Contains(document, []byte(`"VsanEsaEnabled"`))
		if c.Path != "" {
			i.Clusters = append(i.Clusters, cluster)
		}
	}
	for _, store := range e.Datastores {
		if s := store.Summary; store.Self.Value != "" {
			i.Datastores = append(i.Datastores, Datastore{store.Self.Value, s.Name, s.Type, s.URL, s.Accessible, s.Capacity, s.FreeSpace})
		}
	}
	return nil
}

func withDevices(vm VM, devices []device) VM {
	for _, d := range devices {
		switch {
		case d.BusNumber != nil:
			vm.Controllers = append(vm.Controllers, Controller{d.Key, *d.BusNumber, cmp.Or(d.Type, d.DeviceInfo.Summary)})
		case d.CapacityInKB != nil:
			vm.Disks = append(vm.Disks, Disk{
				Key: d.Key, Label: d.DeviceInfo.Label, Controller: d.ControllerKey, Unit: d.UnitNumber,
				Size: cmp.Or(d.CapacityInBytes, *d.CapacityInKB*units.KiB), UUID: d.Backing.UUID, File: d.Backing.FileName,
				Datastore: d.Backing.Datastore.Value, IOPSLimit: d.StorageIOAllocation.Limit,
			})
		}
	}
	return vm
}

func (p profile) policy() Policy {
	policy := Policy{ID: p.ProfileID.UniqueID, Name: p.Name, SystemType: p.SystemCreatedProfileType}
	for _, ruleSet := range p.Constraints.SubProfiles {
		for _, capability := range ruleSet.Capability {
			var values []string
			for _, constraint := range capability.Constraint {
				for _, property := range constraint.PropertyInstance {
					values = append(values, property.Operator+" "+strings.Trim(string(property.Value), `"`))
				}
			}
			policy.AddRule(capability.ID.Namespace, capability.ID.ID, values)
		}
	}
	return policy
}

// addListing reads the output of govc vm.policy.ls.
func (i *Inventory) addListing(document json.RawMessage) error {
	var rows []struct {
		Name, PolicyName string
		ID               struct{ Key string }
		PolicyID         *string
		Compliance       struct{ ComplianceStatus string }
	}
	if err := json.Unmarshal(document, &rows); err != nil {
		return err
	}
	first := len(i.Listings)
	for _, row := range rows {
		vm, keyText, isDisk := strings.Cut(row.ID.Key, ":")
		if !isDisk {
			continue
		}
		key, err := strconv.Atoi(keyText)
		if err != nil {
			return fmt.Errorf("%q names no disk of a VM", row.ID.Key)
		}
		if len(i.Listings) == first || i.Listings[len(i.Listings)-1].ID != vm {
			i.Listings = append(i.Listings, VM{ID: vm})
		}
		listing := &i.Listings[len(i.Listings)-1]
		listing.Disks = append(listing.Disks, Disk{Key: key, Label: row.Name, Policy: row.PolicyID, PolicyName: row.PolicyName, Compliance: row.Compliance.ComplianceStatus})
	}
	if len(i.Listings) == first {
		return errors.New("the list of policies names no disk")
	}
	return nil
}
