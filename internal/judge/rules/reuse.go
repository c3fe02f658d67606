package rules

import (
	"slices"
	"strings"

	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
)

// reuse moves a directory to the volume that was meant for it, if that stands
// empty under another SID. It returns nil where no such volume is involved.
func (a *Audit) reuse(from *stack.Volume, directory stack.Directory) *change.Change {
	empty, dir := a.intendedVolume(from, directory)
	if empty == nil {
		return nil
	}
	// Several directories can lie in dir, such as mnt00001 and mnt00002.
	return a.Once(empty.Mount+" to "+dir, func() *change.Change {
		return change.New(change.Target{Kind: change.OfDirectory, Name: dir}, "Move "+dir+" to the empty volume of "+empty.Mount+".", change.Database, func() change.Work {
			work := change.Reuse(a.Site(), from, dir, empty)
			work.Notes = []string{"No new disk is needed: " + empty.Mount + " stands empty, under a SID that has no files on this host. " +
				"Ask first whether it waits for a system " + empty.Directories[0].SID + " that is yet to be installed."}
			return work
		})
	})
}

// intendedVolume also returns where the volume belongs: its mount point, with the directory's SID.
func (a *Audit) intendedVolume(from *stack.Volume, directory stack.Directory) (*stack.Volume, string) {
	kept := a.protectionOf(from)
	for _, volume := range a.OnDataDisks(directory.Role.Use()) {
		if !a.standsEmpty(volume, directory.Role) || kept != unprotected && kept != a.protectionOf(volume) {
			continue
		}
		if dir := placeOf(volume, from, directory); dir != "" && !a.wantedByAnother(volume, directory.SID) {
			return volume, dir
		}
	}
	return nil, ""
}

// placeOf is the directory on from that a volume under another SID stands for, or "".
func placeOf(volume, from *stack.Volume, directory stack.Directory) string {
	parts := strings.Split(volume.Mount, "/")
	at := slices.IndexFunc(parts, func(part string) bool { return strings.EqualFold(part, volume.Directories[0].SID) })
	if at < 0 || directory.SID == "" || strings.EqualFold(parts[at], directory.SID) {
		return ""
	}
	parts[at] = directory.SID
	if dir := strings.Join(parts, "/"); stack.Within(directory.RealPath, dir) && stack.Within(dir, from.Mount) && dir != from.Mount {
		return dir
	}
	return ""
}

// wantedByAnother is true where a second system lacks the same volume: nothing says whose it is.
func (a *Audit) wantedByAnother(volume *stack.Volume, sid string) bool {
	return slices.ContainsFunc(a.Host.DatabaseVolumes(), func(from *stack.Volume) bool {
		return slices.ContainsFunc(from.Directories, func(other stack.Directory) bool {
			return other.SID != sid && !other.Empty && placeOf(volume, from, other) != ""
		})
	})
}

// standsEmpty reports whether a volume was made for a role, and nothing uses or manages it.
func (a *Audit) standsEmpty(volume *stack.Volume, role stack.Role) bool {
	first := volume.Directories[0]
	return first.Role == role && a.Host.IsUnusedSID(role.Database(), first.SID) && volume.Owner.Value == stack.NoOwner &&
		!slices.ContainsFunc(volume.Directories, func(d stack.Directory) bool { return !d.Empty || d.SID != first.SID }) &&
		!slices.ContainsFunc(a.Host.Volumes, func(other stack.Volume) bool {
			return other.Mount != volume.Mount && (other.Device == volume.Device || stack.Within(other.Mount, volume.Mount))
		})
}

// withIntendedVolume returns the earliest directory that an empty volume waits for, or else the first.
func (a *Audit) withIntendedVolume(candidates ...PlacedDirectory) PlacedDirectory {
	return candidates[max(0, slices.IndexFunc(candidates, func(candidate PlacedDirectory) bool {
		empty, _ := a.intendedVolume(candidate.Volume, candidate.Directory)
		return empty != nil
	}))]
}
