package ase

import (
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/database/ase/isql"
	"sapwood/internal/database/ase/sssd"
	"sapwood/internal/model/stack"
)

// Server is what is known of an ASE server. A list that is not Known may
// still hold the part that was read.
type Server struct {
	Version  string
	PageSize stack.Fact[units.Bytes]
	Devices  stack.Fact[[]Device]
	// Fragments say what each database keeps on each device.
	Fragments stack.Fact[[]Fragment]
	// Settings are the values in force, by their names in lower case.
	Settings stack.Fact[map[string]int64]
	// Expanding names the segments that grow by themselves.
	Expanding  stack.Fact[[]Segment]
	FactTables stack.Fact[[]FactTable]
	IO         stack.Fact[[]DeviceIO]
	Sysmon     stack.Fact[Sysmon]
	InHADR     stack.Fact[bool]
	HADRStatus stack.Fact[HADRStatus]
	Start      stack.Fact[StartTrace]
	Lookup     stack.Fact[UserLookup]
	SSSD       stack.Fact[SSSD]
}

// Of returns what an instance of ASE says of itself, or nil.
func Of(instance *stack.Instance) *Server {
	own, _ := instance.Own.(*Server)
	return own
}

// Device is a database device.
type Device struct {
	stack.Place
	Name            string
	Number          int64
	Size            units.Bytes
	DirectIO, DSync bool
	// FlagsInWords is true where ASE spelled the two flags out. Otherwise they
	// come from status bits, and SAP does not document that of directio.
	FlagsInWords bool
	Raw          bool
}

// Fragment is the space that one database holds on one device for one purpose.
type Fragment struct {
	Database string
	// Device is the device's Number.
	Device int64
	Size   units.Bytes
	// Use is System or Temp for such databases, and Data for users'.
	Use                 stack.Use
	HoldsData, HoldsLog bool
}

// IsHole reports space that a shrink gave back. It belongs to no device.
func (f Fragment) IsHole() bool { return f.Device < 0 || !f.HoldsData && !f.HoldsLog }

// FragmentsOn returns what lies on a device.
func (a *Server) FragmentsOn(device Device) []Fragment {
	return lists.Filter(a.Fragments.Value, func(f Fragment) bool { return f.Device == device.Number && !f.IsHole() })
}

// UsesOf returns what a device is for. Without fragments it goes by the names
// that SAP's installer gives, and is empty for any other.
func (a *Server) UsesOf(device Device, sid string) []stack.Use {
	var uses []stack.Use
	for _, fragment := range a.FragmentsOn(device) {
		use := fragment.Use
		if use == stack.Data && !fragment.HoldsData {
			use = stack.Log
		}
		uses = lists.AppendNew(uses, use)
	}
	if slices.Contains(uses, stack.System) { // tempdb always has a few pages on the master device
		uses = slices.DeleteFunc(uses, func(use stack.Use) bool { return use == stack.Temp })
	}
	if len(uses) > 0 || a.Fragments.Known {
		return uses
	}
	switch name := strings.ToLower(device.Name); {
	case strings.HasPrefix(name, strings.ToLower(sid)+"_data_"):
		return []stack.Use{stack.Data}
	case strings.HasPrefix(name, strings.ToLower(sid)+"_log_"):
		return []stack.Use{stack.Log}
	case strings.HasPrefix(name, "tempdb"), strings.HasPrefix(name, "saptempdb"):
		return []stack.Use{stack.Temp}
	case slices.Contains([]string{"master", "sysprocsdev", "systemdbdev", "sybmgmtdev"}, name):
		return []stack.Use{stack.System}
	default:
		return nil
	}
}

// LogSizes returns the size of the log of each user database. Without
// fragments, it is that of the devices named SID_log_N.
func (a *Server) LogSizes(sid string) stack.Fact[map[string]units.Bytes] {
	sizes := map[string]units.Bytes{}
	if a.Fragments.Known {
		for _, fragment := range a.Fragments.Value {
			if fragment.Use == stack.Data && fragment.HoldsLog && !fragment.IsHole() {
				sizes[fragment.Database] += fragment.Size
			}
		}
		return stack.Seen(sizes, a.Fragments.Origin)
	}
	for _, device := range a.Devices.Value {
		if slices.Contains(a.UsesOf(device, sid), stack.Log) {
			sizes[sid] += device.Size
		}
	}
	if !a.Devices.Known || a.Fragments.Asked() || len(sizes) == 0 {
		return stack.Missing[map[string]units.Bytes](a.Fragments.Origin)
	}
	return stack.Seen(sizes, a.Devices.Origin)
}

