package assemble

import (
	"path"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// placeFiles finds the volume of each file that a database names, and gives the
// volume the role. What the database says outranks a directory's name, and
// sapwood.yaml outranks both.
func placeFiles(host *stack.Host, instance *stack.Instance) {
	for i := range host.Volumes {
		host.Volumes[i].Directories = slices.Clone(host.Volumes[i].Directories)
	}
	if instance.ASE != nil {
		placeDevices(host, instance)
	}
	if hana := instance.HANA; hana != nil {
		for i := range hana.BasePaths.Value {
			base := &hana.BasePaths.Value[i]
			placeBasePath(host, instance.Name, base)
		}
		for i := range hana.IO.Value {
			if io := &hana.IO.Value[i]; io.Host == hana.Host {
				findVolume(host, &io.Place)
			}
		}
	}
}

// findVolume sets a place's mount, and returns its path without links. For saved
// output, links are known only as far as the host's directories show them: a
// path that seems to lie on the root file system may well lead elsewhere.
func findVolume(host *stack.Host, place *stack.Place) (*stack.Volume, string) {
	realPath, certain := place.RealPath, place.RealPath != ""
	if !certain {
		realPath = path.Clean(place.Path)
		var deepest stack.Directory
		for _, volume := range host.Volumes {
			for _, directory := range volume.Directories {
				if stack.Within(realPath, directory.Path) && len(directory.Path) > len(deepest.Path) {
					deepest = directory
				}
			}
		}
		if deepest.Path != "" {
			realPath = path.Join(deepest.RealPath, strings.TrimPrefix(realPath, deepest.Path))
			certain = deepest.Role.Use() != stack.Home
		}
	}
	volume := host.Covering(realPath)
	if volume == nil || !certain && volume.Mount == "/" {
		return nil, ""
	}
	place.Mount = volume.Mount
	return volume, realPath
}

// settled reports whether a place on the volume needs no directory for the role.
func settled(volume *stack.Volume, realPath string, role stack.Role) bool {
	return slices.ContainsFunc(volume.Directories, func(directory stack.Directory) bool {
		configured := directory.OriginKind == stack.OriginConfigured && directory.Role.Use() != stack.Home
		return stack.Within(realPath, directory.RealPath) && (directory.Role == role || configured)
	})
}

func placeDevices(host *stack.Host, instance *stack.Instance) {
	ase := instance.ASE
	usesAt := map[string][]stack.Use{}
	for i := range ase.Devices.Value {
		device := &ase.Devices.Value[i]
		if device.Raw {
			continue
		}
		volume, realPath := findVolume(host, &device.Place)
		if volume == nil {
			continue
		}
		usesAt[realPath] = ase.UsesOf(*device, instance.Name)
		for _, use := range usesAt[realPath] {
			if role, dir := stack.RoleOf(stack.ASE, use), path.Dir(realPath); !settled(volume, realPath, role) {
				volume.Directories = append(volume.Directories,
					stack.Directory{Path: dir, RealPath: dir, Role: role, SID: instance.Name, Origin: "ASE's device " + device.Name})
			}
		}
	}
	if !ase.Devices.Known || !ase.Fragments.Known {
		return
	}
	for i := range host.Volumes {
		volume := &host.Volumes[i]
		volume.Directories = slices.DeleteFunc(volume.Directories, func(directory stack.Directory) bool {
			return directory.SID == instance.Name && misnamed(directory, usesAt)
		})
	}
}

// misnamed reports a directory whose devices all serve other uses than its name says.
func misnamed(directory stack.Directory, usesAt map[string][]stack.Use) bool {
	use := directory.Role.Use()
	if directory.Role.Database() != stack.ASE || directory.OriginKind == stack.OriginConfigured ||
		!slices.Contains([]stack.Use{stack.Data, stack.Log, stack.Temp, stack.System}, use) {
		return false
	}
	holdsDevices := false
	for realPath, uses := range usesAt {
		if stack.Within(realPath, directory.RealPath) {
			if holdsDevices = true; len(uses) == 0 || slices.Contains(uses, use) {
				return false
			}
		}
	}
	return holdsDevices
}

func placeBasePath(host *stack.Host, sid string, base *stack.HANABasePath) {
	role := stack.RoleOf(stack.HANA, base.Use)
	// The volume may be mounted below the base path, at mnt00001.
	for _, volume := range host.VolumesOf(sid, role) {
		if slices.ContainsFunc(volume.Directories, func(d stack.Directory) bool { return d.Role == role && stack.Within(d.Path, base.Path) }) {
			base.Mount = volume.Mount
			return
		}
	}
	// A path that the host itself resolved has its directories already.
	if volume, realPath := findVolume(host, &base.Place); volume != nil && base.RealPath == "" && !settled(volume, realPath, role) {
		volume.Directories = append(volume.Directories,
			stack.Directory{Path: base.Path, RealPath: realPath, Role: role, SID: sid, Origin: base.Key + " in global.ini"})
	}
}
