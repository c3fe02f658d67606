package collect

import (
	"path"
	"slices"

	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// addDatabases adds what each database says of itself, and the
// directories that they name beyond the usual ones.
func (l *linux) addDatabases(host *stack.Host, facts *Facts, options Options) {
	host.Instances = append(host.Instances, l.aseInstances(facts, options)...)
	host.Instances = append(host.Instances, l.hanaInstances(facts, options)...)
	host.Instances = append(host.Instances, l.oracleInstances(facts, options)...)
}

// sidsOf lists the systems of a product that have a directory on the host.
func sidsOf(facts *Facts, kind stack.Database) []string {
	var sids []string
	for _, directory := range facts.Directories() {
		if directory.Role.Database() == kind && directory.SID != "" && !slices.Contains(sids, directory.SID) {
			sids = append(sids, directory.SID)
		}
	}
	return sids
}

// follow resolves the links on the way to a database's file.
func (l *linux) follow(place *stack.Place) (node, bool) {
	if !path.IsAbs(place.Path) {
		return node{}, false
	}
	found, err := l.resolve(place.Path)
	if err == nil {
		place.RealPath = found.realPath
	}
	return found, err == nil
}

// readThrough runs a probe on a file behind links, which may lie on NFS.
func (l *linux) readThrough(id probe.ID, name string) (string, error) {
	file, err := l.resolve(name)
	if err != nil {
		return "", err
	}
	return l.touch(id, file.realPath)
}

// hasRole reports whether a place lies in a directory that is known to have the role.
func hasRole(facts *Facts, realPath string, role stack.Role) bool {
	return slices.ContainsFunc(facts.Found, func(found FoundDirectory) bool {
		return found.Role == role && stack.Within(realPath, found.RealPath)
	})
}

// isConfigured reports whether sapwood.yaml has the last word on a place.
func isConfigured(facts *Facts, place stack.Place) bool {
	return slices.ContainsFunc(facts.Overrides, func(configured stack.Directory) bool {
		return configured.Role.Use() != stack.Home &&
			(stack.Within(place.Path, configured.Path) || stack.Within(place.RealPath, configured.RealPath))
	})
}
