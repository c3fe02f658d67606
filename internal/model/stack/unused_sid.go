package stack

import "slices"

// IsUnusedSID reports whether a SID names nothing but empty mounted volumes, on a
// host where another system of that database has files. Volumes that were
// mounted under a template's SID, or a mistyped one, look so.
func (h *Host) IsUnusedSID(database Database, sid string) bool {
	var mounted, otherInUse bool
	for _, volume := range h.Volumes {
		for _, directory := range volume.Directories {
			switch {
			case directory.Role.Database() != database || directory.SID == "":
			case directory.SID != sid:
				otherInUse = otherInUse || !directory.Empty
			case directory.Empty:
				mounted = mounted || volume.Mount != "/"
			case directory.Role.Use() != Home || !h.leadsToMount(directory.RealPath):
				return false
			}
		}
	}
	return mounted && otherInUse
}

func (h *Host) leadsToMount(dir string) bool {
	return slices.ContainsFunc(h.Volumes, func(volume Volume) bool { return volume.Mount != dir && Within(volume.Mount, dir) })
}
