package collect

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	aixtext "sapwood/internal/evidence/parse/aix"
	"sapwood/internal/evidence/parse/mounts"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// maxAIXHangs bounds the time that a sick volume group can cost.
const maxAIXHangs = 3

// aixHost follows mounts to their disks. It finds directories as Linux does.
type aixHost struct {
	*Inspection
	host    *stack.Host
	hdisks  map[string]*stack.Device
	timeout int
}

// aix reports false for a host of another kind.
func aix(source probe.Source, options Options) (Facts, bool) {
	name, err := source.Probe(probe.AIXHost, "name")
	if err != nil {
		return Facts{}, false
	}
	text, err := source.Probe(probe.AIXMounts, "all")
	var listed []aixtext.FileSystem
	if err == nil {
		listed, err = aixtext.FileSystems([]byte(text))
	}
	in, facts := findOnAIX(source, listed, options)
	if err != nil {
		in.Gap("No volume is shown, since %s.", Unreadable("the output of mount", err))
	}
	in.addUnseenGaps()
	facts.Host.Name = name
	in.addInstances(&facts.Host, &facts)
	a := &aixHost{Inspection: in, host: &facts.Host, hdisks: map[string]*stack.Device{}}
	for i := range a.host.Volumes {
		if volume := &a.host.Volumes[i]; volume.Device != nil {
			a.addLayers(volume)
		}
	}
	stack.SortDisks(a.host.Disks)
	facts.Host.Gaps = in.gaps
	return facts, true
}

// findOnAIX makes volumes of the file systems, and finds the database directories on them.
func findOnAIX(source probe.Source, listed []aixtext.FileSystem, options Options) (*Inspection, Facts) {
	in := &Inspection{Source: source, options: options, unseen: map[string][]string{}, devices: &deviceGraph{}, mounts: aixMountTable(listed)}
	facts := Facts{Host: stack.Host{Platform: stack.OtherPlatform, OS: stack.OS{Family: stack.AIX, ID: "aix"}}, Found: in.findDirectories()}
	for _, entry := range listed {
		if entry.Type != "autofs" {
			facts.Host.Volumes = append(facts.Host.Volumes, aixVolume(entry))
		}
		for _, database := range options.Vendors.Databases {
			for _, pattern := range database.Paths.AIXMounts {
				known := slices.ContainsFunc(facts.Found, func(found FoundDirectory) bool { return found.RealPath == entry.Mount })
				if !known && pattern.name.MatchString(path.Base(entry.Mount)) {
					facts.Found = append(facts.Found, byName(entry.Mount, node{realPath: entry.Mount}, stack.RoleOf(database.Kind, pattern.use), ""))
				}
			}
		}
	}
	in.addConfigured(&facts, options.Roles)
	return in, facts
}

// aixMountTable hangs each mount under the one above it, which AIX does not name.
func aixMountTable(listed []aixtext.FileSystem) mountTable {
	table := mountTable{children: map[string][]*mounts.Mount{}}
	parentsFirst := slices.SortedStableFunc(slices.Values(listed), func(a, b aixtext.FileSystem) int { return len(a.Mount) - len(b.Mount) })
	for i, entry := range parentsFirst {
		mount := mounts.Mount{ID: strconv.Itoa(i), ParentID: table.covering(entry.Mount).ID, Target: entry.Mount, FSType: entry.Type}
		table.children[mount.ParentID] = append(table.children[mount.ParentID], &mount)
		table.all = append(table.all, mount)
	}
	table.reachable = table.all
	return table
}

func aixVolume(entry aixtext.FileSystem) stack.Volume {
	volume := stack.Volume{Mount: entry.Mount, Source: entry.Device, FSType: entry.Type, Options: entry.Options}
	if entry.Node != "" {
		volume.Source = entry.Node + ":" + entry.Device
	}
	if entry.Type == "nfs3" {
		volume.FSType = "nfs"
	}
	if name, ok := strings.CutPrefix(entry.Device, "/dev/"); ok && strings.HasPrefix(entry.Type, "jfs") {
		volume.Device = &stack.Device{Name: name, Path: entry.Device, Kind: stack.LogicalVolume, Size: entry.Size}
		if entry.Group != "" {
			volume.Device.Group, volume.Device.LV = entry.Group, name
		}
	}
	volume.BlockSize = blockSizeOf(entry)
	return volume
}

func blockSizeOf(entry aixtext.FileSystem) stack.Fact[units.Bytes] {
	if entry.BlockSize == 0 {
		return stack.Missing[units.Bytes](`the file system's block size is not listed: "lsfs -q" shows it to root`)
	}
	return stack.Seen(entry.BlockSize, "lsfs -q")
}

func (a *aixHost) ask(id probe.ID, argument string) (string, error) {
	if a.timeout >= maxAIXHangs {
		return "", &probe.Error{Failure: probe.TimedOut, Detail: "it was not tried, since too many commands had hung"}
	}
	text, err := a.Probe(id, argument)
	if probe.Is(err, probe.TimedOut) {
		a.timeout++
	}
	return text, err
}