// FactTable is a BW fact table with the counts of its data partitions.
type FactTable struct {
	Database, Owner, Name string
	Partitions, Empty     int64
	// Uncounted partitions have no statistics, and may or may not be empty.
	Uncounted int64
}

// Droppable estimates what SAP's report will drop: it counts one less.
func (t FactTable) Droppable() int64 { return max(t.Empty-1, 0) }

// DeviceIO is the I/O of one device.
type DeviceIO struct {
	Device string
	// SinceStart is unknown once a counter has visibly wrapped.
	SinceStart stack.Fact[stack.IOTime]
	// Sample is what happened between the script's two readings.
	Sample stack.IOTime
}

// enoughIOs is where ASE's clock, which ticks every 100 ms, gives a usable average.
const enoughIOs = 1000

// Sampled reports whether the sample has enough I/Os to go before the totals.
func (io DeviceIO) Sampled() bool { return io.Sample.Count >= enoughIOs }

// Telling reports whether there were enough I/Os to judge.
func (io DeviceIO) Telling() bool {
	return io.Sampled() || io.SinceStart.Known && io.SinceStart.Value.Count >= enoughIOs
}

// AverageMS is the latency to judge.
func (io DeviceIO) AverageMS() float64 {
	if io.Sampled() {
		return io.Sample.AverageMS()
	}
	return io.SinceStart.Value.AverageMS()
}

// Sysmon is the disk section of sp_sysmon.
type Sysmon struct {
	// Delayed has one entry for each cause that the report got to.
	Delayed []DelayedIO
	// Whole is true if it got to all four causes.
	Whole                     bool
	Synchronous, Asynchronous stack.Fact[int64]
	Devices                   []isql.Activity
}

// DelayedIO counts the I/Os that one limit held up.
type DelayedIO struct {
	// Cause is in sp_sysmon's words, in lower case: "disk i/o structures".
	Cause string
	Count int64
}

// HADRStatus is the answer to "sap_status path".
type HADRStatus struct {
	Sites []HADRSite
	Paths []HADRPath
	// Whole is false for output that is cut short.
	Whole bool
}

// HADRSite is one node. Its values are in the agent's words.
type HADRSite struct {
	Name, Host string
	// Role is "Primary" or "Standby", and Activity "Active" or "Inactive".
	Role, Activity string
	// Mode is the synchronization that is configured, State the one in force.
	Mode, State       string
	ReplicationServer string
}

// IsPrimary reports whether the site takes the users' work now.
func (s HADRSite) IsPrimary() bool {
	return strings.EqualFold(s.Role, "Primary") && strings.EqualFold(s.Activity, "Active")
}

// HADRPath is the replication of one database from one site to another.
type HADRPath struct {
	From, To, Database, State string
	Latency                   stack.Fact[time.Duration]
}

// Name is as sap_status writes it.
func (p HADRPath) Name() string { return p.From + "." + p.To + "." + p.Database }

// StartTrace is what the SAP host agent logged about starting ASE.
type StartTrace struct {
	// Lost is true if it logged that the process was no longer found: fault 127.
	Lost bool
	// Error is the first error of any kind.
	Error string
}

// UserLookup is how long "id USER" took.
type UserLookup struct {
	User string
	Took time.Duration
	// Answered is false if sapwood stopped waiting after Took.
	Answered, Exists bool
}

// SSSD is the daemon's configuration, with conf.d applied.
type SSSD struct {
	// Domains are the active ones. There are none where SSSD is not set up.
	Domains []SSSDDomain
	// SnippetsUnseen is true for a file that came without its conf.d.
	SnippetsUnseen bool
	// AskedFirst is true if nsswitch.conf puts sss before the local files.
	AskedFirst bool
	// Filtered are the users whom SSSD never looks up.
	Filtered []string
}

// SSSDDomain is one [domain/NAME] section.
type SSSDDomain struct {
	Name                                     string
	Enumerate, SubdomainEnumerate, Referrals sssd.Setting
	// LDAPToAD is true for the ldap provider with Active Directory's schema.
	LDAPToAD           bool
	IgnoreGroupMembers bool
}

// queueVolumes returns the volumes that hold a system's replication queues.
func queueVolumes(h *stack.Host, sid string) []*stack.Volume {
	return h.VolumesOf(sid, stack.RoleOf(Kind, stack.Queue))
}

// Writes says how the device's writes reach the disk: "raw", "directio", "dsync" or "cached".
func (d Device) Writes() string {
	switch {
	case d.Raw:
		return "raw"
	case d.DirectIO:
		return "directio"
	case d.DSync:
		return "dsync"
	default:
		return "cached"
	}
}

// Segment is a segment of a database, such as its logsegment.
type Segment struct{ Database, Name string }

func (s Segment) String() string { return s.Database + " " + s.Name }
