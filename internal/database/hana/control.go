package hana

import "sapwood/internal/model/fix"

// control stops HANA through the host agent or, in a cluster, by sapcontrol as SAPHanaSR's procedure does.
type control struct{}

const hostAgent = fix.HostAgent("hdb")

func (control) Stop(system fix.System) []fix.Action {
	if system.Host.Cluster == nil {
		return hostAgent.Stop(system)
	}
	return sapcontrol(system, "StopSystem", "WaitforStopped")
}

func (control) Start(system fix.System) []fix.Action {
	if system.Host.Cluster == nil {
		return hostAgent.Start(system)
	}
	return sapcontrol(system, "StartSystem", "WaitforStarted")
}

func (control) Resource(system fix.System) fix.Word {
	return system.Ask("HANA_RESOURCE", system.Title()+"'s multi-state resource (msl_... or mst_... in crm_mon -1r)")
}

func (control) ShowReplication() fix.Action { return fix.Run("SAPHanaSR-showAttr") }

// sapcontrol waits up to an hour, since StopSystem and StartSystem return before the work is done.
func sapcontrol(system fix.System, function, wait string) []fix.Action {
	number := system.Ask("INSTANCE_NUMBER", "the two digits of "+system.Title()+"'s instance")
	call := fix.Run(fix.HostAgentDir+"sapcontrol", "-nr").With(number).And("-function")
	return []fix.Action{call.And(function, "HDB"), call.And(wait, "3600", "10")}
}