func (a *aixHost) addLayers(volume *stack.Volume) {
	if volume.FSType == stack.JFS2 {
		text, err := a.ask(probe.AIXFileSystem, volume.Mount)
		var listed []aixtext.FileSystem
		if err == nil {
			listed, err = aixtext.FileSystems([]byte(text))
		}
		if err != nil {
			volume.BlockSize = stack.Missing[units.Bytes](Unreadable(`"lsfs -q `+volume.Mount+`"`, err))
		} else if len(listed) == 1 && listed[0].Device == volume.Source {
			volume.BlockSize = blockSizeOf(listed[0])
		}
	}
	a.addVolumeLayers(volume.Device)
}

// addVolumeLayers gives as much as lslv shows with and without -l.
func (a *aixHost) addVolumeLayers(device *stack.Device) {
	text, err := a.ask(probe.AIXVolume, device.Name)
	var lv aixtext.LogicalVolume
	if err == nil {
		lv, err = aixtext.ParseLogicalVolume(text)
	}
	if err == nil {
		device.Group, device.LV, device.Size = lv.Group, lv.Name, lv.Size
	}
	placement, placementErr := "", err
	if err == nil || probe.Is(err, probe.NotRecorded) {
		placement, placementErr = a.ask(probe.AIXPlacement, device.Name)
	}
	if either := cmp.Or(err, placementErr); either != nil {
		a.Gap("The disks under some volumes are unknown, since %s.", Unreadable("the output of lslv", either))
	}
	members := lists.Map(aixtext.Placement(placement), func(name string) *stack.Device { return a.hdisk(name, device.Group) })
	segment := aixSegment(lv, members)
	switch device.Origin = "lslv"; {
	case err == nil && len(members) == 0:
		segment.Layout, segment.Unplaced = stack.UnknownLayout, true
	case len(members) == 0:
		return
	case err != nil && len(members) > 1:
		segment, device.Origin = stack.Segment{Layout: stack.UnknownLayout, Members: members}, "nothing shows the output of lslv "+device.Name
	}
	device.Segments = []stack.Segment{segment}
}

func aixSegment(lv aixtext.LogicalVolume, members []*stack.Device) stack.Segment {
	segment := stack.Segment{Layout: stack.Linear, Length: lv.Size, Width: 1, Members: members}
	if lv.StripeWidth > 1 {
		segment.Layout, segment.Width, segment.Chunk = stack.Striped, lv.StripeWidth, lv.StripeSize
	} else if lv.Spread && len(members) > lv.Copies {
		segment.Type = "spread in partitions of " + lv.PartitionSize.String()
	}
	if lv.Copies > 1 {
		segment.Layout, segment.Copies, segment.Type = stack.Mirrored, lv.Copies, strconv.Itoa(lv.Copies)+" copies"
	}
	return segment
}

func (a *aixHost) hdisk(name, group string) *stack.Device {
	if device := a.hdisks[name]; device != nil {
		return device
	}
	description, _ := a.ask(probe.AIXDisk, name)
	disk := stack.Disk{Name: name, Kind: stack.DataDisk, Size: aixtext.DiskSize(description)}
	if group == "rootvg" {
		disk.Kind = stack.OSDisk
	}
	attributes, err := a.ask(probe.AIXAttributes, name)
	if depth := aixtext.QueueDepth(attributes); depth > 0 {
		disk.QueueDepth = stack.Seen(depth, "lsattr -El "+name)
	} else if err != nil {
		a.Gap("The queue depth of some disks is unknown, since %s.", Unreadable("the output of lsattr", err))
	}
	a.host.Disks = append(a.host.Disks, disk)
	a.hdisks[name] = &stack.Device{Name: name, Path: "/dev/" + name, Kind: stack.WholeDisk, Size: disk.Size}
	return a.hdisks[name]
}

// PastedAIX collects a host of which a source knows only some listings. Only the names of the mounts give roles.
func PastedAIX(source *probe.Evidence, listed []aixtext.FileSystem, disks []string, options Options) Facts {
	in, facts := findOnAIX(source, listed, options)
	a := &aixHost{Inspection: in, host: &facts.Host, hdisks: map[string]*stack.Device{}}
	for i := range a.host.Volumes {
		volume := &a.host.Volumes[i]
		if name, ok := strings.CutPrefix(volume.Source, "/dev/"); ok && volume.Device == nil {
			volume.Device = &stack.Device{Name: name, Path: volume.Source, Kind: stack.LogicalVolume}
		}
		if volume.Device != nil {
			if a.addVolumeLayers(volume.Device); volume.Device.Size == 0 && volume.Device.Segments == nil {
				volume.Device = nil // nothing is known of it but its name, which is Source
			}
		}
	}
	for _, name := range disks {
		a.hdisk(name, "")
	}
	stack.SortDisks(a.host.Disks)
	return facts
}
