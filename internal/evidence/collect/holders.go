package collect

import (
	"errors"
	"maps"
	"path"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// maxDepth bounds the search below a database directory.
const maxDepth = 4

// holderSearch walks one database directory.
type holderSearch struct {
	*Inspection
	paths Paths
	// others are paths with roles of their own, where the search stops.
	others  []string
	visited map[[2]string]bool
}

// holders returns the places that really hold a directory's files: itself,
// and whatever its links and the mounts below it lead to. A directory that
// only leads to others holds nothing, wherever it lies.
func (in *Inspection) holders(directory stack.Directory, others []string) []stack.Directory {
	return holderSearch{in, in.pathsOf(directory.Role.Database()), others, map[[2]string]bool{}}.visit(directory, "", maxDepth)
}

func (in *Inspection) pathsOf(kind stack.Database) Paths {
	for _, database := range in.options.Vendors.Databases {
		if database.Kind == kind {
			return database.Paths
		}
	}
	return Paths{}
}

func (s holderSearch) visit(directory stack.Directory, parent string, depth int) []stack.Directory {
	place, err := s.resolve(directory.Path)
	s.reportUnseen(directory.Path, err)
	directory.RealPath = place.realPath
	key := [2]string{place.realPath, directory.SID}
	switch {
	case err != nil && s.likelyThere(place, err):
		return []stack.Directory{directory}
	case place.device != nil:
		s.rawDevices = append(s.rawDevices, place.device)
		return nil
	case err != nil, stack.Within(place.realPath, "/dev"):
		return nil
	case s.visited[key], parent != "" && stack.Within(parent, place.realPath): // a link back up
		return nil
	}
	s.visited[key] = true
	directory.File = !place.isDir
	if directory.File || depth == 0 {
		return []stack.Directory{directory}
	}
	return s.descend(directory, depth)
}

// likelyThere trusts a path into a mount that is closed or hangs. On the root
// file system it would take the OS disk for a database's on a guess.
func (in *Inspection) likelyThere(place node, err error) bool {
	unanswered := probe.Is(err, probe.Denied) || probe.Is(err, probe.TimedOut) || probe.Is(err, probe.NotRecorded)
	return unanswered && len(in.mounts.covering(place.realPath).Target) > 1
}

func (s holderSearch) descend(directory stack.Directory, depth int) []stack.Directory {
	content, err := s.list(directory.RealPath)
	s.reportUnseen(directory.Path, err)
	unreadMount := err != nil && s.mounts.covering(directory.RealPath).Target == directory.RealPath
	ownFiles, structured := content.hasFiles || len(content.names) == 0 || unreadMount, false
	use := directory.Role.Use()
	var below []stack.Directory
	for _, name := range content.names {
		child, realPath := directory, path.Join(directory.RealPath, name)
		child.Path = path.Join(directory.Path, name)
		switch {
		case slices.Contains(s.others, child.Path), slices.Contains(s.others, realPath):
			ownFiles = ownFiles || use == stack.Shared || use == stack.Home
			continue
		case s.paths.HomeRoot != "" && directory.SID == "" && IsSID(name):
			child.SID, structured = name, true
		case s.paths.Partition != nil && s.paths.Partition.MatchString(name):
			structured = true
		case use == stack.Shared, use == stack.Home: // links and mounts here serve other ends
			ownFiles = true
			continue
		case s.mounts.leadsToMount(realPath):
		case use == stack.Backup, !slices.Contains(content.links, name):
			ownFiles = true
			continue
		}
		below = append(below, s.visit(child, directory.RealPath, depth-1)...)
	}
	if !ownFiles || structured {
		return below
	}
	directory.Empty = err == nil && !content.hasFiles && len(content.names) == 0
	return append([]stack.Directory{directory}, below...)
}

// addConfigured resolves the user's own roles, and finds what holds their files.
func (in *Inspection) addConfigured(facts *Facts, roles map[string]stack.Role) {
	others := lists.Map(facts.Found, func(found FoundDirectory) string { return found.Anchor })
	for _, name := range slices.Sorted(maps.Keys(roles)) {
		if directory, ok := in.configured(name, roles[name]); ok {
			facts.Overrides = append(facts.Overrides, directory)
			others = append(others, directory.Path, directory.RealPath)
		}
	}
	for _, directory := range facts.Overrides {
		if !directory.Role.IsDatabase() {
			continue
		}
		holders := in.holders(directory, others)
		if len(holders) == 0 && in.mounts.covering(directory.RealPath).Target == directory.RealPath {
			holders = append(holders, directory) // the user named this very mount
		}
		facts.Configured = append(facts.Configured, holders...)
	}
	facts.Configured = slices.DeleteFunc(facts.Configured, in.asleep)
}

func (in *Inspection) configured(name string, role stack.Role) (stack.Directory, bool) {
	place, err := in.resolve(name)
	if err != nil && !in.likelyThere(place, err) {
		if probe.Is(err, probe.NotRecorded) {
			err = errors.New("the evidence does not hold it: collect again with the same sapwood.yaml")
		}
		in.Gap("sapwood.yaml gives %s a role, but %v.", name, err)
		return stack.Directory{}, false
	}
	return stack.Directory{Path: name, RealPath: place.realPath, Role: role, Origin: "sapwood.yaml", OriginKind: stack.OriginConfigured}, true
}
