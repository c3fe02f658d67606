package collect

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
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

func (l *linux) findDirectories() []FoundDirectory {
	found := slices.Concat(
		l.findInstances("/sybase", stack.ASE, aseDirectories),
		l.findInstances("/oracle", stack.Oracle, oracleDirectories),
		l.findHANA())
	found = slices.DeleteFunc(found, func(directory FoundDirectory) bool { return l.asleep(directory.Directory) })
	return append(found, l.findByExport(found)...)
}

// findInstances covers the layouts ROOT/SID/NAME and ROOT/NAME of ASE and Oracle.
func (l *linux) findInstances(root string, database stack.Database, uses []namedUse) []FoundDirectory {
	found := l.findUses(root, database, "", uses)
	for _, name := range l.namesIn(root) {
		sid, home := strings.ToUpper(name), path.Join(root, name)
		if !sidName.MatchString(sid) {
			continue
		}
		place, ok := l.find(home)
		if !ok || !place.isDir {
			continue
		}
		// "tmp" and "bin" are no SIDs: lower case counts only with database directories below.
		if below := l.findUses(home, database, sid, uses); name == sid || len(below) > 0 {
			own := byName(home, place, stack.RoleOf(database, stack.Home), sid)
			content, err := l.list(place.realPath)
			own.Empty = err == nil && !content.hasFiles && len(content.names) == 0
			found = append(append(found, own), below...)
		}
	}
	return found
}

func byName(name string, place node, role stack.Role, sid string) FoundDirectory {
	return FoundDirectory{stack.Directory{Path: name, RealPath: place.realPath, Role: role, SID: sid, Origin: "its path", OriginKind: stack.OriginInferred}, name}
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
			start := stack.Directory{Path: anchor, Role: stack.RoleOf(database, candidate.use), SID: sid, Origin: "its path", OriginKind: stack.OriginInferred}
			for _, directory := range l.holders(start, nil) {
				found = append(found, FoundDirectory{directory, anchor})
			}
		}
	}
	return found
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

// reportUnseen notes a place that may hide database directories. A mount that
// hangs has a gap of its own.
func (l *linux) reportUnseen(name string, err error) {
	if err == nil || probe.Is(err, probe.Absent) || probe.Is(err, probe.TimedOut) {
		return
	}
	known := l.unseen[err.Error()]
	if !slices.ContainsFunc(known, func(above string) bool { return stack.Within(name, above) }) {
		l.unseen[err.Error()] = append(known, name)
	}
}

// addUnseenGaps gives one gap for each cause.
func (l *linux) addUnseenGaps() {
	const shown = 4
	for _, why := range slices.Sorted(maps.Keys(l.unseen)) {
		l.gap("Database directories at or below %s may be missing here, since %s.", prose.AtMost(shown, l.unseen[why]), why)
	}
}

// asleep reports a directory on an automount's trigger, which lies on no disk.
func (l *linux) asleep(directory stack.Directory) bool {
	if l.mounts.covering(directory.RealPath).FSType != "autofs" {
		return false
	}
	l.reportUnseen(directory.Path, errAutomount)
	return true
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
		directory.Origin, directory.OriginKind = "the export's name", stack.OriginInferred
		more = append(more, directory)
	}
	return more
}
