package awsrules

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/aws/awschange"
	"sapwood/internal/platform/aws/catalog"
	"sapwood/internal/platform/aws/ec2"
)

var (
	ssdTypes = []ec2.VolumeType{ec2.GP3, ec2.IO2, ec2.GP2, ec2.IO1}
	hddTypes = []ec2.VolumeType{ec2.ST1, ec2.SC1, ec2.Magnetic}
)

// allows reports whether disk-type passes a type under a role.
func allows(role stack.Role, name ec2.VolumeType) bool {
	return slices.Contains(ssdTypes, name) || slices.Contains(hddTypes, name) && (role.Use() == stack.Backup || role.Use() == stack.Archive)
}

var diskType = rules.Rule{
	ID:      "disk-type",
	Title:   "Database files lie on gp3, io2, gp2 or io1",
	Problem: "Database files are on a hard disk volume",
	Task:    "Convert the volume to gp3",
	Why:     "AWS's hard disk volumes are made for large sequential requests, and give a few hundred IOPS at most. For HANA's data and log, only the SSD types are certified.",
	Verdicts: "In production, st1, sc1 and standard fail under HANA's data or log, and warn under another database's. Outside production, and under " +
		"software or shared files, they inform. Backups and archived logs may lie on any type. gp3 informs under HANA's log on a Xen instance.",
	Sources: []rules.Source{hanaGuide, typesGuide},
	Check: func(a *rules.Audit) {
		for _, disk := range a.DatabaseDisks() {
			finding := judgeType(a, disk)
			if finding.Status.IsFault() {
				finding.Change = convertToGP3(a, disk)
			}
			a.OnDisk(disk, finding)
		}
	},
}

func judgeType(a *rules.Audit, disk *stack.Disk) rules.Finding {
	volume, roles := ec2.Behind(disk), a.RolesOn(disk)
	finding := rules.Finding{Status: rules.Pass, Got: string(volume.Type), Want: "gp3, io2, gp2 or io1", Seen: disk.Attachment.Origin}
	onlySoftware := len(roles) > 0 && lists.All(roles, func(role stack.Role) bool {
		return allows(role, volume.Type) || role.Use() == stack.Home || role.Use() == stack.Shared
	})
	switch {
	case !disk.Attachment.Known:
		return rules.NotSeen(cmp.Or(disk.Attachment.Origin, catalog.Unprovisioned))
	case volume.Type == "":
		return rules.NotSeen(cmp.Or(volume.Conflict, catalog.Unprovisioned))
	case volume.Type == ec2.GP3 && catalog.Of(a.Model).Size.Value.Xen && slices.Contains(roles, "hana-log"):
		finding.Status, finding.Want, finding.Why = rules.Info, "io2, or a Nitro instance", "On Xen instances, gp3 may miss the latency that HANA's log needs."
	case slices.Contains(ssdTypes, volume.Type):
	case !slices.Contains(hddTypes, volume.Type):
		return rules.NotSeen("sapwood knows of no guidance from AWS for the volume type " + finding.Got)
	case len(roles) > 0 && lists.All(roles, func(role stack.Role) bool { return allows(role, volume.Type) }):
		finding.Want = "any type, for backups and archived logs"
	case onlySoftware || !a.Host.InProduction():
		finding.Status = rules.Info
	case slices.ContainsFunc(roles, func(role stack.Role) bool { return Least(role).Known() }):
		finding.Status = rules.Fail
	default:
		finding.Status = rules.Warn
	}
	return finding
}

func convertToGP3(a *rules.Audit, disk *stack.Disk) *change.Change {
	// Under HANA, the conversion is also hana-performance's fix, since EBS takes only one change at a time.
	for _, volume := range a.Host.VolumesOn(disk) {
		if slices.Contains(a.VolumesOf(hana), volume) && !a.Misplaced(volume) {
			if faster := judgeRates(a, volume).Change; faster != nil {
				return faster
			}
		}
	}
	disks := lists.Filter(a.Peers(disk), func(peer *stack.Disk) bool { return judgeType(a, peer).Status.IsFault() })
	return a.Once("convert "+strings.Join(rules.DiskNames(disks), " "), func() *change.Change {
		return awschange.Volumes(a.Model, disks, lists.Map(disks, func(disk *stack.Disk) ec2.Volume {
			wanted, _ := catalog.Of(a.Model).Provision(ec2.Behind(disk), ec2.GP3, a.Model.Rate(disk.Attachment.Value).Value.Rate)
			return wanted
		}))
	})
}

