package fix

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// outage is what has to stop for a change, and how it comes back.
type outage struct {
	host Site
	// volumes are to be unmounted; a parent comes before what is mounted below it.
	volumes []*stack.Volume
	// databases are the directories whose databases must stop.
	databases []stack.Directory
	// reboots is true if the whole host goes down.
	reboots bool
}

// newOutage adds to the volumes all that is mounted below them or repeats them.
func newOutage(host Site, volumes []*stack.Volume) outage {
	o := outage{host: host}
	for i := range host.Volumes {
		candidate := &host.Volumes[i]
		if slices.ContainsFunc(slices.Concat(volumes, o.volumes), func(volume *stack.Volume) bool {
			return stack.Within(candidate.Mount, volume.Mount) || candidate.Device != nil && candidate.Device == volume.Device
		}) {
			o.volumes = append(o.volumes, candidate)
			o.databases = append(o.databases, candidate.Directories...)
		}
	}
	return o
}

func wholeHost(host Site) outage {
	o := outage{host: host, reboots: true}
	for _, volume := range host.Volumes {
		o.databases = append(o.databases, volume.Directories...)
	}
	return o
}

// confirmFstab proves, while all still runs, that the lines which are to mount the volumes again would do so.
func (o outage) confirmFstab() []Step {
	volumes := o.volumes
	if o.reboots {
		volumes = slices.DeleteFunc(o.host.DatabaseVolumes(), func(v *stack.Volume) bool { return v.Mount == "/" || o.host.Lies(v, stack.TempDisk) })
	}
	step := Do("Confirm that fstab would mount each volume again. If not, first apply the fixes of fstab-device and barrier-option.")
	for _, volume := range volumes {
		entries := o.host.FstabEntries(volume.Mount)
		if len(entries) == 0 {
			continue
		}
		step.Do = append(step.Do, ExpectInFstab{Mount: volume.Mount, SameDevice: volume.Device != nil && volume.BindSource == "" && !slices.Contains(entries[0].Options, "bind")})
		if volume.FSType == "xfs" && len(named(entries[0].Options, "barrier", "nobarrier")) > len(named(volume.Options, "barrier", "nobarrier")) {
			step.Do = append(step.Do, ExpectNoLine{Of: Run("findmnt", "--fstab", "-no", "OPTIONS", "--mountpoint", volume.Mount),
				Matching: Text("barrier"), Problem: "XFS may refuse this option."})
		}
	}
	if len(step.Do) == 0 {
		return nil
	}
	return []Step{step}
}

func (o outage) mountsUnseen() bool {
	return o.reboots && o.host.OS.Family != stack.AIX && (o.host.Inferred || len(o.host.DatabaseVolumes()) == 0)
}

// begin puts the cluster in maintenance and stops the databases.
func (o outage) begin() []Step {
	stops := o.each(Control.Stop)
	var steps []Step
	if o.mountsUnseen() {
		steps = []Step{Do("Note what is mounted, since no input shows it.", NoteMounts{Except: cmp.Or(o.host.VM, &stack.VM{}).TempMounts})}
	}
	steps = slices.Concat(steps, o.lookAtCluster(), []Step{o.enterMaintenance()})
	uncontrolled := func(d stack.Directory) bool {
		return o.host.Controls[d.Role.Database()] == nil && d.Role.Use() == stack.Data
	}
	if len(stops) == 0 || slices.ContainsFunc(o.databases, uncontrolled) {
		steps = append(steps, ByHand("Stop the database and all else that uses the disks, once the SAP system no longer uses it."))
	}
	if len(stops) > 0 {
		steps = append(steps, Do("Stop the database, once the SAP system no longer uses it.", stops...))
	}
	if o.reboots && o.host.Cluster != nil {
		steps = append(steps, Do("Stop the cluster on all nodes. In maintenance, that leaves their resources running.", o.clusterService("stop")))
	}
	return steps
}

