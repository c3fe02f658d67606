package collect

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/database/hana/hanaini"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

const (
	globalINI = "global/hdb/custom/config/global.ini"
	systemDB  = "SYSTEMDB"
)

var basePathUses = map[string]stack.Use{
	"basepath_datavolumes": stack.Data, "basepath_logvolumes": stack.Log,
	"basepath_databackup": stack.Backup, "basepath_logbackup": stack.Backup, "basepath_catalogbackup": stack.Backup,
}

func (l *linux) hanaInstances(facts *Facts, options Options) []*stack.Instance {
	named := sidsOf(facts, stack.HANA)
	// A system whose base paths are not under /hana shows only by its global.ini.
	sids := slices.Clone(named)
	if place, err := l.resolve("/usr/sap"); err == nil {
		content, _ := l.list(place.realPath)
		sids = append(sids, slices.DeleteFunc(content.names, func(name string) bool {
			return !sidName.MatchString(name) || slices.Contains(named, name)
		})...)
	}
	var instances []*stack.Instance
	for _, sid := range sids {
		hana := l.readGlobalINI(sid, slices.Contains(named, sid))
		if hana == nil {
			continue
		}
		hana.Memory = l.hanaMemory()
		own := []*stack.Instance{{Kind: stack.HANA, Name: sid, HANA: hana}}
		if options.QueryDatabases {
			// What the running system says goes before its file.
			own = append(l.queryHANA(sid), own...)
		}
		for _, instance := range own {
			l.locateBasePaths(facts, instance)
		}
		instances = append(instances, own...)
	}
	return instances
}

// readGlobalINI returns nil for a system that nothing shows to be HANA.
func (l *linux) readGlobalINI(sid string, isHANA bool) *stack.HANAInstance {
	if !isHANA {
		// This link is local. The global directory of an application server lies on NFS, and is left alone.
		programs, err := l.resolve(path.Join("/usr/sap", sid, "SYS/exe"))
		if err == nil {
			_, err = l.touch(probe.Stat, programs.realPath+"/hdb")
		}
		if err != nil {
			return nil
		}
	}
	name := path.Join("/usr/sap", sid, "SYS", globalINI)
	text, err := l.readThrough(probe.HANAConfig, name)
	if probe.Is(err, probe.Absent) {
		name = path.Join("/hana/shared", sid, globalINI)
		text, err = l.readThrough(probe.HANAConfig, name)
	}
	var keys []hanaini.Key
	if err == nil {
		keys, err = hanaini.Parse(text)
	}
	if err != nil {
		why := unreadable("global.ini", err)
		return &stack.HANAInstance{BasePaths: stack.Missing[[]stack.HANABasePath](why), FileIO: stack.Missing[[]stack.HANASetting](why)}
	}
	return hanaSettings(keys, "global.ini")
}

func hanaSettings(keys []hanaini.Key, origin string) *stack.HANAInstance {
	hana := &stack.HANAInstance{BasePaths: stack.Seen([]stack.HANABasePath(nil), origin), FileIO: stack.Seen([]stack.HANASetting(nil), origin)}
	for _, key := range keys {
		if key.Section == hanaini.FileIO {
			hana.FileIO.Value = append(hana.FileIO.Value, stack.HANASetting{Key: key.Name, Value: key.Value})
		} else if use, ok := basePathUses[key.Name]; ok && path.IsAbs(key.Value) {
			place := stack.Place{Path: path.Clean(key.Value)}
			hana.BasePaths.Value = append(hana.BasePaths.Value, stack.HANABasePath{Place: place, Key: key.Name, Use: use})
		}
	}
	return hana
}

func (l *linux) hanaMemory() stack.Fact[units.Bytes] {
	const name = "/proc/meminfo"
	text, err := l.source.Probe(probe.Memory, name)
	var kib units.Bytes
	if err == nil {
		_, err = fmt.Sscanf(text, "MemTotal: %d kB", &kib)
	}
	if err != nil {
		return stack.Missing[units.Bytes](unreadable(name, err))
	}
	return stack.Seen(kib*units.KiB, name)
}

// queryHANA asks the database of the stored login, and then each other that it lists.
func (l *linux) queryHANA(sid string) []*stack.Instance {
	output := l.query(stack.HANA, sid, "")
	if output == nil {
		return nil
	}
	first := HANAFromScript(output).Instances[0]
	if first.Name != "" && first.Name != sid {
		l.gap("HANA %s was skipped: its stored login leads to the system %s.", sid, first.Name)
		return nil
	}
	instances := []*stack.Instance{first}
	tenants, _ := hanaDatabases(output)
	for _, tenant := range tenants {
		if slices.Contains(first.HANA.Answered, tenant.name) {
			continue
		}
		if !tenant.active {
			l.gap("Tenant %s of HANA %s was skipped: it is stopped.", tenant.name, sid)
		} else if output := l.query(stack.HANA, sid, tenant.name); output != nil {
			if next := HANAFromScript(output).Instances[0]; next.Name == sid && slices.Contains(next.HANA.Answered, tenant.name) {
				instances = append(instances, next)
			} else {
				l.gap("Tenant %s of HANA %s was skipped: its stored login leads to another database.", tenant.name, sid)
			}
		}
	}
	first.Name = sid
	return instances
}

func (l *linux) locateBasePaths(facts *Facts, instance *stack.Instance) {
	for i := range instance.HANA.BasePaths.Value {
		base := &instance.HANA.BasePaths.Value[i]
		role := stack.RoleOf(stack.HANA, base.Use)
		if _, ok := l.follow(&base.Place); !ok || isConfigured(facts, base.Place) {
			continue
		}
		start := stack.Directory{Path: base.Path, Role: role, SID: instance.Name, Origin: base.Key + " in global.ini"}
		for _, directory := range l.holders(start, nil) {
			sameMount := func(found FoundDirectory) bool {
				return found.Role == role && l.mounts.covering(found.RealPath).ID == l.mounts.covering(directory.RealPath).ID
			}
			if !slices.ContainsFunc(facts.Found, sameMount) && !l.asleep(directory) {
				facts.Found = append(facts.Found, FoundDirectory{directory, base.Path})
			}
		}
	}
}

var hanaBase = regexp.MustCompile(`/([A-Z][A-Z0-9]{2})$`)

// HANAFromINI reads a copy of global.ini. It reports false for a text with no key that matters here.
func HANAFromINI(text []byte) (stack.Host, bool) {
	keys, err := hanaini.Parse(string(text))
	if err != nil || len(keys) == 0 {
		return stack.Host{}, false
	}
	instance := &stack.Instance{Kind: stack.HANA, HANA: hanaSettings(keys, "a copy of global.ini")}
	for _, base := range instance.HANA.BasePaths.Value {
		if match := hanaBase.FindStringSubmatch(base.Path); match != nil && !strings.Contains(base.Key, "backup") {
			instance.Name = match[1]
		}
	}
	return stack.Host{Instances: []*stack.Instance{instance}}, true
}
