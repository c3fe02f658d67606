package collect

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/probe"
	"sapwood/internal/stack"
)

// FoundDirectory is a database directory with the name that gave it away.
type FoundDirectory struct {
	stack.Directory
	// Anchor is that name: /hana/log for /hana/log/HN1/mnt00001.
	Anchor string
}

type namedUse struct {
	name *regexp.Regexp
	use  stack.Use
}

func named(pattern string, use stack.Use) namedUse {
	return namedUse{regexp.MustCompile(`(?i)^(?:` + pattern + `)(?:[_-]?\d+)?$`), use}
}

// The directories that SAP's installer makes, with their usual variants.
var (
	aseDirectories = []namedUse{
		named(`sapdata`, stack.Data), named(`saplog`, stack.Log), named(`repdata`, stack.Queue),
		named(`sybsystem|sybsecurity|sapdiag`, stack.System), named(`saptemp|sybtemp`, stack.Temp),
		named(`backups?|dumps?|log_archives|saparch`, stack.Backup),
	}
	oracleDirectories = []namedUse{
		named(`sapdata`, stack.Data), named(`(?:orig|mirr)log[A-Z]?`, stack.Log),
		named(`oraarch`, stack.Archive), named(`saptemp`, stack.Temp), named(`backups?`, stack.Backup),
	}
	hanaDirectories = []namedUse{
		named(`data`, stack.Data), named(`log`, stack.Log), named(`shared`, stack.Shared),
		named(`(?:log|data)?_?backups?`, stack.Backup),
	}
	sidName       = regexp.MustCompile(`^[A-Z][A-Z0-9]{2}$`)
	hanaPartition = regexp.MustCompile(`^mnt\d{5}$`)
	// hanaExport matches exports named as in Microsoft's guides: HN1-log-mnt00001.
	hanaExport = regexp.MustCompile(`(?i)[/_-]([A-Z][A-Z0-9]{2})[_-](data|log)[_-]mnt\d{5}$`)
)

// maxDepth bounds the search below a database directory.
const maxDepth = 4

func (l *linux) findDirectories() []FoundDirectory {
	found := slices.Concat(
		l.findInstances("/sybase", stack.ASE, aseDirectories),
		l.findInstances("/oracle", stack.Oracle, oracleDirectories),
		l.findHANA())
	return append(found, l.findByExport(found)...)
}

// findInstances covers the layout ROOT/SID/NAME of ASE and Oracle.
func (l *linux) findInstances(root string, database stack.Database, uses []namedUse) []FoundDirectory {
	var found []FoundDirectory
	for _, sid := range l.namesIn(root) {
		if !sidName.MatchString(sid) {
			continue
		}
		home := path.Join(root, sid)
		if place, ok := l.find(home); ok && place.isDir {
			found = append(found, byName(home, place, stack.RoleOf(database, stack.Home), sid))
			found = append(found, l.findUses(home, database, sid, uses)...)
		}
	}
	return found
}

func byName(name string, place node, role stack.Role, sid string) FoundDirectory {
	return FoundDirectory{stack.Directory{Path: name, RealPath: place.realPath, Role: role, SID: sid, Origin: "its path"}, name}
}

func (l *linux) findHANA() []FoundDirectory {
	found := l.findUses("/hana", stack.HANA, "", hanaDirectories)
	for _, name := range l.namesIn("/hana") {
		if sidName.MatchString(name) {
			found = append(found, l.findUses("/hana/"+name, stack.HANA, name, hanaDirectories)...)
		}
	}
	var sids []string
	for _, directory := range found {
		if directory.SID != "" && !slices.Contains(sids, directory.SID) {
			sids = append(sids, directory.SID)
		}
	}
	for _, sid := range sids {
		if place, ok := l.find("/usr/sap/" + sid); ok {
			found = append(found, byName("/usr/sap/"+sid, place, stack.RoleOf(stack.HANA, stack.Home), sid))
		}
	}
	return found
}

func (l *linux) findUses(parent string, database stack.Database, sid string, uses []namedUse) []FoundDirectory {
	var found []FoundDirectory
	for _, name := range l.namesIn(parent) {
		for _, candidate := range uses {
			if !candidate.name.MatchString(name) {
				continue
			}
			anchor := path.Join(parent, name)
			start := stack.Directory{Path: anchor, Role: stack.RoleOf(database, candidate.use), SID: sid, Origin: "its path"}
			for _, directory := range l.holders(start, maxDepth) {
				found = append(found, FoundDirectory{directory, anchor})
			}
		}
	}
	return found
}

