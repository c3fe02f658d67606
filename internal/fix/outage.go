package fix

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/stack"
)

// outage is what has to stop for a change, and how it comes back.
type outage struct {
	host *stack.Host
	// volumes are to be unmounted; a parent comes before what is mounted below it.
	volumes []*stack.Volume
	// databases are the directories whose databases must stop.
	databases []stack.Directory
}

// newOutage adds to the volumes all that is mounted below them or repeats them.
func newOutage(host *stack.Host, volumes []*stack.Volume) outage {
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

func wholeHost(host *stack.Host) outage {
	o := outage{host: host}
	for _, volume := range host.Volumes {
		o.databases = append(o.databases, volume.Directories...)
	}
	return o
}

// begin puts the cluster in maintenance and stops the databases.
func (o outage) begin() []Step {
	var steps []Step
	if o.host.Cluster != nil {
		steps = append(steps, Do("Put the cluster in maintenance, or it will fail over or fence this node.", o.maintenance("true")))
	} else if o.host.Inferred {
		steps = append(steps, Do("If the host is in a cluster, put that in maintenance until the end."))
	}
	return append(steps, Do("Stop the SAP system, then the database.", o.control("StopDatabase")...))
}

func (o outage) end() []Step {
	steps := []Step{Do("Verify the change, then start the database and the SAP system.",
		append([]Action{Run("sapwood", "check")}, o.control("StartDatabase")...)...)}
	if o.host.Cluster != nil {
		steps = append(steps, Do("End the maintenance once all runs as it did before.", o.maintenance("false")))
	}
	return steps
}

func (o outage) maintenance(state string) Action {
	if id := o.host.OS.ID; strings.HasPrefix(id, "sles") || strings.Contains(id, "suse") {
		return Run("crm", "configure", "property", "maintenance-mode="+state)
	}
	return Run("pcs", "property", "set", "maintenance-mode="+state)
}

// hostAgentTypes are the SAP Host Agent's words for the databases.
var hostAgentTypes = map[stack.Database]string{stack.ASE: "syb", stack.HANA: "hdb", stack.Oracle: "ora"}

func (o outage) control(function string) []Action {
	var actions []Action
	var seen []string
	for _, directory := range o.databases {
		kind := hostAgentTypes[directory.Role.Database()]
		sid := cmp.Or(directory.SID, "SID")
		if !slices.Contains(seen, kind+sid) {
			seen = append(seen, kind+sid)
			actions = append(actions, Run("/usr/sap/hostctrl/exe/saphostctrl", "-function", function, "-dbname", sid, "-dbtype", kind))
		}
	}
	return actions
}

func unmounts(volumes []*stack.Volume) []Action {
	var actions []Action
	for _, volume := range slices.Backward(inMountOrder(volumes)) {
		actions = append(actions, Run("umount", volume.Mount))
	}
	return actions
}

func (o outage) mounts(volumes []*stack.Volume) []Action {
	var actions []Action
	for _, volume := range inMountOrder(volumes) {
		switch entry := EntryFor(volume); {
		case len(o.host.FstabEntries(volume.Mount)) > 0:
			actions = append(actions, Run("mount", volume.Mount))
		default:
			actions = append(actions, Run("mount", "-t", entry.FSType, "-o", strings.Join(entry.Options, ","),
				cmp.Or(entry.Source, stablePath(o.host, volume)), volume.Mount))
		}
	}
	return actions
}

func stablePath(host *stack.Host, volume *stack.Volume) string {
	if disks := host.DisksOf(volume); len(disks) == 1 && volume.Device.Kind == stack.WholeDisk {
		return disks[0].StablePath()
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

// FstabWarning holds back a change after which disks get new kernel names.
func FstabWarning(host *stack.Host) []Step {
	if host.Inferred {
		return []Step{Do("First make sure that fstab has no /dev/sdX: the disks may come back under other names.")}
	}
	if slices.ContainsFunc(host.Fstab.Value, func(entry stack.FstabEntry) bool { return UnstableName(entry.Source) }) {
		return []Step{Do("First apply every fix of fstab-device: the disks may come back under other names.")}
	}
	return nil
}