var instanceStore = rules.Rule{
	ID:       "temp-disk",
	Title:    "Nothing that must last lies on instance store",
	Problem:  "Database files are on instance store",
	Task:     "Move the database files from instance store to EBS",
	Why:      "Instance store belongs to the physical server. It is wiped whenever the instance stops, and is lost with a failed drive.",
	Verdicts: "A temporary database informs, backups warn, and every other directory fails.",
	Sources:  []rules.Source{storeGuide, hanaGuide},
	Check: func(a *rules.Audit) {
		// Without a model, a serial number or an export, a disk may be either.
		size := catalog.Of(a.Model).Size
		if open := lists.Filter(a.DatabaseDisks(), func(disk *stack.Disk) bool { return ec2.Behind(disk).ID == "" && !disk.Attachment.Known }); len(open) > 0 &&
			(!size.Known || size.Value.InstanceStore) && !slices.ContainsFunc(a.Host.DatabaseVolumes(), func(v *stack.Volume) bool { return a.Host.Lies(v, stack.TempDisk) }) {
			a.OnHost(a.Host.VolumesOn(open...), rules.NotSeen("nothing tells EBS from instance store for "+prose.List(rules.DiskNames(open))))
			return
		}
		a.JudgeTempDisk("instance store")
	},
}

var nvmeTimeout = rules.Rule{
	ID:       "nvme-timeout",
	Title:    "EBS volumes on NVMe wait for an answer as long as Linux can",
	Problem:  "The NVMe timeout is too short for EBS",
	Task:     "Raise the NVMe timeout to its highest value",
	Why:      "EBS may take longer to answer than Linux's default of 30 s. Linux then fails the I/O, and the file system shuts down.",
	Verdicts: "AWS recommends the highest value, which is 4294967295, and 255 on old kernels. Less than 255 s warns.",
	Sources:  []rules.Source{nvmeGuide},
	Check: func(a *rules.Audit) {
		highest := uint32(math.MaxUint32)
		if release, ok := stack.ReleaseNumber(a.Host.OS.Kernel); !ok || release < 415 { // until 4.15 the parameter was one byte
			highest = math.MaxUint8
		}
		a.JudgeNVMeTimeout(math.MaxUint8, highest)
	},
}

// ebs implements rules.Disks.
type ebs struct{}

func (ebs) Kind(a *rules.Audit, disk *stack.Disk, stripe []*stack.Disk) stack.Fact[string] {
	volume, rating := ec2.Behind(disk), a.Model.Rate(disk.Attachment.Value)
	switch {
	case !disk.Attachment.Known:
		return stack.Missing[string](cmp.Or(disk.Attachment.Origin, catalog.Unprovisioned))
	case rating.Known:
		return stack.Seen(string(volume.Type)+" with "+rating.Value.Rate.String(), disk.Attachment.Origin)
	case volume.Type != "" && slices.ContainsFunc(stripe, func(other *stack.Disk) bool { return ec2.Behind(other).Type != volume.Type }):
		return stack.Seen(string(volume.Type), disk.Attachment.Origin)
	}
	return stack.Missing[string](rating.Origin)
}

// Align raises all to the fastest, on gp3 unless one was bought for its latency. If that costs more, it only advises.
func (ebs) Align(a *rules.Audit, stripe []*stack.Disk, _ bool) (*change.Change, *fix.Fix) {
	name, fastest := ec2.GP3, units.Rate{}
	for _, disk := range stripe {
		fastest = units.Higher(fastest, a.Model.Rate(disk.Attachment.Value).Value.Rate)
	}
	if lists.All(stripe, func(disk *stack.Disk) bool {
		return ec2.Behind(disk).Type == ec2.IO1 || ec2.Behind(disk).Type == ec2.IO2
	}) {
		name = ec2.IO2
	}
	var wanted []ec2.Volume
	for _, disk := range stripe {
		volume, reaches := catalog.Of(a.Model).Provision(ec2.Behind(disk), name, fastest)
		if wanted = append(wanted, volume); !reaches {
			return nil, nil
		}
	}
	if costsMore(a, stripe, wanted) {
		return nil, rules.Advice("Raising all to "+fastest.String()+" would raise the bill, so measure at a busy time first. "+
			`If the load reaches the slowest volume's limit, "sapwood runbook", given the result, raises all alike. If not, lower the faster ones.`, fix.WatchDisks)
	}
	return awschange.Volumes(a.Model, stripe, wanted), nil
}

func (ebs) Cache(*stack.Disk) (string, bool)                 { return "", false }
func (ebs) FastAlone(*stack.Disk) bool                       { return true }
func (ebs) WantedSector(stack.Role, *stack.Disk) units.Bytes { return 0 }

func (ebs) Detach(a *rules.Audit, disk *stack.Disk, prepare []fix.Step) (*fix.Fix, units.Money) {
	return awschange.Detach(a, disk, prepare)
}
