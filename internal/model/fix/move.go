package fix

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Move is the runbook that builds a volume on new disks, copies a directory
// to it and mounts it in the directory's place. The old data stays untouched.
// dir is the mount point of from, or a directory on it.
func Move(host Site, from *stack.Volume, dir string, to NewVolume) *Fix {
	whole := dir == from.Mount
	var below []*stack.Volume
	for i := range host.Volumes {
		if volume := &host.Volumes[i]; volume != from && stack.Within(volume.Mount, dir) {
			below = append(below, volume)
		}
	}
	// A bind mount would go on showing the old copy.
	for i := range host.Volumes {
		if volume := &host.Volumes[i]; volume.Device != nil && volume.Device == from.Device &&
			stack.Within(volume.BindSource, dir) && !stack.Within(volume.Mount, dir) && volume != from {
			below = append(below, volume)
		}
	}
	o := outage{host: host, volumes: below, databases: slices.Clone(from.Directories)}
	for _, volume := range below {
		o.databases = append(o.databases, volume.Directories...)
	}

	staging := "/mnt/" + to.Group
	setAside := Do("Set the old directory aside.", Run("mv", "--no-clobber", "-T", dir, dir+".old"), Run("mkdir", dir))
	back := "unmount " + dir + ", remove the empty directory and rename " + dir + ".old"
	if whole {
		setAside = Do("Unmount the old volume.", Run("umount", dir))
		back = "unmount " + dir + " and mount the old volume"
	}
	return &Fix{
		Gated:    true,
		Downtime: "The database must stop while its files are copied.",
		Steps: slices.Concat(
			[]Step{
				Do("Confirm what is to be moved, and that a current backup exists.",
					Run("mountpoint", from.Mount), Run("findmnt", "--target", dir)),
				{Say: "See how much it holds.", Do: []Action{Run("du", "-shx", dir)}, Optional: true},
				addDisks(to),
			},
			build(to, staging),
			o.begin(),
			[]Step{
				Do(sayCopy(from, dir), append(unmounts(below),
					Run("mountpoint", staging), ExpectClosed{Path: Text(dir)},
					Run("cp", "-a", "--sparse=never", dir+"/.", staging+"/"),
					Run("diff", "-rq", "--no-dereference", dir, staging),
					Run("umount", staging), Run("rmdir", staging))...),
				setAside,
			},
			takeOver(o, from, dir, to, below),
			o.end()),
		Asides: []Step{Aside("The way back", "stop the database, "+back+", and restore "+fstabBackup+
			". If the database has run since, the old files are stale: copy the new ones back first. "+
			"Remove the old files or disks only after a good backup.")},
	}
}

// build forces nothing, so LVM and mkfs still refuse a disk that is in use.
func build(to NewVolume, staging string) []Step {
	create := []string{"lvcreate", "--name", to.LV, "--extents", "100%FREE"}
	if len(to.Paths) > 1 {
		create = append(create, "--stripes", strconv.Itoa(len(to.Paths)), "--stripesize", fmt.Sprint(to.Chunk.CeilIn(units.KiB), "k"))
	}
	confirm := Do("Confirm that the new disks are blank and unused.", Run("udevadm", "settle"))
	for _, path := range to.Paths {
		confirm.Do = append(confirm.Do, ExpectBlank(path)...)
	}
	return []Step{
		confirm,
		Do("Build the new volume.",
			Run("vgcreate", to.Group).With(to.Paths...), Run(append(create, to.Group)...),
			Run("mkfs.xfs", to.Path()), Run("mkdir", "-p", staging), Run("mount", to.Path(), staging)),
	}
}

func takeOver(o outage, from *stack.Volume, dir string, to NewVolume, below []*stack.Volume) []Step {
	options := chosenOptions(from.Options)
	if len(options) == 0 {
		options = []string{"defaults"}
	}
	if owner := from.Owner.Value; owner != stack.NoOwner && (dir == from.Mount || owner == stack.Pacemaker) {
		return []Step{
			ByHand(fmt.Sprintf("%s is mounted by %s. There, make %s with type xfs the source of %s; it does not belong in fstab.",
				from.Mount, owner, to.Path(), dir)),
			Do("Mount the new volume.", append([]Action{Run("mount", "-o", strings.Join(options, ","), to.Path(), dir)}, o.mounts(below)...)...),
		}
	}
	var edits []Action
	for _, entry := range o.host.FstabEntries(dir) {
		edits = append(edits, EditFstabLine{Entry: entry, CommentOut: true})
	}
	edits = append(edits, AddFstabLine{Entry: stack.FstabEntry{Source: to.Path(), Target: dir, FSType: "xfs", Options: append(options, "nofail")}})
	// mount -a goes by the order of the lines, so what lies below must follow.
	for _, volume := range below {
		for _, entry := range o.host.FstabEntries(volume.Mount) {
			edits = append(edits, MoveFstabLineDown{Entry: entry})
		}
	}
	say := "Enter the new volume."
	if slices.ContainsFunc(o.host.FstabEntries(dir), func(entry stack.FstabEntry) bool {
		return slices.ContainsFunc(entry.Options, func(option string) bool {
			return !slices.Contains(options, option) && option != "nofail" && option != "defaults"
		})
	}) {
		say += " The old line, which stays as a comment, has further options: carry over those that still apply."
	}
	return append(fstabSteps(o.host.Host, say, edits...),
		Do("Mount the new volume.", append([]Action{Run("mount", dir)}, o.mounts(below)...)...))
}

func addDisks(to NewVolume) Step {
	if len(to.Add) == 0 {
		return Do("Add new, empty disks of one size and speed: " + strconv.Itoa(len(to.Paths)) + " of them.")
	}
	return Do("Add new disks.", to.Add...)
}
