package hana

import (
	"sapwood/internal/model/stack"
	"sapwood/internal/plan/runbook"
)

// replication takes over as SAPHanaSR_maintenance_examples(7) and Red Hat's maintenance procedures do.
var replication = runbook.Replication{
	Title:  "HANA system replication",
	RoleOf: replicationRole,
	InSync: "On the primary, systemReplicationStatus.py must show ACTIVE for every service.",
	TakeOver: func(host *stack.Host) string {
		if host.Cluster != nil {
			return "have the cluster move HANA's multi-state resource (crm resource move, or pcs resource move), see that this node is registered as secondary, and clear the move's constraint"
		}
		return "stop HANA here, run hdbnsutil -sr_takeover on the secondary, point the clients to it, register this node with hdbnsutil -sr_register, and start it"
	},
	Leave:  "Switch full sync off (hdbnsutil -sr_fullsync --disable on the primary) if it is on, or the primary halts while this node is down.",
	Rejoin: "Wait until systemReplicationStatus.py on the primary shows ACTIVE, and switch full sync on again if it was.",
}

// replicationRole takes a cluster for a sign of replication, since Pacemaker runs HANA in no other way.
func replicationRole(host *stack.Host, sid string) runbook.Role {
	for _, instance := range host.InstancesOf(Kind) {
		if Of(instance) == nil || instance.Name != sid {
			continue
		}
		switch Of(instance).ReplicationMode {
		case "primary":
			return runbook.Primary
		case "sync", "syncmem", "async":
			return runbook.Standby
		}
	}
	if host.Cluster != nil {
		return runbook.Member
	}
	return runbook.Unseen
}
