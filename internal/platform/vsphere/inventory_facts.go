package vsphere

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/vsphere/vsphereexport"
	"sapwood/internal/platform/vsphere/vspherevm"
)

// inventoryFacts turns an inventory into Facts for each of its VMs, in their order.
func inventoryFacts(inventory *vsphereexport.Inventory) []collect.Facts {
	v := virtualSite{inventory, map[string]vspherevm.Policy{}, map[string]vsphereexport.Datastore{}}
	for _, policy := range inventory.Policies {
		v.policies[policy.ID] = policy.Values()
	}
	for _, store := range inventory.Datastores {
		v.datastores[store.ID] = store
	}
	all := make([]collect.Facts, len(inventory.VMs))
	for i, vm := range inventory.VMs {
		disks := make([]vspherevm.VirtualDisk, len(vm.Disks))
		for j, disk := range vm.Disks {
			disks[j] = v.disk(vm, disk)
		}
		name := vm.Name
		if _, file, ok := strings.Cut(firstFile(vm), "] "); name == "" && ok {
			name = strings.TrimSuffix(path.Base(file), ".vmdk") // vSphere names it after the VM
		}
		name = cmp.Or(name, vm.ID)
		all[i] = collect.Facts{View: collect.Outside, ComputerName: vm.HostName, Host: stack.Host{
			Name: name, Platform: vspherevm.Platform, Collected: inventory.Collected, Identity: stack.Identity{BIOSUUID: vm.BIOSUUID},
			OS:  stack.OS{Family: stack.FamilyIn(vm.GuestFamily)},
			Own: &vspherevm.Facts{Name: name, Disks: stack.Seen(disks, "the VM's hardware in vSphere")}, Gaps: slices.Clone(inventory.Gaps),
		}}
	}
	return all
}

func firstFile(vm vsphereexport.VM) string {
	if len(vm.Disks) == 0 {
		return ""
	}
	return vm.Disks[0].File
}

type virtualSite struct {
	*vsphereexport.Inventory
	policies   map[string]vspherevm.Policy
	datastores map[string]vsphereexport.Datastore
}

// lacks says why something is unknown, and which export would show it.
func (v virtualSite) lacks(what, govcCommand string) string {
	if v.Format != "" {
		return "the recording does not show " + what
	}
	command, arguments, _ := strings.Cut(govcCommand, " ")
	return fmt.Sprintf(`no export shows %s: add the output of "govc %s"`, what, strings.TrimSpace(command+" -json "+arguments))
}

var (
	otherDatastores = []string{"vmfs", "nfs", "nfs41", "vvol", "pmem", "cifs", "vffs", "vsand"}
	uuidSeparators  = strings.NewReplacer("-", "", " ", "")
)

func (v virtualSite) disk(vm vsphereexport.VM, disk vsphereexport.Disk) vspherevm.VirtualDisk {
	store, storeSeen := v.datastores[disk.Datastore]
	virtual := vspherevm.VirtualDisk{
		Label: cmp.Or(disk.Label, fmt.Sprint("disk ", disk.Key)), Size: disk.Size, Unit: disk.Unit,
		UUID:       strings.ToLower(uuidSeparators.Replace(disk.UUID)),
		Controller: virtualController(vm, disk.Controller), IOPSLimit: units.IOPS(max(disk.IOPSLimit, 0)),
		Policy: v.policy(disk), Cluster: v.cluster(vm, store),
		Compliance: stack.Fact[string]{Value: disk.Compliance, Known: disk.Compliance != "", Origin: "vCenter's last compliance check"},
		Datastore:  vspherevm.Datastore{Name: store.Name, Type: store.Type, Usage: stack.Missing[stack.Usage](v.lacks("the datastore's space", "datastore.info"))},
	}
	virtual.Policy.Value = virtual.Policy.Value.On(virtual.Cluster)
	if disk.Compliance == "" {
		virtual.Compliance.Origin = "vCenter gave no compliance for the disk"
	}
	if storeSeen {
		virtual.Datastore.Accessible = stack.Seen(store.Accessible, "the datastore's summary")
	} else if name, _, ok := strings.Cut(disk.File, "] "); ok {
		virtual.Datastore.Name = strings.TrimPrefix(name, "[")
	}
	if store.Accessible && store.Capacity > 0 && store.Free >= 0 && store.Free <= store.Capacity {
		virtual.Datastore.Usage = stack.Seen(stack.Usage{Used: store.Capacity - store.Free, Available: store.Free}, "the datastore's summary")
	}
	switch kind := strings.ToLower(store.Type); {
	case kind == "vsan" || slices.Contains(otherDatastores, kind):
		virtual.OnVSAN = stack.Seen(kind == "vsan", "the datastore's summary")
	case virtual.Policy.Value.ForVSAN:
		virtual.OnVSAN = stack.Seen(true, virtual.Policy.Origin)
	default:
		virtual.OnVSAN = stack.Missing[bool](v.lacks("whether the datastore is vSAN", "datastore.info"))
	}
	return virtual
}

