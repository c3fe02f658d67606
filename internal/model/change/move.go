package change

import (
	"fmt"
	"slices"
	"strconv"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// Purchase is the disks of a new volume.
type Purchase struct {
	fix.NewVolume
	// Disks are as the host will show them.
	Disks []stack.Disk
	// Notes say what they cost and give.
	Notes []string
	// Accepted are the drawbacks of disks that were chosen for their price.
	Accepted []string
	// Protect gives the built volume what guards the old one, such as a replica.
	Protect []fix.Step
}

// Move builds a volume on new disks, copies a directory to it and mounts it in the directory's place.
// The old files stay untouched. dir is the mount point of from, or a directory on it.
func Move(host fix.Site, from *stack.Volume, dir string, to Purchase) Work {
	options := fix.ChosenOptions(from.Options)
	fresh := to.volume(options)
	if len(options) == 0 {
		options = []string{"defaults"}
	}
	entry := stack.FstabEntry{Source: to.Path(), Target: dir, FSType: "xfs", Options: append(options, "nofail")}
	work := switchOver(host, from, entry, fresh)
	work.Notes, work.Accepted = to.Notes, to.Accepted
	if slices.ContainsFunc(host.FstabEntries(dir), func(old stack.FstabEntry) bool {
		return slices.ContainsFunc(old.Options, func(option string) bool { return !slices.Contains(entry.Options, option) && option != "defaults" })
	}) {
		work.Notes = append(slices.Clip(to.Notes), "The old line of fstab for "+dir+", which stays as a comment, has further options: carry over those that still apply.")
	}
	confirm := fix.Do("Confirm that "+dir+" is what is to be moved, and that a current backup exists.", fix.Run("findmnt", "--target", dir))
	if from.Device == nil || from.Device.Origin != Planned {
		confirm.Do = slices.Insert(confirm.Do, 0, fix.Action(fix.Run("mountpoint", from.Mount)))
	}
	work.Confirm = []fix.Step{confirm, {Say: "See how much it holds.", Do: []fix.Action{fix.Run("du", "-shx", dir)}, Optional: true}}
	add := fix.Do("Add new disks for "+dir+".", to.Add...)
	if len(to.Add) == 0 {
		add = fix.Do("Add new, empty disks of one size and speed for " + dir + ": " + strconv.Itoa(len(to.Paths)) + " of them.")
	}
	work.Online = []fix.Step{add, fix.Do("Confirm that the new disks are blank and unused, and build "+to.Path()+".", fix.BuildVolume{Volume: to.NewVolume})}
	work.Online = append(work.Online, to.Protect...)
	work.Back.Afterwards = []fix.Step{fix.Do("The disks of " + to.Group + " stay attached. Remove them only after a good backup.")}

	work.Afterwards = []fix.Step{{Say: "The old copy of " + dir + " stays. Remove it only after a good backup: the way back needs it.", Optional: true}}

	mount, group := work.Apply, ""
	if lv := from.Device.Layer(stack.LogicalVolume); lv != nil {
		group = lv.Group
	}
	work.Apply = func(host *stack.Host) {
		to.attach(host)
		mount(host)
		for _, disk := range host.DisksUnder(work.Retires) {
			disk.Claim = Will(stack.Claim{By: "the old copy of " + dir, Idle: true, Group: group})
		}
	}
	return work
}

// Reuse is Move to a volume that stands empty.
func Reuse(host fix.Site, from *stack.Volume, dir string, empty *stack.Volume) Work {
	entry := host.LastingEntry(empty)
	stillEmpty := []fix.Action{
		fix.StillMounted(entry.Source, empty.Mount),
		fix.ExpectNoLine{Of: fix.Run("find", empty.Mount, "-not", "-type", "d", "-print", "-quit"), Problem: "The volume is no longer empty."},
	}
	entry.Target, entry.Options = dir, append(entry.Options, "nofail")
	work := switchOver(host, from, entry, *empty)
	work.Confirm = []fix.Step{
		fix.Do("Confirm that "+empty.Mount+" is still empty, and that a current backup exists.", stillEmpty...),
		{Say: "See that the files fit.", Do: []fix.Action{fix.Run("du", "-shx", dir), fix.Run("df", "-h", empty.Mount)}, Optional: true},
	}
	free := fix.Do("Take the empty volume from "+empty.Mount+".", fix.Unmount{Dir: empty.Mount})
	for _, line := range host.FstabEntries(empty.Mount) {
		free.Do = append(free.Do, fix.EditFstabLine{Entry: line, CommentOut: true})
	}
	free.Do = append(free.Do, fix.Unless{Done: fix.Run("test", "!", "-e", empty.Mount), Do: []fix.Action{fix.Run("rmdir", empty.Mount)}})
	work.Stopped = append([]fix.Step{fix.Do("Remove its empty directories.",
		append(stillEmpty, fix.Run("find", empty.Mount, "-mindepth", "1", "-type", "d", "-empty", "-not", "-name", "lost+found", "-delete"))...), free}, work.Stopped...)
	work.Back.Afterwards = []fix.Step{fix.Do("To have " + empty.Mount + " again, empty the volume after a good backup, and take its line from " + fix.FstabBackup + ".")}

	mount := work.Apply
	work.Apply = func(host *stack.Host) {
		host.Volumes = slices.DeleteFunc(host.Volumes, func(volume stack.Volume) bool { return volume.Mount == empty.Mount })
		dropLines(host, empty.Mount)
		mount(host)
	}
	return work
}

// switchOver copies the directory that a line of fstab is for to a volume, and mounts that.
func switchOver(host fix.Site, from *stack.Volume, entry stack.FstabEntry, to stack.Volume) Work {
	dir, owner := entry.Target, from.Owner.Value
	whole := dir == from.Mount
	move := fix.Switch{New: entry, Foreign: owner != stack.NoOwner && (whole || owner == stack.Pacemaker)}
	if whole {
		move.Old = host.LastingEntry(from)
	}
	work := Work{EditsFstab: !move.Foreign, Copies: from.Usage.Value.Used}
	work.Databases = lists.Filter(from.Directories, func(d stack.Directory) bool {
		return stack.Within(d.RealPath, dir) || d.Role.Database() != "" && stack.Within(dir, d.RealPath)
	})
	var below []*stack.Volume
	var linesDown []fix.Action
	for i := range host.Volumes {
		if volume := &host.Volumes[i]; volume != from && (stack.Within(volume.Mount, dir) || repeats(volume, from, dir)) {
			below, work.Cycled, work.Databases = append(below, volume), append(work.Cycled, volume.Mount), append(work.Databases, volume.Directories...)
			// mount -a goes by the order of the lines, so what lies below must follow.
			for _, line := range host.FstabEntries(volume.Mount) {
				linesDown = append(linesDown, fix.MoveFstabLineDown{Entry: line})
			}
		}
	}
	if fix.HeldByServices(from) && fix.HeldByServices(&stack.Volume{Mount: dir, Directories: work.Databases}) || slices.ContainsFunc(below, fix.HeldByServices) {
		work.Stopped = []fix.Step{fix.ByHand("Stop sapstartsrv and all else that runs from " + dir + ", until the database is to start.")}
		work.Back.Stopped = slices.Clone(work.Stopped)
	}
	if move.Foreign {
		work.Stopped = append(work.Stopped, fix.ByHand(fmt.Sprintf("%s is mounted by %s. There, make %s with type %s the source of %s; it does not belong in fstab.",
			from.Mount, owner, entry.Source, entry.FSType, dir)))
		work.Back.Stopped = append(work.Back.Stopped, fix.ByHand(fmt.Sprintf("In %s, give %s the source that it had.", owner, dir)))
	}
	unmounts, mounts := fix.Unmounts(below), host.Mounts(below)
	work.Stopped = append(work.Stopped, fix.Do("Copy "+dir+" to its new volume, compare the copy, and mount that in its place. The old files stay.",
		slices.Concat(unmounts, []fix.Action{move}, linesDown, mounts)...))
	back := fix.Do("Copy the files of "+dir+" back, since the old ones are stale once the database has run, and put those in their place again.",
		slices.Concat(unmounts, []fix.Action{fix.SwitchBack{Of: move}}, mounts)...)
	if host.Lies(from, stack.TempDisk) {
		back = fix.Do("Leave " + dir + " on its new volume: the temp disk keeps nothing.")
	}
	work.Back.Stopped = append(work.Back.Stopped, back)
	if whole {
		work.Retires = retired(host.Host, from)
	}
	work.Apply = func(host *stack.Host) { mountInPlace(host, from, move, to) }
	return work
}

// repeats reports whether a bind mount would go on showing the old copy of a directory.
func repeats(volume, from *stack.Volume, dir string) bool {
	return volume.Device != nil && volume.Device == from.Device && stack.Within(volume.BindSource, dir)
}

// retired names the data disks that hold nothing but the volume.
func retired(host *stack.Host, volume *stack.Volume) (names []string) {
	for _, disk := range host.DisksOf(volume) {
		alone := lists.All(host.VolumesOn(disk), func(other *stack.Volume) bool { return other == volume || repeats(other, volume, volume.Mount) })
		swaps := slices.ContainsFunc(host.Swap, func(swap *stack.Device) bool { return slices.Contains(swap.NeededDiskNames(), disk.Name) })
		if disk.Kind == stack.DataDisk && alone && !swaps {
			names = append(names, disk.Name)
		}
	}
	return names
}

func mountInPlace(host *stack.Host, from *stack.Volume, move fix.Switch, to stack.Volume) {
	dir := move.New.Target
	moves := func(d stack.Directory) bool { return move.Whole() || stack.Within(d.RealPath, dir) }
	to.Mount, to.Directories, to.Owner = dir, lists.Filter(from.Directories, moves), Will(stack.NoOwner)
	// Of a part of a volume, nothing shows how much it holds. All of it stands in where even that leaves ample room.
	to.Usage = stack.Missing[stack.Usage]("how much " + dir + " holds was not seen")
	if used := from.Usage.Value.Used; from.Usage.Known && (move.Whole() || used < to.Device.Size/2) {
		to.Usage = Will(stack.Usage{Used: used, Available: max(0, to.Device.Size-used)})
	}
	for i := range host.Volumes {
		if volume := &host.Volumes[i]; repeats(volume, from, dir) {
			volume.Device, volume.Source, volume.FSType, volume.FileSystemID = to.Device, to.Source, to.FSType, to.FileSystemID
		}
	}
	if move.Foreign {
		to.Owner = from.Owner
	} else {
		dropLines(host, dir)
		AddLine(host, move.New, to.Device)
	}
	at := slices.IndexFunc(host.Volumes, func(volume stack.Volume) bool { return volume.Mount == from.Mount })
	if move.Whole() {
		host.Volumes[at] = to
		return
	}
	host.Volumes[at].Directories = slices.DeleteFunc(slices.Clone(from.Directories), moves)
	for at++; at < len(host.Volumes) && !host.Volumes[at].SelfManaged && host.Volumes[at].Mount < dir; {
		at++
	}
	host.Volumes = slices.Insert(host.Volumes, at, to)
}

func dropLines(host *stack.Host, mount string) {
	host.Fstab.Value = slices.DeleteFunc(host.Fstab.Value, func(entry stack.FstabEntry) bool { return entry.Mount == mount })
}

// AddLine puts a line at the end of a host's fstab. The device is nil for a source that is none.
func AddLine(host *stack.Host, entry stack.FstabEntry, device *stack.Device) {
	entry.Mount, entry.Line = entry.Target, 1
	for _, other := range host.Fstab.Value {
		entry.Line = max(entry.Line, other.Line+1)
	}
	if device != nil {
		entry.Device = Will(device)
	}
	host.Fstab.Value = append(host.Fstab.Value, entry)
}

// volume is what the purchase becomes, but for its place and content.
func (p Purchase) volume(options []string) stack.Volume {
	segment := stack.Segment{Layout: stack.Linear, Type: "linear", Width: len(p.Disks)}
	for _, disk := range p.Disks {
		segment.Members = append(segment.Members, &stack.Device{Name: disk.Name, Path: "/dev/" + disk.Name, Kind: stack.WholeDisk, Size: disk.Size})
		segment.Length += disk.Size
	}
	options = append(slices.Clip(options), "inode64")
	if segment.Width > 1 {
		segment.Layout, segment.Type, segment.Chunk = stack.Striped, "striped", p.Chunk
		unit := int(p.Chunk / units.Sector)
		options = append(options, fmt.Sprint("sunit=", unit), fmt.Sprint("swidth=", unit*segment.Width))
	}
	return stack.Volume{Source: p.Path(), FSType: "xfs", Options: options, FileSystemID: p.Path(), Device: &stack.Device{
		Name: p.Group + "-" + p.LV, Path: p.Path(), Kind: stack.LogicalVolume, Size: segment.Length, Group: p.Group, LV: p.LV,
		Content: "xfs", Segments: []stack.Segment{segment}, Origin: Planned,
	}}
}

// attach expects the kernel to treat the new disks as it does the host's last one.
func (p Purchase) attach(host *stack.Host) {
	var like stack.Disk
	for _, disk := range host.Disks {
		if disk.Kind == stack.DataDisk || disk.Kind == stack.OSDisk {
			like = disk
		}
	}
	for _, disk := range p.Disks {
		disk.Kind, disk.NVMe, disk.QueueDepth, disk.Claim = stack.DataDisk, like.NVMe, like.QueueDepth, Will(stack.Claim{By: "a mounted file system"})
		if host.Disks = append(host.Disks, disk); disk.Attachment.Known {
			host.VM.DataDisks.Value = append(host.VM.DataDisks.Value, disk.Attachment.Value)
		}
		if t := host.Tuning; t != nil {
			t.Schedulers[disk.Name], t.NVMeTimeouts[disk.Name] = t.Schedulers[like.Name], t.NVMeTimeouts[like.Name]
		}
	}
	stack.SortDisks(host.Disks)
}
