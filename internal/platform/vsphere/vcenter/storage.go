package vcenter

import (
	"context"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vsan"

	"sapwood/internal/base/units"
	"sapwood/internal/platform/vsphere/vsphereexport"
)

func (r *recorder) readDatastores(ctx context.Context) {
	used := map[string]bool{}
	for _, vm := range r.VMs {
		for _, disk := range vm.Disks {
			used[disk.Datastore] = true
		}
	}
	stores, err := retrieve[mo.Datastore](ctx, r, nil, "summary")
	r.gap("The datastores", err, readOnlyRole)
	for _, store := range stores {
		if s := store.Summary; used[store.Self.Value] {
			r.Datastores = append(r.Datastores, vsphereexport.Datastore{ID: store.Self.Value, Name: s.Name, Type: s.Type, URL: s.Url,
				Accessible: s.Accessible, Capacity: units.Bytes(s.Capacity), Free: units.Bytes(s.FreeSpace)})
		}
	}
	slices.SortFunc(r.Datastores, func(a, b vsphereexport.Datastore) int { return strings.Compare(a.ID, b.ID) })
}

// readClusters keeps those that run a recorded VM or mount its datastore.
func (r *recorder) readClusters(ctx context.Context, hostOfVM map[string]string) {
	clusters, err := retrieve[mo.ClusterComputeResource](ctx, r, nil, "name", "host", "datastore")
	r.gap("The clusters", err, readOnlyRole)
	found, err := retrieve[mo.HostSystem](ctx, r, nil, "name", "runtime.connectionState")
	r.gap("The ESXi hosts", err, readOnlyRole)
	hosts := map[string]vsphereexport.Host{}
	for _, host := range found {
		hosts[host.Self.Value] = vsphereexport.Host{Name: host.Name, State: string(host.Runtime.ConnectionState)}
	}
	slices.SortFunc(clusters, func(a, b mo.ClusterComputeResource) int { return strings.Compare(a.Self.Value, b.Self.Value) })
	for _, c := range clusters {
		cluster, members, runsOne := vsphereexport.Cluster{ID: c.Self.Value, Name: c.Name}, map[string]bool{}, false
		for _, reference := range c.Host {
			host, seen := hosts[reference.Value]
			if !seen {
				host.Name = reference.Value
			}
			cluster.Hosts, members[reference.Value] = append(cluster.Hosts, host), true
		}
		for i := range r.VMs {
			if members[hostOfVM[r.VMs[i].ID]] {
				r.VMs[i].Cluster, runsOne = cluster.ID, true
			}
		}
		for _, store := range r.Datastores {
			if slices.ContainsFunc(c.Datastore, func(mounted types.ManagedObjectReference) bool { return mounted.Value == store.ID }) {
				cluster.Datastores = append(cluster.Datastores, store.ID)
			}
		}
		if runsOne || len(cluster.Datastores) > 0 {
			r.gap("The vSAN settings of "+c.Name, r.readVSAN(ctx, c.Self, &cluster), readOnlyRole)
			r.Clusters = append(r.Clusters, cluster)
		}
	}
}

func (r *recorder) readVSAN(ctx context.Context, reference types.ManagedObjectReference, cluster *vsphereexport.Cluster) error {
	client, err := vsan.NewClient(ctx, r.client)
	if err != nil {
		return err
	}
	config, err := client.VsanClusterGetConfig(ctx, reference)
	if err != nil {
		return err
	}
	cluster.VSAN, cluster.ESA = config.Enabled, config.VsanEsaEnabled
	if config.DefaultConfig != nil {
		cluster.VSANUUID = config.DefaultConfig.Uuid
	}
	if config.DataEfficiencyConfig != nil {
		cluster.Deduplication = &config.DataEfficiencyConfig.DedupEnabled
	}
	if config.PerfsvcConfig != nil {
		cluster.PerformanceService = &config.PerfsvcConfig.Enabled
	}
	return nil
}
