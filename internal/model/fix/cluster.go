package fix

import (
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// The order of the steps is that of SAPHanaSR_maintenance_examples(7) for crm,
// and that of Red Hat's guides to SAP HANA clusters for pcs.

func (o outage) usesCRM() bool {
	return strings.HasPrefix(o.host.OS.ID, "sles") || strings.Contains(o.host.OS.ID, "suse")
}

// settled waits until the cluster has no action pending.
var settled = Run("crm_resource", "--wait")

// replicated returns the systems that have a multi-state resource.
func (o outage) replicated() []controlled {
	return slices.DeleteFunc(o.systems(), func(s controlled) bool { _, ok := s.control.(Replicated); return !ok })
}

// failsOver reports whether the database moves between the nodes with its mounts. No input shows where it will be
// in the window, and to mount or start it on a second node would corrupt it.
func (o outage) failsOver() bool {
	if o.host.Cluster == nil {
		return false
	}
	runsOnEach := len(o.replicated()) > 0
	moves := func(volume *stack.Volume) bool {
		byCluster := volume.Owner.Value == stack.Pacemaker || !volume.Owner.Known && volume.Mount != "/" && len(o.host.FstabEntries(volume.Mount)) == 0
		if volume.Device == nil {
			return byCluster && !volume.SelfManaged && !runsOnEach
		}
		return byCluster && (volume.Device.Layer(stack.OtherDevice) != nil || // such as DRBD
			o.host.AnyDiskUnder(volume.Device, func(disk *stack.Disk) bool { return disk.Attachment.Value.Shared || !disk.Attachment.Known }))
	}
	elsewhere := func(mount string) bool { return !runsOnEach && o.host.Volume(mount) == nil }
	return slices.ContainsFunc(o.host.DatabaseVolumes(), moves) || slices.ContainsFunc(o.host.Cluster.Mounts.Value, elsewhere)
}

// onResources gives a crm command for each of them.
func (o outage) onResources(verb string, rest ...string) []Action {
	var actions []Action
	for _, s := range o.replicated() {
		actions = append(actions, Run("crm", "resource", verb).With(s.control.(Replicated).Resource(s.System)).And(rest...))
	}
	return actions
}

// lookAtCluster is a step of its own, since a person must judge it before the maintenance hides all.
func (o outage) lookAtCluster() []Step {
	if o.host.Cluster == nil || o.host.OS.Family == stack.AIX {
		return nil
	}
	status := Run("pcs", "status", "--full")
	if o.usesCRM() {
		status = Run("crm_mon", "-1r")
	}
	return []Step{{Say: "Go on only if all nodes are online, and no resource has failed.", Do: []Action{status}, Review: true}}
}

func (o outage) enterMaintenance() Step {
	const say = "Put the cluster in maintenance, or it will fail over or fence this node."
	switch {
	case o.host.OS.Family == stack.AIX:
		return Do("Under PowerHA, suspend the monitoring of the application until the end.")
	case o.host.Cluster == nil:
		return Do("Confirm that no cluster is active. If there is one, keep it in maintenance until the end.", ExpectNoActiveCluster{})
	case o.usesCRM():
		actions := append([]Action{settled}, o.onResources("maintenance", "on")...)
		return Do(say, append(actions, Run("crm", "maintenance", "on"))...)
	default:
		return Do(say, settled, Run("pcs", "property", "set", "maintenance-mode=true"))
	}
}

// clusterService starts or stops the cluster on all nodes.
func (o outage) clusterService(verb string) Action {
	if o.usesCRM() {
		return Run("crm", "cluster", "run", "crm cluster "+verb)
	}
	return Run("pcs", "cluster", verb, "--all", "--wait")
}

// leaveMaintenance lets the cluster see the resources' state before it may act on it.
func (o outage) leaveMaintenance() []Step {
	if o.host.OS.Family == stack.AIX {
		return []Step{ByHand("Under PowerHA, resume the monitoring of the application.")}
	}
	if o.host.Cluster == nil {
		return nil
	}
	const refresh, end = "Let the cluster detect the state of its resources.", "End the maintenance."
	verify := ByHand("See that all nodes are online, and that each resource has the state and role that it had when the maintenance began.")
	status := Run("crm_mon", "-1r")
	switch replicated := o.replicated(); {
	case !o.usesCRM():
		status = Run("pcs", "status", "--full")
		return []Step{Do(refresh, Run("pcs", "resource", "refresh"), settled, status), verify,
			Do(end, Run("pcs", "property", "set", "maintenance-mode=false"), status)}
	case len(replicated) == 0:
		return []Step{Do(refresh, Run("crm", "resource", "refresh"), settled, status), verify, Do(end, Run("crm", "maintenance", "off"), status)}
	default:
		return []Step{
			Do("Make the cluster ready for operations. "+replicated[0].Kind.Title()+"'s resource stays in maintenance.", Run("crm", "maintenance", "off"), settled),
			Do(refresh, append(o.onResources("refresh"), settled, status, replicated[0].control.(Replicated).ShowReplication())...), verify,
			Do(end, append(o.onResources("maintenance", "off"), status)...),
		}
	}
}
