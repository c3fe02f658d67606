package collect

import (
	"path"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/evidence/dbscript"
	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

func (in *Inspection) addInstances(host *stack.Host, facts *Facts) {
	for _, database := range in.options.Vendors.Databases {
		if database.Instances != nil && (host.OS.Family == stack.Linux || database.RunsOnAIX) {
			host.Instances = append(host.Instances, database.Instances(in, facts)...)
		}
	}
}

// Query runs a script on one database, and notes why if that fails. It returns
// nil then, and silently where databases are not asked, or were not for the recording.
func (in *Inspection) Query(script dbscript.Script, sid, tenant string) *tagged.Output {
	if !in.options.QueryDatabases {
		return nil
	}
	text, err := in.Probe(probe.DatabaseScript, probe.ScriptArgument(script.Product, sid, tenant))
	if probe.Is(err, probe.NotRecorded) {
		return nil
	}
	if err == nil {
		var outputs []*tagged.Output
		if outputs, err = tagged.Parse([]byte(text)); err == nil {
			return outputs[0]
		}
	}
	name := stack.Database(script.Product).Title() + " " + sid
	if tenant != "" {
		name = "Tenant " + tenant + " of " + name
	}
	hint := `"sapwood sql ` + script.Product + `" prints the script to run by hand.`
	if len(script.Client.StoreLogin) > 0 && probe.ClientRan(err) {
		hint = `"sapwood sql --help" says how to store the login.`
	}
	in.Gap("%s was skipped: %s. %s", name, strings.TrimSuffix(err.Error(), "."), hint)
	return nil
}

// Follow resolves the links on the way to a database's file. It notes a raw device as the database's.
func (in *Inspection) Follow(place *stack.Place) (raw, found bool) {
	if !path.IsAbs(place.Path) {
		return false, false
	}
	end, err := in.resolve(place.Path)
	if err != nil {
		return false, false
	}
	if place.RealPath = end.realPath; end.device != nil {
		in.rawDevices = append(in.rawDevices, end.device)
	}
	return end.device != nil, true
}

// RealPath resolves a path's links.
func (in *Inspection) RealPath(name string) (string, error) {
	end, err := in.resolve(name)
	return end.realPath, err
}

// ReadThrough runs a probe on a file behind links, which may lie on NFS.
func (in *Inspection) ReadThrough(id probe.ID, name string) (string, error) {
	realPath, err := in.RealPath(name)
	if err != nil {
		return "", err
	}
	return in.Touch(id, realPath)
}

// Names lists the directories and links in a directory, and notes no gap.
func (in *Inspection) Names(dir string) []string {
	realPath, err := in.RealPath(dir)
	if err != nil {
		return nil
	}
	content, _ := in.list(realPath)
	return content.names
}

// DisksBehind names the disks that a path under /dev leads to.
func (in *Inspection) DisksBehind(name string) []string {
	return in.deviceNamed(name).Value.DiskNames()
}

// AddHolders adds the places that hold the files of a directory which a
// database names, unless their mounts have its role already.
func (in *Inspection) AddHolders(facts *Facts, named stack.Directory) {
	for _, directory := range in.holders(named, nil) {
		sameMount := func(found FoundDirectory) bool {
			return found.Role == named.Role && in.mounts.covering(found.RealPath).ID == in.mounts.covering(directory.RealPath).ID
		}
		if !slices.ContainsFunc(facts.Found, sameMount) && !in.asleep(directory) {
			facts.Found = append(facts.Found, FoundDirectory{directory, named.Path})
		}
	}
}

// AddDirectory adds one that a database names, unless it lies in another with its role.
func (f *Facts) AddDirectory(directory stack.Directory) {
	if !slices.ContainsFunc(f.Found, func(found FoundDirectory) bool {
		return found.Role == directory.Role && stack.Within(directory.RealPath, found.RealPath)
	}) {
		f.Found = append(f.Found, FoundDirectory{directory, directory.Path})
	}
}

// SIDs lists the systems of a product that have a directory on the host.
func (f *Facts) SIDs(kind stack.Database) []string {
	var sids []string
	for _, directory := range f.Directories() {
		if directory.Role.Database() == kind && directory.SID != "" {
			sids = lists.AppendNew(sids, directory.SID)
		}
	}
	return sids
}

// IsConfigured reports whether sapwood.yaml has the last word on a place.
func (f *Facts) IsConfigured(place stack.Place) bool {
	return slices.ContainsFunc(f.Overrides, func(configured stack.Directory) bool {
		return configured.Role.Use() != stack.Home &&
			(stack.Within(place.Path, configured.Path) || stack.Within(place.RealPath, configured.RealPath))
	})
}
