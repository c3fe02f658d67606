package vcenter_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vmware/govmomi/pbm"
	"github.com/vmware/govmomi/pbm/methods"
	pbmsim "github.com/vmware/govmomi/pbm/simulator"
	pbmtypes "github.com/vmware/govmomi/pbm/types"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vsan"
	vsansim "github.com/vmware/govmomi/vsan/simulator"
	vsantypes "github.com/vmware/govmomi/vsan/types"
)

const (
	user     = "reader@vsphere.local"
	password = "s3cr3t/p@ss"
)

// estate is a simulated vCenter with one vSAN cluster. Its VM hana01 is that
// of ../vsphereexport/testdata/guest.json.
type estate struct {
	*simulator.Server
	mutex  sync.Mutex
	called []string
	denied string
}

// handle notes each call, and refuses those that start with e.denied.
func (e *estate) handle(_ *simulator.Context, method *simulator.Method) (mo.Reference, types.BaseMethodFault) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if !slices.Contains(e.called, method.Name) {
		e.called = append(e.called, method.Name)
	}
	if e.denied != "" && strings.HasPrefix(method.Name, e.denied) {
		privilege := "System.View"
		if strings.HasPrefix(method.Name, "Pbm") {
			privilege = "StorageProfile.View"
		}
		return nil, &types.NoPermission{PrivilegeId: privilege}
	}
	return nil, nil
}

func newEstate(t testing.TB) *estate {
	model := simulator.VPX()
	model.Host, model.ClusterHost = 0, 4
	t.Cleanup(model.Remove)
	if err := model.Create(); err != nil {
		t.Fatal(err)
	}
	e, registry := &estate{}, model.Map()
	store := registry.Any("Datastore").(*simulator.Datastore)
	store.Summary.Name, store.Summary.Type, store.Summary.Url = "vsanDatastore", "vsan", "ds:///vmfs/volumes/vsan:52aa000000000000-0000000000000001/"
	store.Summary.Capacity, store.Summary.FreeSpace = 40<<40, 16<<40
	for _, entity := range registry.All("VirtualMachine") {
		if vm := entity.(*simulator.VirtualMachine); vm.Name == "DC0_C0_RP0_VM0" {
			buildHANA(vm, store.Self)
		}
	}

	policies := pbmsim.New()
	manager := types.ManagedObjectReference{Type: "PbmProfileProfileManager", Value: "ProfileManager"}
	policies.Put(&profileManager{policies.Get(manager).(*pbmsim.ProfileManager)})
	policies.Put(&complianceManager{types.ManagedObjectReference{Type: "PbmComplianceManager", Value: "complianceManager"}})
	health := vsansim.New()
	config := &vsantypes.VsanConfigInfoEx{DataEfficiencyConfig: &vsantypes.VsanDataEfficiencyConfig{}, PerfsvcConfig: &vsantypes.VsanPerfsvcConfig{Enabled: true}}
	config.Enabled, config.VsanEsaEnabled = new(true), new(false)
	config.DefaultConfig = &types.VsanClusterConfigInfoHostDefaultInfo{Uuid: "52aa0000-0000-0000-0000-000000000001"}
	health.Get(vsan.VsanVcClusterConfigSystemInstance).(*vsansim.ClusterConfigSystem).Config =
		map[types.ManagedObjectReference]*vsantypes.VsanConfigInfoEx{registry.Any("ClusterComputeResource").Reference(): config}
	registry.Handler, policies.Handler, health.Handler = e.handle, e.handle, e.handle
	model.Service.RegisterSDK(policies)
	model.Service.RegisterSDK(health)
	model.Service.TLS = &tls.Config{}
	model.Service.Listen = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(user, password)}
	log.SetOutput(io.Discard) // the server logs each handshake that a client breaks off
	e.Server = model.Service.NewServer()
	t.Cleanup(e.Close)
	return e
}

