package vcenter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/session"
	"github.com/vmware/govmomi/view"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/platform/vsphere/vsphereexport"
)

// Recording is what could be read. Its Gaps say what could not.
type Recording struct {
	vsphereexport.Inventory
	// Denied is true if a missing privilege is among the causes.
	Denied bool
}

type recorder struct {
	Recording
	client *vim25.Client
}

// Record reads the VMs whose names match a pattern of path.Match in any letter
// case, or all of them, with what they are stored on.
func Record(ctx context.Context, login Login, patterns []string, now time.Time) (*Recording, error) {
	client, err := login.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectDeadline)
		defer cancel()
		_ = session.NewManager(client).Logout(soon) // the session also ends by itself
	}()
	r := &recorder{client: client}
	r.Inventory = vsphereexport.Inventory{Format: vsphereexport.Format, Version: vsphereexport.Version, Collected: now.UTC().Truncate(time.Second), APIVersion: client.ServiceContent.About.ApiVersion}
	hosts, err := r.readVMs(ctx, patterns)
	if err != nil {
		return nil, err
	}
	r.readDatastores(ctx)
	if client.IsVC() {
		r.readClusters(ctx, hosts)
		r.readPolicies(ctx)
	} else {
		r.Gaps = append(r.Gaps, "An ESXi host knows neither storage policies nor its cluster: collect from vCenter.")
	}
	return &r.Recording, ctx.Err()
}

// gap notes what could not be read, and reports whether there was an error.
func (r *recorder) gap(what string, err error, privilege string) bool {
	if err == nil {
		return false
	}
	text := fmt.Sprintf("%s could not be read, since %s.", what, cause(err))
	if isDenied(err) {
		r.Denied, text = true, text+" Give it "+privilege+"."
	}
	r.Gaps = lists.AppendNew(r.Gaps, text)
	return true
}

const readOnlyRole = "the Read-only role on vCenter, propagated to children"

// retrieve reads all objects of a type that the login sees, or only those given.
// One that it may not read spoils no other.
func retrieve[T any](ctx context.Context, r *recorder, only []types.ManagedObjectReference, properties ...string) ([]T, error) {
	var contents []types.ObjectContent
	kind := reflect.TypeFor[T]().Name()
	if only == nil {
		container, err := view.NewManager(r.client).CreateContainerView(ctx, r.client.ServiceContent.RootFolder, []string{kind}, true)
		if err == nil {
			err = container.Retrieve(ctx, []string{kind}, properties, &contents)
		}
		if err != nil {
			return nil, err
		}
	}
	for batch := range slices.Chunk(only, batchSize) {
		var part []types.ObjectContent
		if err := property.DefaultCollector(r.client).Retrieve(ctx, batch, properties, &part); err != nil {
			return nil, err
		}
		contents = append(contents, part...)
	}
	var objects []T
	for _, content := range contents {
		object, err := mo.ObjectContentToType(content)
		if typed, ok := object.(T); !r.gap("Some objects of the type "+kind, err, readOnlyRole) && ok {
			objects = append(objects, typed)
		}
	}
	return objects, nil
}

// batchSize keeps each answer of a large vCenter short.
const batchSize = 200

