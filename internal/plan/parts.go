package plan

import (
	"cmp"
	"math"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

// Part is one choice of disks: a set for each of its groups, all alike.
type Part struct {
	Title string
	Role  stack.Role
	// Size and Rate are what each group must hold and sustain.
	Size units.Bytes
	Rate units.Rate
	// Visible is what it must sustain without performance plus, which check cannot see on the host.
	Visible units.Rate
	// Shared is what the VM must let through on the part's way, for it and for all that are busy with it.
	Shared units.Throughput
	// Fast asks for writes in under a millisecond.
	Fast   bool
	Groups []Group
	// Spare keeps as many LUNs free as the part takes, for one --grow.
	Spare bool
}

// Group is a volume group. Each of its volumes is striped over all its disks.
type Group struct {
	Name    string
	Volumes []Volume
}

// Volume is a logical volume that holds one database directory.
type Volume struct {
	Name      string
	Directory stack.Directory
	// Size is zero for the last one, which takes what is left.
	Size units.Bytes
	// Like is the directory whose owner a new volume of an existing host gets.
	Like string
}

// Hot parts are those whose speed counts: a transaction waits for them, or they have a rate to keep.
func (p Part) Hot() bool {
	use := p.Role.Use()
	return use == stack.Data || use == stack.Log || use == stack.Queue || p.Rate.Throughput > 0
}

func InRequestsOf(size units.Bytes, throughput units.Throughput) units.Rate {
	return units.Rate{IOPS: units.IOPS(math.Ceil(float64(throughput) / float64(size))), Throughput: throughput}
}

// Microsoft gives Premium SSD "single-digit" milliseconds, and the other types
// and Write Accelerator less than one.
const (
	UsualLatency = 5 * time.Millisecond
	FastLatency  = time.Millisecond
)

// FastLog reports whether the log's writes must take under a millisecond.
func (n Needs) FastLog() bool {
	return n.Database == stack.HANA || n.LogLatency > 0 && n.LogLatency < UsualLatency
}

// NewVolume names the volume for a directory: ASE's by its convention, others as given.
func NewVolume(role stack.Role, sid, path, name string) (group string, volume Volume) {
	volume = Volume{Name: name, Directory: stack.Directory{Path: path, RealPath: path, Role: role, SID: sid, Origin: Planned, OriginKind: stack.OriginPlanned}}
	if group, conventional, ok := rules.ConventionalNames(volume.Directory); ok {
		volume.Name = conventional
		return group, volume
	}
	return "vg_" + string(role.Database()) + "_" + string(role.Use()), volume
}

// Part makes a part of one group with one volume.
func (n Needs) Part(title string, use stack.Use, path string, size units.Bytes) Part {
	role := stack.RoleOf(n.Database, use)
	group, volume := NewVolume(role, n.SID, path, "lv_"+string(use)+n.SID)
	part := Part{Title: title, Role: role, Size: size, Groups: []Group{{group, []Volume{volume}}}}
	switch use {
	case stack.Data:
		part.Rate, part.Spare = n.DataRate, true
	case stack.Log:
		part.Rate, part.Fast, part.Spare = n.LogRate, n.FastLog(), n.Database == stack.ASE
	case stack.Queue:
		part.Rate, part.Fast, part.Spare = n.QueueRate, n.FastLog(), true
	case stack.Archive:
		// All redo ends up here.
		part.Rate.Throughput = n.LogRate.Throughput
	}
	if stream := n.Stream.highest(); stream > 0 && (use == stack.Data || use == stack.Backup) {
		part.Rate.Throughput = max(part.Rate.Throughput, stream)
	}
	if part.Hot() && n.duringStream() > 0 {
		part.Rate, part.Shared = Higher(part.Rate, InRequestsOf(StreamRequest, part.Rate.Throughput)), n.duringStream()
	}
	return part
}

// Parts lists what the database needs disks for, a mount before those below it.
func (n Needs) Parts() []Part {
	var parts []Part
	var backups string
	switch n.Database {
	case stack.ASE:
		parts, backups = n.aseParts(), "/sybase/"+n.SID+"/backups"
	case stack.HANA:
		parts, backups = []Part{
			n.Part("data", stack.Data, "/hana/data", n.Data),
			n.Part("log", stack.Log, "/hana/log", n.Log),
			n.Part("shared", stack.Shared, "/hana/shared", min(n.Memory, units.TiB)),
			n.Part("/usr/sap", stack.Home, "/usr/sap/"+n.SID, HomeSize),
		}, "/hana/backup"
	case stack.Oracle:
		parts, backups = n.oracleParts(), "/oracle/"+n.SID+"/backups"
	}
	if n.Backup > 0 {
		parts = append(parts, n.Part("backups", stack.Backup, backups, n.Backup))
	}
	return parts
}

const (
	HomeSize = 64 * units.GiB
	// largeTemp is the size above which SAP's temp database gets disks of its own.
	largeTemp = 256 * units.GiB
)

func (n Needs) aseParts() []Part {
	home := "/sybase/" + n.SID
	system := n.Part("system", stack.System, home+"/sybsystem", 8*units.GiB)
	system.Groups[0].Volumes[0].Size = system.Size
	beside := func(use stack.Use, name string, size units.Bytes) {
		_, volume := NewVolume(stack.RoleOf(stack.ASE, use), n.SID, home+"/"+name, "")
		volume.Size = size
		system.Groups[0].Volumes = append(system.Groups[0].Volumes, volume)
		system.Size += size
	}
	beside(stack.System, "sybsecurity", 8*units.GiB)
	beside(stack.System, "sapdiag", 16*units.GiB)
	beside(stack.Temp, "sybtemp", 16*units.GiB)
	var further []Part
	if n.Temp > largeTemp || n.Queue > 0 {
		temp := n.Part("temp", stack.Temp, home+"/saptemp", n.Temp)
		temp.Groups[0].Name = "vg_saptemp"
		further = append(further, temp)
	} else {
		beside(stack.Temp, "saptemp", n.Temp)
	}
	volumes := system.Groups[0].Volumes
	volumes[len(volumes)-1].Size = 0
	if n.Queue > 0 {
		further = append(further, n.Part("queue", stack.Queue, home+"/repdata", n.Queue))
	}
	return append([]Part{
		n.Part("home", stack.Home, home, HomeSize),
		n.Part("data", stack.Data, home+"/sapdata_1", n.Data),
		n.Part("log", stack.Log, home+"/saplog_1", n.Log),
		system,
	}, further...)
}

// oracleParts pairs the redo logs crosswise, so that no log shares a disk with its mirror.
func (n Needs) oracleParts() []Part {
	home := "/oracle/" + n.SID
	redo := n.Part("redo", stack.Log, "", max(n.Log, 2*units.GiB))
	redo.Groups = nil
	for _, pair := range [][2]string{{"A", "B"}, {"B", "A"}} {
		_, original := NewVolume(redo.Role, n.SID, home+"/origlog"+pair[0], "lv_origlog"+pair[0])
		_, mirror := NewVolume(redo.Role, n.SID, home+"/mirrlog"+pair[1], "lv_mirrlog"+pair[1])
		original.Size = redo.Size / 2 / units.GiB * units.GiB
		redo.Groups = append(redo.Groups, Group{"vg_oracle_redo" + pair[0], []Volume{original, mirror}})
	}
	return []Part{
		n.Part("home", stack.Home, home, HomeSize),
		n.Part("data", stack.Data, home+"/sapdata1", n.Data),
		redo,
		n.Part("archive", stack.Archive, home+"/oraarch", n.archiveSize()),
	}
}

// archiveHolds is the time in which a failed backup of the archive must be mended, or the database stops.
const archiveHolds = 4 * time.Hour

func (n Needs) archiveSize() units.Bytes {
	redo := units.Bytes(float64(n.LogRate.Throughput) * archiveHolds.Seconds())
	return cmp.Or(n.Archive, WholeGiB(max(n.Data/10, 128*units.GiB, redo)))
}