func (v virtualSite) policy(disk vsphereexport.Disk) stack.Fact[vspherevm.Policy] {
	const origin = "the disk's storage policy"
	if disk.Policy == nil {
		return stack.Missing[vspherevm.Policy](v.lacks("the disk's policy", "vm.policy.ls -vm NAME"))
	}
	if policy, known := v.policies[*disk.Policy]; known || *disk.Policy == "" {
		return stack.Seen(policy, origin)
	}
	return stack.Missing[vspherevm.Policy](v.lacks(fmt.Sprintf("the rules of the policy %q", cmp.Or(disk.PolicyName, *disk.Policy)), "storage.policy.info"))
}

// controllerWords are found in the API's type names and in devices' summaries.
var controllerWords = []struct {
	word, bus string
	kind      vspherevm.ControllerKind
}{
	{"paravirtual", "SCSI", vspherevm.PVSCSI}, {"pvscsi", "SCSI", vspherevm.PVSCSI}, {"lsi", "SCSI", vspherevm.LSILogic}, {"buslogic", "SCSI", vspherevm.BusLogic},
	{"nvme", "NVMe", vspherevm.VirtualNVMe}, {"ahci", "SATA", vspherevm.SATA}, {"sata", "SATA", vspherevm.SATA}, {"ide", "IDE", vspherevm.IDE},
}

func virtualController(vm vsphereexport.VM, key int) vspherevm.Controller {
	for _, controller := range vm.Controllers {
		for _, known := range controllerWords {
			if controller.Key == key && strings.Contains(strings.ToLower(controller.Type), known.word) {
				return vspherevm.Controller{Name: fmt.Sprint(known.bus, " ", controller.Bus), Kind: known.kind}
			}
		}
	}
	if key == 0 {
		return vspherevm.Controller{}
	}
	return vspherevm.Controller{Name: fmt.Sprint("controller ", key)}
}

// storingCluster is not always the VM's: a cluster can mount another's vSAN
// datastore, whose URL then holds the owner's UUID.
func (v virtualSite) storingCluster(vm vsphereexport.VM, store vsphereexport.Datastore) *vsphereexport.Cluster {
	var mounting, own, possible []*vsphereexport.Cluster
	for i := range v.Clusters {
		cluster := &v.Clusters[i]
		if id := strings.ReplaceAll(cluster.VSANUUID, "-", ""); id != "" && strings.Contains(strings.ReplaceAll(store.URL, "-", ""), "vsan:"+id) {
			return cluster
		}
		if cluster.VSAN != nil && !*cluster.VSAN {
			continue
		}
		if slices.Contains(cluster.Datastores, store.ID) {
			mounting = append(mounting, cluster)
		}
		if cluster.ID == vm.Cluster {
			own = append(own, cluster)
		}
		possible = append(possible, cluster)
	}
	switch {
	case v.Format == "" && len(possible) == 1 && (possible[0].VSANUUID == "" || !strings.Contains(store.URL, "vsan:")):
		return possible[0]
	case v.Format != "" && len(own) == 1 && (len(mounting) <= 1 || !strings.Contains(store.URL, "vsan:")):
		return own[0]
	default:
		return nil
	}
}

func (v virtualSite) cluster(vm vsphereexport.VM, store vsphereexport.Datastore) vspherevm.VSANCluster {
	cluster := v.storingCluster(vm, store)
	why := "the cluster's vSAN settings"
	if cluster == nil {
		cluster, why = &vsphereexport.Cluster{}, "which cluster stores the disk"
	}
	why = v.lacks(why, "vsan.info")
	origin := "the cluster " + cluster.Name
	setting := func(value *bool) stack.Fact[bool] {
		if value == nil && cluster.VSAN == nil {
			return stack.Missing[bool](why)
		}
		// vCenter leaves out what is off, and VMware's Terraform provider reads it so.
		return stack.Seen(value != nil && *value, origin)
	}
	result := vspherevm.VSANCluster{
		Name: cluster.Name, Architecture: stack.Missing[vspherevm.Architecture](why),
		Deduplication: setting(cluster.Deduplication), PerformanceService: setting(cluster.PerformanceService),
		Disconnected: stack.Missing[[]string](`the state of a host was not seen; only "sapwood collect --vsphere" shows it, to a login that may see the hosts`),
	}
	major, _, _ := strings.Cut(v.APIVersion, ".")
	switch release, err := strconv.Atoi(major); {
	case cluster.ESA != nil && *cluster.ESA:
		result.Architecture = stack.Seen(vspherevm.ESA, origin)
	case cluster.ESA != nil, cluster.VSAN != nil && !cluster.BeforeESA:
		result.Architecture = stack.Seen(vspherevm.OSA, origin)
	case err == nil && release < 8:
		result.Architecture = stack.Seen(vspherevm.OSA, "vSphere "+v.APIVersion+", which has no ESA")
	case err == nil && cluster.BeforeESA:
		result.Architecture.Origin = "the govc that made the export is older than ESA: export again with a newer one"
	case err != nil && cluster.Name != "":
		result.Architecture.Origin = v.lacks("whether vSphere is older than ESA", "about")
	}
	var disconnected []string
	complete := len(cluster.Hosts) > 0
	for _, host := range cluster.Hosts {
		switch host.State {
		case "connected":
		case "disconnected", "notResponding":
			disconnected = append(disconnected, host.Name)
		default:
			complete = false
		}
	}
	if len(cluster.Hosts) > 0 {
		result.Hosts = stack.Seen(len(cluster.Hosts), origin)
	}
	if complete || len(disconnected) > 0 {
		result.Disconnected = stack.Seen(disconnected, origin)
	}
	return result
}
