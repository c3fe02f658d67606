package fix

import (
	"cmp"
	"slices"

	"sapwood/internal/model/stack"
)

// Reuse is the runbook that copies a directory of from to an empty volume, and
// mounts that in the directory's place. The old data stays untouched.
func Reuse(host Site, from *stack.Volume, dir string, empty *stack.Volume) *Fix {
	o := outage{host: host}
	var below []*stack.Volume
	for i := range host.Volumes {
		volume := &host.Volumes[i]
		if volume != from && (stack.Within(volume.Mount, dir) || volume.Device == from.Device && stack.Within(volume.BindSource, dir)) {
			below, o.databases = append(below, volume), append(o.databases, volume.Directories...)
		}
	}
	for _, directory := range from.Directories {
		if stack.Within(directory.RealPath, dir) {
			o.databases = append(o.databases, directory)
		}
	}
	o.volumes = below
	entry := EntryFor(empty)
	entry.Source, entry.Target = cmp.Or(entry.Source, stablePath(host.Host, empty)), dir
	entry.Options = append(entry.Options, "nofail")
	stillEmpty := []Action{
		StillMounted(entry.Source, empty.Mount),
		ExpectNoLine{Of: Run("find", empty.Mount, "-not", "-type", "d", "-print", "-quit"), Problem: "The volume is no longer empty."},
	}
	return &Fix{
		Gated:    true,
		Downtime: "The database must stop while its files are copied.",
		Steps: slices.Concat(
			[]Step{
				Do("Confirm that "+empty.Mount+" is still empty, and that a current backup exists.", stillEmpty...),
				{Say: "See that the files fit.", Do: []Action{Run("du", "-shx", dir), Run("df", "-h", empty.Mount)}, Optional: true},
			},
			o.begin(),
			[]Step{
				Do(sayCopy(empty, dir), slices.Concat(stillEmpty, unmounts(below), []Action{
					ExpectClosed{Path: Text(dir)},
					Run("find", empty.Mount, "-mindepth", "1", "-type", "d", "-empty", "-not", "-name", "lost+found", "-delete"),
					Run("cp", "-a", "--sparse=never", dir+"/.", empty.Mount+"/"),
					Run("diff", "-rq", "--no-dereference", "--exclude=lost+found", dir, empty.Mount),
				})...),
				Do("Unmount the volume, and set the old directory aside.",
					Run("umount", empty.Mount), Run("rmdir", empty.Mount), Run("mv", "--no-clobber", "-T", dir, dir+".old"), Run("mkdir", dir)),
			},
			fstabSteps(host.Host, "Enter the volume under its right name.", renameInFstab(host.Host, empty, entry, below)...),
			[]Step{Do("Mount it there.", append([]Action{Run("mount", dir)}, o.mounts(below)...)...)},
			o.end()),
		Asides: []Step{Aside("The way back", "stop the database, unmount "+dir+", remove the empty directory, rename "+dir+".old, make "+
			empty.Mount+" again and restore "+fstabBackup+". If the database has run since, the old files are stale: "+
			"copy the new ones back first. Remove the old files only after a good backup.")},
	}
}

// sayCopy is the sentence of the step that copies a directory with a volume's roles.
func sayCopy(volume *stack.Volume, dir string) string {
	const say = "Copy, and compare the copy."
	if heldByServices(volume) {
		return "Stop sapstartsrv and all else that runs from " + dir + ", until the database is to start. " + say
	}
	return say
}

func renameInFstab(host *stack.Host, volume *stack.Volume, renamed stack.FstabEntry, below []*stack.Volume) []Action {
	var edits []Action
	for _, entry := range slices.Concat(host.FstabEntries(volume.Mount), host.FstabEntries(renamed.Target)) {
		edits = append(edits, EditFstabLine{Entry: entry, CommentOut: true})
	}
	edits = append(edits, AddFstabLine{Entry: renamed})
	for _, nested := range below {
		for _, entry := range host.FstabEntries(nested.Mount) {
			edits = append(edits, MoveFstabLineDown{Entry: entry})
		}
	}
	return edits
}
