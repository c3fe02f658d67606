package collect

import (
	"path"
	"slices"
	"strings"

	"sapwood/internal/database/ase/sssd"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

const (
	sssdMainFile = "/etc/sssd/sssd.conf"
	sssdSnippets = "/etc/sssd/conf.d"
)

// readSSSD is unknown if any of the files is, since the last of them may undo all others.
func (l *linux) readSSSD() stack.Fact[stack.SSSD] {
	names := []string{sssdMainFile}
	listing, listErr := l.source.Probe(probe.SSSDSnippets, sssdSnippets)
	for _, name := range slices.Sorted(slices.Values(splitLines(listing))) {
		if !strings.HasPrefix(name, ".") {
			names = append(names, path.Join(sssdSnippets, name))
		}
	}
	var files []sssd.File
	for _, name := range names {
		text, err := l.source.Probe(probe.SSSDConfig, name)
		if err != nil && !probe.Is(err, probe.Absent) {
			return stack.Missing[stack.SSSD](unreadable(name, err))
		}
		files = append(files, sssd.File{Name: name, Text: text})
	}
	if listErr != nil && !probe.Is(listErr, probe.Absent) {
		return stack.Missing[stack.SSSD](unreadable(sssdSnippets, listErr))
	}
	settings := sssdOf(files, "/etc/sssd")
	line, _ := l.source.Probe(probe.NameServices, "/etc/nsswitch.conf")
	for _, source := range strings.Fields(strings.Replace(line, ":", " ", 1)) {
		if source == "files" || source == "compat" {
			break
		}
		settings.Value.AskedFirst = settings.Value.AskedFirst || source == "sss"
	}
	return settings
}

func sssdOf(files []sssd.File, origin string) stack.Fact[stack.SSSD] {
	config, err := sssd.Parse(files)
	if err != nil {
		return stack.Missing[stack.SSSD](unreadable(origin, err))
	}
	settings := stack.SSSD{Filtered: config.Get("nss", "filter_users").List()}
	for _, name := range config.Domains {
		get := func(key string) stack.SSSDSetting {
			setting := config.Get("domain/"+name, key)
			return stack.SSSDSetting{Value: strings.ToLower(setting.Value), File: setting.File}
		}
		settings.Domains = append(settings.Domains, stack.SSSDDomain{
			Name: name, Enumerate: get("enumerate"), SubdomainEnumerate: get("subdomain_enumerate"), Referrals: get("ldap_referrals"),
			LDAPToAD:           get("id_provider").Value == "ldap" && get("ldap_schema").Value == "ad",
			IgnoreGroupMembers: get("ignore_group_members").Value == "true",
		})
		settings.Filtered = append(settings.Filtered, config.Get("domain/"+name, "filter_users").List()...)
	}
	return stack.Seen(settings, origin)
}

// SSSDFromFile reads a copy of sssd.conf. It reports false for another text.
func SSSDFromFile(text []byte) (stack.Host, bool) {
	if !sssd.Recognise(text) {
		return stack.Host{}, false
	}
	settings := sssdOf([]sssd.File{{Name: sssdMainFile, Text: string(text)}}, "a copy of sssd.conf")
	settings.Value.SnippetsUnseen = true
	return aseHost("", "", &stack.ASEInstance{SSSD: settings}), true
}