// end starts the databases, but not on the empty directory of a mount that failed.
func (o outage) end() []Step {
	var steps []Step
	if o.reboots && o.host.Cluster != nil {
		steps = append(steps, Do("Start the cluster on all nodes.", o.clusterService("start")))
	}
	if o.mountsUnseen() {
		steps = append(steps, Do("Confirm that all that was mounted is back. Mount what is not.", ExpectNotedMounts{}))
	}
	start := Do("Start the database. Then the SAP system may use it again.")
	for _, volume := range o.host.DatabaseVolumes() {
		if o.reboots && !o.host.Inferred && volume.Mount != "/" && !volume.SelfManaged && !o.host.Lies(volume, stack.TempDisk) {
			start.Do = append(start.Do, Run("mountpoint", volume.Mount))
		}
	}
	start.Do = append(start.Do, o.each(Control.Start)...)
	if o.failsOver() {
		start = Step{ByHand: true, Example: start.Do, Say: "Only if this node ran the database when the maintenance began: start it. If another node runs it, start nothing here."}
	}
	return slices.Concat(steps, []Step{start}, o.leaveMaintenance(), []Step{{Say: "Verify the change.", Do: []Action{Run("sapwood", "check")}, Optional: true}})
}

// HeldByServices reports whether sapstartsrv, agents or logins keep a volume
// busy after the database has stopped.
func HeldByServices(volume *stack.Volume) bool {
	return volume.Holds(stack.Home, stack.Shared) ||
		slices.ContainsFunc([]string{"/usr/sap", "/sapmnt", "/home"}, func(dir string) bool { return stack.Within(volume.Mount, dir) })
}

func (o outage) mountsAfterBoot() []Step {
	var byHand []*stack.Volume
	for _, volume := range o.host.DatabaseVolumes() {
		if owner := volume.Owner.Value; volume.Mount != "/" && !volume.SelfManaged && len(o.host.FstabEntries(volume.Mount)) == 0 &&
			!o.host.Lies(volume, stack.TempDisk) && (owner == stack.NoOwner || owner == stack.Pacemaker) {
			byHand = append(byHand, volume)
		}
	}
	switch {
	case o.failsOver():
		return []Step{{ByHand: true, Example: o.host.Mounts(byHand), Say: "Only if this node had the cluster's file systems when the maintenance began: see that no other node has them, " +
			"activate their volume groups, and mount them. A file system that two nodes mount is corrupted."}}
	case len(byHand) == 0 || o.host.Inferred:
		return nil
	}
	return []Step{Do("Mount what fstab does not; activate its volume group first if need be.", o.host.Mounts(byHand)...)}
}

// Unmounts takes off what is mounted below a volume before it.
func Unmounts(volumes []*stack.Volume) []Action {
	var actions []Action
	for _, volume := range slices.Backward(inMountOrder(volumes)) {
		actions = append(actions, Unmount{Dir: volume.Mount})
	}
	return actions
}

// Mounts undoes Unmounts.
func (s Site) Mounts(volumes []*stack.Volume) []Action {
	var actions []Action
	for _, volume := range inMountOrder(volumes) {
		mount := Mount{Dir: volume.Mount}
		if entry := s.LastingEntry(volume); len(s.FstabEntries(volume.Mount)) == 0 {
			mount.Options = []Word{Text("-t"), Text(entry.FSType), Text("-o"), Text(strings.Join(entry.Options, ",")), SourceOf(entry)}
		}
		actions = append(actions, mount)
	}
	return actions
}

// stablePath is empty if only a name is known that may pass to another disk.
func stablePath(host *stack.Host, volume *stack.Volume) string {
	if disks := host.DisksOf(volume); len(disks) == 1 && volume.Device.Kind == stack.WholeDisk && lastingLink(disks[0]) != "" {
		return lastingLink(disks[0])
	}
	if UnstableName(volume.Source) {
		return ""
	}
	return volume.Source
}

// inMountOrder moves each bind mount, with what is below it, behind the mounts that it may repeat.
func inMountOrder(volumes []*stack.Volume) []*stack.Volume {
	var first, later []*stack.Volume
	for _, volume := range volumes {
		if volume.BindSource != "" || slices.ContainsFunc(later, func(bind *stack.Volume) bool { return stack.Within(volume.Mount, bind.Mount) }) {
			later = append(later, volume)
		} else {
			first = append(first, volume)
		}
	}
	return append(first, later...)
}
