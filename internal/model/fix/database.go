package fix

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

const hostAgent = "/usr/sap/hostctrl/exe/"

// SID is asked for where no evidence names the system.
var SID = Input{"SID", "the database's system ID"}

// hostAgentTypes are the SAP Host Agent's words for the databases.
var hostAgentTypes = map[stack.Database]string{stack.ASE: "syb", stack.HANA: "hdb", stack.Oracle: "ora"}

// StopDatabase has the SAP Host Agent stop a database with its services, such as Oracle's listener.
func StopDatabase(kind stack.Database, sid Word) Command {
	return hostControl("StopDatabase", kind, sid)
}

// StartDatabase undoes StopDatabase.
func StartDatabase(kind stack.Database, sid Word) Command {
	return hostControl("StartDatabase", kind, sid)
}

// hostControl follows ClusterLabs' sapdb.sh, less its -force: here a stop may be refused.
func hostControl(function string, kind stack.Database, sid Word) Command {
	return Run(hostAgent+"saphostctrl", "-function", function, "-dbname").With(sid).And("-dbtype", hostAgentTypes[kind], "-service")
}

// system is one database on the host.
type system struct {
	kind stack.Database
	// sid is empty if it was not seen; unseen then asks for it.
	sid    string
	unseen Input
	// replicated is true for HANA in a cluster, which SAPHanaSR's procedure stops by sapcontrol.
	replicated bool
}

// systems returns the databases that must stop, each once.
func (o outage) systems() []system {
	var systems []system
	for _, directory := range o.databases {
		kind := directory.Role.Database()
		if hostAgentTypes[kind] == "" {
			continue
		}
		// A directory that names no system may serve any of them.
		sids := []string{directory.SID}
		if seen := sidsOn(o.host, kind); directory.SID == "" && len(seen) > 0 {
			sids = seen
		}
		for _, sid := range sids {
			if o.host.IsStraySID(kind, sid) || slices.ContainsFunc(systems, func(s system) bool { return s.kind == kind && s.sid == sid }) {
				continue
			}
			found := system{kind, sid, Input{SID.Name, "the system ID of " + kind.Title()}, kind == stack.HANA && o.host.Cluster != nil}
			if slices.ContainsFunc(systems, func(s system) bool { return s.sid == "" }) {
				found.unseen.Name = inputName(SID.Name, string(kind))
			}
			systems = append(systems, found)
		}
	}
	return systems
}

func sidsOn(host *stack.Host, kind stack.Database) []string {
	var sids []string
	for _, volume := range host.Volumes {
		for _, directory := range volume.Directories {
			if directory.Role.Database() == kind && directory.SID != "" {
				sids = append(sids, directory.SID)
			}
		}
	}
	for _, instance := range host.InstancesOf(kind) {
		if instance.Name != "" {
			sids = append(sids, instance.Name)
		}
	}
	slices.Sort(sids)
	return slices.Compact(sids)
}

func (s system) stop() []Action {
	if s.replicated {
		return []Action{s.sapcontrol("StopSystem", "HDB"), s.sapcontrol("WaitforStopped", hanaPatience, "10")}
	}
	return []Action{StopDatabase(s.kind, Known(s.sid, s.unseen))}
}

func (s system) start() []Action {
	if s.replicated {
		return []Action{s.sapcontrol("StartSystem", "HDB"), s.sapcontrol("WaitforStarted", hanaPatience, "10")}
	}
	return []Action{StartDatabase(s.kind, Known(s.sid, s.unseen))}
}

// hanaPatience is in seconds. StopSystem and StartSystem return before the work is done.
const hanaPatience = "3600"

func (s system) sapcontrol(function ...string) Command {
	number := Ask(inputName("INSTANCE_NUMBER", s.sid), "the two digits of "+s.title()+"'s instance")
	return Run(hostAgent+"sapcontrol", "-nr").With(number).And("-function").And(function...)
}

func (s system) title() string { return cmp.Or(strings.ToUpper(s.sid), s.kind.Title()) }