// buildHANA gives system, data and log a disk and a controller each.
func buildHANA(vm *simulator.VirtualMachine, store types.ManagedObjectReference) {
	vm.Name, vm.Config.Uuid, vm.Guest.HostName = "hana01", "42010203-0405-0607-0809-0a0b0c0d0e0f", "hana01.example.com"
	vm.Config.Annotation, vm.Config.Hardware.Device = "root: note-secret", nil
	for i := range int32(3) {
		controller := &types.ParaVirtualSCSIController{}
		controller.Key, controller.BusNumber = 1000+i, i
		controller.DeviceInfo = &types.Description{Label: fmt.Sprint("SCSI controller ", i), Summary: "VMware paravirtual SCSI"}
		backing := &types.VirtualDiskFlatVer2BackingInfo{Uuid: fmt.Sprint("6000C290-0000-0000-0000-00000000000", i)}
		backing.FileName, backing.Datastore = "[vsanDatastore] 5f3c/hana01"+[]string{"", "_1", "_2"}[i]+".vmdk", &store
		disk := &types.VirtualDisk{CapacityInKB: 1 << 30, CapacityInBytes: 1 << 40, StorageIOAllocation: &types.StorageIOAllocationInfo{Limit: new(int64(-1))}}
		disk.Key, disk.ControllerKey, disk.UnitNumber, disk.Backing = 2000+16*i, controller.Key, new(int32(0)), backing
		disk.DeviceInfo = &types.Description{Label: fmt.Sprint("Hard disk ", i+1)}
		vm.Config.Hardware.Device = append(vm.Config.Hardware.Device, controller, disk)
	}
}

// profileManager adds what the simulator lacks: disks that have a policy.
type profileManager struct{ *pbmsim.ProfileManager }

const defaultPolicy = "aa6d5a82-1c88-45da-85d3-3d74b91a5bad"

func policyOf(key string) []pbmtypes.PbmProfileId {
	_, disk, _ := strings.Cut(key, ":")
	if id := map[string]string{"2000": defaultPolicy, "2016": "hana-data", "2032": "hana-log"}[disk]; id != "" {
		return []pbmtypes.PbmProfileId{{UniqueId: id}}
	}
	return nil
}

func (*profileManager) PbmQueryAssociatedProfile(request *pbmtypes.PbmQueryAssociatedProfile) soap.HasFault {
	return &methods.PbmQueryAssociatedProfileBody{Res: &pbmtypes.PbmQueryAssociatedProfileResponse{Returnval: policyOf(request.Entity.Key)}}
}

// PbmQueryAssociatedProfiles leaves out the log's disk, which must then be asked for singly.
func (*profileManager) PbmQueryAssociatedProfiles(request *pbmtypes.PbmQueryAssociatedProfiles) soap.HasFault {
	response := &pbmtypes.PbmQueryAssociatedProfilesResponse{}
	for _, entity := range request.Entities {
		if !strings.HasSuffix(entity.Key, ":2032") {
			response.Returnval = append(response.Returnval, pbmtypes.PbmQueryProfileResult{Object: entity, ProfileId: policyOf(entity.Key)})
		}
	}
	return &methods.PbmQueryAssociatedProfilesBody{Res: response}
}

func (m *profileManager) PbmRetrieveContent(*pbmtypes.PbmRetrieveContent) soap.HasFault {
	body := m.ProfileManager.PbmRetrieveContent(&pbmtypes.PbmRetrieveContent{ProfileIds: []pbmtypes.PbmProfileId{{UniqueId: defaultPolicy}}})
	response := body.(*methods.PbmRetrieveContentBody).Res
	response.Returnval = append(response.Returnval,
		profile("hana-data", "hostFailuresToTolerate:int:1", "proportionalCapacity:int:100", "stripeWidth:int:8"),
		profile("hana-log", "replicaPreference:string:RAID-5/6 (Erasure Coding) - Capacity", "checksumDisabled:bool:true", "iopsLimit:int:5000"))
	return body
}

func profile(name string, rules ...string) pbmtypes.BasePbmProfile {
	var wanted pbm.CapabilityProfileCreateSpec
	for _, rule := range rules {
		parts := strings.Split(rule, ":")
		wanted.CapabilityList = append(wanted.CapabilityList,
			pbm.Capability{Namespace: "VSAN", ID: parts[0], PropertyList: []pbm.Property{{ID: parts[0], DataType: parts[1], Value: parts[2]}}})
	}
	spec, err := pbm.CreateCapabilityProfileSpec(wanted)
	if err != nil {
		panic(err)
	}
	return &pbmtypes.PbmCapabilityProfile{PbmProfile: pbmtypes.PbmProfile{ProfileId: pbmtypes.PbmProfileId{UniqueId: name}, Name: name}, Constraints: spec.Constraints}
}

type complianceManager struct{ types.ManagedObjectReference }

func (*complianceManager) PbmFetchComplianceResult(request *pbmtypes.PbmFetchComplianceResult) soap.HasFault {
	response := &pbmtypes.PbmFetchComplianceResultResponse{}
	for _, entity := range request.Entities {
		response.Returnval = append(response.Returnval, pbmtypes.PbmComplianceResult{Entity: entity, ComplianceStatus: "compliant"})
	}
	return &methods.PbmFetchComplianceResultBody{Res: response}
}

func (e *estate) deny(prefix string) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.denied = prefix
}

func (e *estate) calls() []string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return slices.Clone(e.called)
}
