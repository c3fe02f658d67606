package collect

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

func (l *linux) aseInstances(facts *Facts, options Options) []*stack.Instance {
	sids := sidsOf(facts, stack.ASE)
	if len(sids) == 0 {
		return nil
	}
	nameService := l.readSSSD()
	var instances []*stack.Instance
	for _, sid := range sids {
		// The look-up comes first: running the script would fill SSSD's cache.
		lookup := l.lookUp("syb" + strings.ToLower(sid))
		instance := &stack.Instance{Kind: stack.ASE, ASE: &stack.ASEInstance{}}
		if options.QueryDatabases {
			if output := l.query(stack.ASE, sid, ""); output != nil {
				instance = ASEFromScript(output).Instances[0]
			}
		}
		instance.Name, instance.ASE.Lookup, instance.ASE.SSSD = sid, lookup, nameService
		l.locateDevices(facts, instance)
		instances = append(instances, instance)
	}
	return instances
}

func (l *linux) lookUp(user string) stack.Fact[stack.UserLookup] {
	origin := "id " + user
	text, err := l.source.Probe(probe.UserLookup, user)
	if err != nil {
		return stack.Missing[stack.UserLookup](origin + " was not timed: " + err.Error())
	}
	answer, digits, _ := strings.Cut(text, " ")
	milliseconds, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || answer != probe.UserExists && answer != probe.UserMissing && answer != probe.UserUnanswered {
		return stack.Missing[stack.UserLookup]("the record of " + origin + " is damaged")
	}
	return stack.Seen(stack.UserLookup{
		User: user, Took: time.Duration(milliseconds) * time.Millisecond,
		Answered: answer != probe.UserUnanswered, Exists: answer == probe.UserExists,
	}, origin)
}

// locateDevices follows each device's path, and notes the places that no directory's name gave away.
func (l *linux) locateDevices(facts *Facts, instance *stack.Instance) {
	for i := range instance.ASE.Devices.Value {
		device := &instance.ASE.Devices.Value[i]
		found, ok := l.follow(&device.Place)
		if found.device != nil {
			device.Raw, l.rawDevices = true, append(l.rawDevices, found.device)
		}
		if !ok || device.Raw || isConfigured(facts, device.Place) {
			continue
		}
		for _, use := range instance.ASE.UsesOf(*device, instance.Name) {
			role, dir := stack.RoleOf(stack.ASE, use), path.Dir(device.RealPath)
			if !hasRole(facts, dir, role) {
				directory := stack.Directory{Path: dir, RealPath: dir, Role: role, SID: instance.Name, Origin: "ASE's device " + device.Name}
				facts.Found = append(facts.Found, FoundDirectory{directory, dir})
			}
		}
	}
}

var aseHome = regexp.MustCompile(`^/sybase/([A-Z][A-Z0-9]{2})/`)

// sidOfDevices returns the system in whose directory the first device lies, or "".
func sidOfDevices(devices []stack.ASEDevice) string {
	for _, device := range devices {
		if match := aseHome.FindStringSubmatch(device.Path); match != nil {
			return match[1]
		}
	}
	return ""
}

func isRawPath(name string) bool {
	return stack.Within(name, "/dev") && !stack.Within(name, "/dev/shm")
}
