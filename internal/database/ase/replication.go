package ase

import (
	"strings"

	"sapwood/internal/model/stack"
	"sapwood/internal/plan/runbook"
)

// replication follows the planned failover of SAP's KBA 2165143, and the rolling order of the HADR Users Guide.
var replication = runbook.Replication{
	Title:  "ASE HADR",
	RoleOf: hadrRole,
	InSync: "In sap_status path, all paths from the primary must be Active. Then stop the Fault Manager.",
	TakeOver: func(*stack.Host) string {
		return "in the Replication Management Agent, run sap_failover, wait until sap_status task shows it completed, then run sap_host_available for this node"
	},
	Leave: "Then stop this node's Replication Server and agent. The primary's log grows until they are back: see that it has room.",
	Rejoin: "Start this node's Replication Server and agent. Wait until sap_status path shows all paths from the primary Active and caught up, " +
		"and start the Fault Manager.",
}

// hadrRole takes the role from any node's sap_status, which lists them all.
func hadrRole(host *stack.Host, sid string) runbook.Role {
	role := runbook.Unseen
	if len(host.Peers) > 0 || len(queueVolumes(host, sid)) > 0 {
		role = runbook.Member
	}
	for _, node := range append([]*stack.Host{host}, host.Peers...) {
		for _, instance := range node.InstancesOf(Kind) {
			server := Of(instance)
			if server == nil || instance.Name != sid {
				continue
			}
			if node == host && server.InHADR.Known {
				if !server.InHADR.Value {
					return runbook.Alone
				}
				role = runbook.Member
			}
			for _, site := range server.HADRStatus.Value.Sites {
				switch {
				case !strings.EqualFold(shortName(site.Host), shortName(host.Name)):
				case strings.EqualFold(site.Role, "Primary"):
					return runbook.Primary
				case strings.Contains(strings.ToLower(site.Role), "standby"):
					return runbook.Standby
				}
			}
		}
	}
	return role
}

// shortName drops a domain or a port.
func shortName(name string) string {
	return name[:strings.IndexAny(name+".", ".:")]
}