func (r *recorder) chooseVMs(ctx context.Context, patterns []string) ([]types.ManagedObjectReference, error) {
	all, err := retrieve[mo.VirtualMachine](ctx, r, nil, "name")
	switch {
	case isDenied(err):
		return nil, fmt.Errorf("the VMs could not be read, since %s: give it %s", cause(err), readOnlyRole)
	case err != nil:
		return nil, errors.New("the VMs could not be read, since " + cause(err))
	case len(all) == 0:
		return nil, errors.New("the login sees no VM: give it " + readOnlyRole)
	}
	var chosen []types.ManagedObjectReference
	unused := slices.Clone(patterns)
	for _, vm := range all {
		matches := func(pattern string) bool {
			ok, _ := path.Match(strings.ToLower(pattern), strings.ToLower(vm.Name))
			return ok || pattern == vm.Name
		}
		if unused = slices.DeleteFunc(unused, matches); len(patterns) == 0 || slices.ContainsFunc(patterns, matches) {
			chosen = append(chosen, vm.Self)
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("none of the %d VMs that the login sees is named %q", len(all), unused[0])
	}
	return chosen, nil
}

// readVMs returns the ESXi host of each VM, by their IDs.
func (r *recorder) readVMs(ctx context.Context, patterns []string) (map[string]string, error) {
	chosen, err := r.chooseVMs(ctx, patterns)
	if err != nil {
		return nil, err
	}
	// Annotations and extraConfig are never asked for: people keep passwords there.
	vms, err := retrieve[mo.VirtualMachine](ctx, r, chosen, "name", "config.uuid", "config.template", "config.hardware.device", "guest.hostName", "guest.guestFamily", "runtime.host")
	if err != nil {
		return nil, errors.New("the VMs could not be read, since " + cause(err))
	}
	hosts := map[string]string{}
	for _, found := range vms {
		if found.Config == nil {
			r.Gaps = append(r.Gaps, fmt.Sprintf("vCenter cannot reach the VM %s, so it is left out.", found.Name))
		}
		if found.Config == nil || found.Config.Template {
			continue
		}
		vm := vsphereexport.VM{ID: found.Self.Value, Name: found.Name, BIOSUUID: found.Config.Uuid}
		if found.Guest != nil {
			vm.HostName, vm.GuestFamily = found.Guest.HostName, found.Guest.GuestFamily
		}
		if found.Runtime.Host != nil {
			hosts[vm.ID] = found.Runtime.Host.Value
		}
		addDevices(&vm, found.Config.Hardware.Device)
		r.VMs = append(r.VMs, vm)
	}
	if len(r.VMs) == 0 {
		return nil, errors.New(strings.Join(append([]string{"no VM could be read; templates are left out."}, r.Gaps...), "\n"))
	}
	slices.SortFunc(r.VMs, func(a, b vsphereexport.VM) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
	})
	return hosts, nil
}

func addDevices(vm *vsphereexport.VM, devices []types.BaseVirtualDevice) {
	for _, device := range devices {
		if disk, ok := device.(*types.VirtualDisk); ok {
			vm.Disks = append(vm.Disks, diskOf(disk))
		}
	}
	for _, device := range devices {
		key := int(device.GetVirtualDevice().Key)
		controller, ok := device.(types.BaseVirtualController)
		if ok && slices.ContainsFunc(vm.Disks, func(disk vsphereexport.Disk) bool { return disk.Controller == key }) {
			vm.Controllers = append(vm.Controllers, vsphereexport.Controller{Key: key, Bus: int(controller.GetVirtualController().BusNumber), Type: reflect.TypeOf(device).Elem().Name()})
		}
	}
}

func diskOf(device *types.VirtualDisk) vsphereexport.Disk {
	disk := vsphereexport.Disk{Key: int(device.Key), Controller: int(device.ControllerKey), Size: cmp.Or(units.Bytes(device.CapacityInBytes), units.Bytes(device.CapacityInKB)*units.KiB)}
	if device.DeviceInfo != nil {
		disk.Label = device.DeviceInfo.GetDescription().Label
	}
	if device.UnitNumber != nil {
		disk.Unit = int(*device.UnitNumber)
	}
	if allocation := device.StorageIOAllocation; allocation != nil && allocation.Limit != nil {
		disk.IOPSLimit = *allocation.Limit
	}
	if backing, ok := device.Backing.(types.BaseVirtualDeviceFileBackingInfo); ok {
		file := backing.GetVirtualDeviceFileBackingInfo()
		if disk.File = file.FileName; file.Datastore != nil {
			disk.Datastore = file.Datastore.Value
		}
	}
	switch backing := device.Backing.(type) {
	case *types.VirtualDiskFlatVer2BackingInfo:
		disk.UUID = backing.Uuid
	case *types.VirtualDiskSeSparseBackingInfo:
		disk.UUID = backing.Uuid
	case *types.VirtualDiskSparseVer2BackingInfo:
		disk.UUID = backing.Uuid
	}
	return disk
}
