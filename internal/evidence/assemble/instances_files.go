package assemble

import (
	"path"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// FindVolume sets a place's mount, and returns its path without links. For saved
// output, links are known only as far as the host's directories show them: a
// path that seems to lie on the root file system may well lead elsewhere.
func FindVolume(host *stack.Host, place *stack.Place) (*stack.Volume, string) {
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

// HasDirectoryFor reports whether a place on the volume needs no further directory for the role.
func HasDirectoryFor(volume *stack.Volume, realPath string, role stack.Role) bool {
	return slices.ContainsFunc(volume.Directories, func(directory stack.Directory) bool {
		configured := directory.OriginKind == stack.OriginConfigured && directory.Role.Use() != stack.Home
		return stack.Within(realPath, directory.RealPath) && (directory.Role == role || configured)
	})
}
