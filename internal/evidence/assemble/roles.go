package assemble

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
)

// assignRoles puts each database directory on the volume that holds it. The
// configuration wins over what a path's name suggests.
func (v Vendors) assignRoles(host *stack.Host, facts collect.Facts) {
	directories := slices.Clone(facts.Configured)
	for i := range directories {
		directories[i].SID = cmp.Or(directories[i].SID, sidByPlace(directories[i], facts.Found))
	}
	for _, found := range facts.Found {
		overridden := slices.ContainsFunc(facts.Overrides, func(configured stack.Directory) bool {
			return overrides(configured, found)
		})
		if !overridden {
			directories = append(directories, found.Directory)
		}
	}
	inheritSIDs(directories)
	for _, directory := range directories {
		volume := host.Covering(directory.RealPath)
		if volume == nil {
			continue
		}
		// A file that links to its own volume adds nothing.
		if !slices.ContainsFunc(volume.Directories, func(other stack.Directory) bool {
			return other.Role == directory.Role && other.SID == directory.SID &&
				(directory.File || other.RealPath == directory.RealPath)
		}) {
			volume.Directories = append(volume.Directories, directory)
		}
	}
	host.Instances = slices.DeleteFunc(slices.Clone(host.Instances), func(instance *stack.Instance) bool { return v.isMountPointOnly(host, instance) })
}

// ruleOutDisks finds the disks that the configuration gives a role which is no database's.
func ruleOutDisks(host *stack.Host, facts collect.Facts) (names []string) {
	for _, volume := range host.Volumes {
		if slices.ContainsFunc(facts.Overrides, func(configured stack.Directory) bool {
			return !configured.Role.IsDatabase() && stack.Within(volume.Mount, configured.RealPath)
		}) {
			names = append(names, volume.Device.DiskNames()...)
		}
	}
	for _, disk := range host.Disks {
		if role, ok := matchPattern(facts.DiskRoles, strings.ToLower(host.VM.Name), strings.ToLower(disk.Attachment.Value.Name)); ok && !role.IsDatabase() {
			names = append(names, disk.Name)
		}
	}
	return names
}

// isMountPointOnly finds a system that nothing shows but empty volumes under its SID.
func (v Vendors) isMountPointOnly(host *stack.Host, instance *stack.Instance) bool {
	spoke := v.database(instance.Kind).Spoke
	return (spoke == nil || !spoke(instance)) && host.IsUnusedSID(instance.Kind, instance.Name)
}

// overrides keeps a role for /sybase/AS1 from swallowing sapdata_1 below it.
// Only "other" and "os" cover a whole tree.
func overrides(configured stack.Directory, found collect.FoundDirectory) bool {
	inside := stack.Within(found.Path, configured.Path) || stack.Within(found.RealPath, configured.RealPath)
	if !configured.Role.IsDatabase() {
		return inside
	}
	return found.RealPath == configured.RealPath || inside && stack.Within(configured.Path, found.Anchor)
}

// sidByPlace names the system in whose tree a configured directory lies.
func sidByPlace(configured stack.Directory, found []collect.FoundDirectory) string {
	for _, other := range found {
		inside := other.RealPath == configured.RealPath || stack.Within(configured.Path, other.Path)
		if inside && other.SID != "" && other.Role.Database() == configured.Role.Database() {
			return other.SID
		}
	}
	return ""
}

// inheritSIDs names the system of directories that show none, where the host
// has just one of that database.
func inheritSIDs(directories []stack.Directory) {
	sids := map[stack.Database][]string{}
	for _, directory := range directories {
		database := directory.Role.Database()
		if directory.SID != "" && !slices.Contains(sids[database], directory.SID) {
			sids[database] = append(sids[database], directory.SID)
		}
	}
	for i, directory := range directories {
		if only := sids[directory.Role.Database()]; directory.SID == "" && len(only) == 1 {
			directories[i].SID = only[0]
		}
	}
}