// holders returns the places that really hold a directory's files: itself,
// and whatever its links and the mounts below it lead to. A directory that
// only leads to others holds nothing, wherever it lies.
func (l *linux) holders(directory stack.Directory, depth int) []stack.Directory {
	place, ok := l.find(directory.Path)
	if place.device != nil {
		l.rawDevices = append(l.rawDevices, place.device)
	}
	if !ok || place.device != nil || stack.Within(place.realPath, "/dev") {
		return nil
	}
	directory.RealPath, directory.File = place.realPath, !place.isDir
	if directory.File || depth == 0 {
		return []stack.Directory{directory}
	}
	content, err := l.list(place.realPath)
	if errors.Is(err, errAutomount) && len(content.names) == 0 {
		l.reportUnseen(directory.Path, err)
		return nil
	}
	var below []stack.Directory
	ownFiles, structured := content.hasFiles || len(content.names) == 0, false
	for _, name := range content.names {
		child := directory
		child.Path = path.Join(directory.Path, name)
		isHANA, use := directory.Role.Database() == stack.HANA, directory.Role.Use()
		switch {
		case isHANA && directory.SID == "" && sidName.MatchString(name):
			child.SID, structured = name, true
		case isHANA && hanaPartition.MatchString(name):
			structured = true
		case use == stack.Shared || use == stack.Backup || use == stack.Home:
			ownFiles = true // links here lead to programs and other places
			continue
		case !slices.Contains(content.links, name) && !l.mounts.leadsToMount(path.Join(place.realPath, name)):
			ownFiles = true
			continue
		}
		below = append(below, l.holders(child, depth-1)...)
	}
	if !ownFiles || structured {
		return below
	}
	directory.Empty = !content.hasFiles && len(content.names) == 0
	return append([]stack.Directory{directory}, below...)
}

// find resolves a path, and notes a gap unless the path is plainly not there.
func (l *linux) find(name string) (node, bool) {
	place, err := l.resolve(name)
	l.reportUnseen(name, err)
	return place, err == nil
}

func (l *linux) namesIn(dir string) []string {
	place, ok := l.find(dir)
	if !ok || !place.isDir {
		return nil
	}
	content, err := l.list(place.realPath)
	l.reportUnseen(dir, err)
	return content.names
}

func (l *linux) reportUnseen(name string, err error) {
	if err != nil && !probe.Is(err, probe.Absent) && !probe.Is(err, probe.TimedOut) {
		l.gap("Database directories at or below %s may be missing here, since %v.", name, err)
	}
}

// findByExport gives a role to NFS mounts that a hung directory may link to.
func (l *linux) findByExport(found []FoundDirectory) []FoundDirectory {
	if len(l.hung) == 0 {
		return nil
	}
	var more []FoundDirectory
	for _, mount := range l.mounts.visible() {
		match := hanaExport.FindStringSubmatch(mount.Source)
		if match == nil || slices.ContainsFunc(found, func(d FoundDirectory) bool { return stack.Within(d.RealPath, mount.Target) }) {
			continue
		}
		role := stack.RoleOf(stack.HANA, stack.Use(strings.ToLower(match[2])))
		directory := byName(mount.Target, node{realPath: mount.Target}, role, strings.ToUpper(match[1]))
		directory.Origin = "the export's name"
		more = append(more, directory)
	}
	return more
}

func (l *linux) configuredDirectories(roles map[string]stack.Role) []stack.Directory {
	var configured []stack.Directory
	for _, name := range slices.Sorted(maps.Keys(roles)) {
		directory := stack.Directory{Path: name, Role: roles[name], Origin: "sapwood.yaml"}
		place, err := l.resolve(name)
		switch {
		case err == nil && place.device != nil:
			l.rawDevices = append(l.rawDevices, place.device)
			continue
		case err == nil:
			directory.RealPath, directory.File = place.realPath, !place.isDir
		case probe.Is(err, probe.Absent) || errors.Is(err, errAutomount) || len(l.mounts.covering(name).Target) <= 1:
			l.gap("sapwood.yaml gives %s a role, but %v.", name, err)
			continue
		default:
			// The evidence was collected without this role. Only a link could lead off the mount.
			directory.RealPath = name
			l.gap("%s is taken to be no symbolic link, since %v.", name, err)
		}
		configured = append(configured, directory)
	}
	return configured
}
