package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// audit is one pass of the rules over one host.
type audit struct {
	host     *stack.Host
	model    *limits.Model
	rule     *Rule
	findings []Finding
	// moves holds one runbook per directory, however many rules ask for it.
	moves map[string]*fix.Fix
	// reattachments does the same for each set of disks.
	reattachments map[string]*fix.Fix
	takenLUNs     map[int]bool
	newGroups     []string
	// carried holds the volumes on each disk, which most rules ask for again and again.
	carried map[string][]*stack.Volume
}

func newAudit(model *limits.Model) *audit {
	a := &audit{host: model.Host, model: model, moves: map[string]*fix.Fix{}, reattachments: map[string]*fix.Fix{},
		takenLUNs: map[int]bool{}, carried: map[string][]*stack.Volume{}}
	for i := range a.host.Volumes {
		for _, name := range a.host.Volumes[i].Device.NeededDiskNames() {
			a.carried[name] = append(a.carried[name], &a.host.Volumes[i])
		}
	}
	return a
}

func (a *audit) report(subject, where string, mounts []string, finding Finding) {
	finding.Rule, finding.Subject, finding.Where, finding.Mounts = a.rule, subject, where, mounts
	a.findings = append(a.findings, finding)
}

func (a *audit) onHost(volumes []*stack.Volume, finding Finding) {
	a.report("host", "", mountsOf(volumes), finding)
}

func (a *audit) onMount(mount string, finding Finding) {
	a.report("mount:"+mount, mount, []string{mount}, finding)
}

func (a *audit) onDisk(disk *stack.Disk, finding Finding) {
	subject := "disk:" + disk.Name
	if disk.LUN.Known {
		subject = fmt.Sprint("lun:", disk.LUN.Value)
	}
	a.report(subject, disk.Label(), mountsOf(a.carried[disk.Name]), finding)
}

func unknown(why string) Finding { return Finding{Status: Unknown, Seen: why} }

func mountsOf(volumes []*stack.Volume) []string {
	var mounts []string
	for _, volume := range volumes {
		mounts = append(mounts, volume.Mount)
	}
	return mounts
}

// onDataDisks returns the database volumes that the layout rules judge. For
// those on the OS or temp disk, the one advice is to move.
func (a *audit) onDataDisks(uses ...stack.Use) []*stack.Volume {
	return slices.DeleteFunc(a.host.DatabaseVolumes(uses...), func(volume *stack.Volume) bool {
		return volume.Device == nil || a.misplaced(volume) || len(a.directories(volume, uses...)) == 0
	})
}

func (a *audit) misplaced(volume *stack.Volume) bool {
	return volume.Mount == "/" || slices.ContainsFunc(a.host.Disks, func(disk stack.Disk) bool {
		return (disk.Kind == stack.OSDisk || disk.Kind == stack.TempDisk) && slices.Contains(a.carried[disk.Name], volume) &&
			a.host.Lies(volume, disk.Kind)
	})
}

// directories returns a volume's database directories with one of the uses,
// or with any. An empty one that waits for a mount of its own does not count.
func (a *audit) directories(volume *stack.Volume, uses ...stack.Use) []stack.Directory {
	return slices.DeleteFunc(slices.Clone(volume.Directories), func(directory stack.Directory) bool {
		_, waits := a.awaitedMount(volume, directory)
		return len(uses) > 0 && !slices.Contains(uses, directory.Role.Use()) || waits && directory.Empty
	})
}

// awaited is a mount that is set up, but not mounted.
type awaited struct {
	mount string
	// onDemand is true if its absence is normal, as on a cluster's passive node.
	onDemand bool
}

func (a *audit) awaitedMount(volume *stack.Volume, directory stack.Directory) (awaited, bool) {
	between := func(mount string) bool {
		return mount != volume.Mount && stack.Within(mount, volume.Mount) && stack.Within(directory.RealPath, mount)
	}
	if a.host.Cluster != nil {
		if i := slices.IndexFunc(a.host.Cluster.Mounts.Value, between); i >= 0 {
			return awaited{a.host.Cluster.Mounts.Value[i], true}, true
		}
	}
	for _, entry := range a.host.Fstab.Value {
		if between(entry.Mount) {
			return awaited{entry.Mount, slices.Contains(entry.Options, "noauto") || slices.Contains(entry.Options, "x-systemd.automount")}, true
		}
	}
	return awaited{}, false
}

// rolesOn returns the database roles that a disk carries.
func (a *audit) rolesOn(disk *stack.Disk) []stack.Role {
	var roles []stack.Role
	for _, volume := range a.carried[disk.Name] {
		if volume.IsASM() {
			continue // the advice by role is for file systems
		}
		for _, directory := range a.directories(volume) {
			if !slices.Contains(roles, directory.Role) {
				roles = append(roles, directory.Role)
			}
		}
	}
	return roles
}

// azureDatabaseDisks returns the data disks that hold database files, raw or
// in a file system. Off Azure there are none.
func (a *audit) azureDatabaseDisks() []*stack.Disk {
	var disks []*stack.Disk
	for i := range a.host.Disks {
		disk := &a.host.Disks[i]
		if a.host.VM != nil && disk.Kind == stack.DataDisk && (len(a.rolesOn(disk)) > 0 || disk.Claim.Value.IsDatabase()) {
			disks = append(disks, disk)
		}
	}
	return disks
}

// peers returns the disks that are changed in one go with a disk: those of
// its volumes, itself included.
func (a *audit) peers(disk *stack.Disk) []*stack.Disk {
	names := []string{disk.Name}
	for _, volume := range a.carried[disk.Name] {
		names = append(names, volume.Device.NeededDiskNames()...)
	}
	return slices.DeleteFunc(a.host.DisksUnder(names), func(peer *stack.Disk) bool {
		return peer.Kind != stack.DataDisk || !peer.Attachment.Known
	})
}

// count is prose.Count without commas between the thousands.
func count(number int, noun string) string {
	return fmt.Sprint(number, " ", prose.Plural(number, noun))
}

func roleTitles(roles []stack.Role) string {
	var titles []string
	for _, role := range roles {
		titles = append(titles, role.Title())
	}
	return prose.List(titles)
}

func diskNames(disks []*stack.Disk) []string {
	var names []string
	for _, disk := range disks {
		names = append(names, disk.Name)
	}
	return names
}

func (a *audit) onInstance(instance *stack.Instance, finding Finding) {
	name := cmp.Or(instance.Name, string(instance.Kind))
	a.report("db:"+name, instance.Kind.Title()+" "+instance.Name, finding.Mounts, finding)
}

func advice(say string, actions ...fix.Action) *fix.Fix {
	return &fix.Fix{Steps: []fix.Step{fix.Do(say, actions...)}}
}

func (a *audit) onSLES() bool { return strings.HasPrefix(a.host.OS.ID, "sles") }

// runs is Host.Runs without the directories that wait for a mount.
func (a *audit) runs(database stack.Database) bool { return len(a.volumesOf(database)) > 0 }

// volumesOf returns those with a database's data or log.
func (a *audit) volumesOf(database stack.Database) []*stack.Volume {
	return slices.DeleteFunc(a.host.DatabaseVolumes(stack.Data, stack.Log), func(volume *stack.Volume) bool {
		return !slices.ContainsFunc(a.directories(volume, stack.Data, stack.Log), func(d stack.Directory) bool { return d.Role.Database() == database })
	})
}

func (a *audit) runsAny() bool { return len(a.host.DatabaseVolumes(stack.Data, stack.Log)) > 0 }
