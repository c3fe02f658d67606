package ase

import (
	"path"
	"slices"
	"strings"

	"sapwood/internal/base/lazy"
	"sapwood/internal/database/ase/sssd"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/evidence/redact"
	"sapwood/internal/model/stack"
)

const (
	sssdMainFile = "/etc/sssd/sssd.conf"
	sssdSnippets = "/etc/sssd/conf.d"
)

// The probes of SSSD's files, which decide how long the look-up of ASE's owner takes.
const (
	SSSDConfigProbe   probe.ID = "sssd-config"
	SSSDSnippetsProbe probe.ID = "sssd-snippets"
)

var redactable = redact.Names{Places: []redact.Place{
	{ID: SSSDConfigProbe, Pattern: lazy.Compile(`(?im)^\[domain/(.+)\]`)},
	{ID: SSSDConfigProbe, Pattern: lazy.Compile(`(?im)^domains = (.+)`)},
	{ID: SSSDConfigProbe, Pattern: lazy.Compile(`@([\w.-]+)`)},
}}

// sssdInArchive scrubs SSSD's files, in which supportconfig leaves the bind password.
var sssdInArchive = collect.Extract{
	Files: `/etc/sssd/(?:sssd|conf\.d/[^/]+)\.conf`, Supportconfig: `sssd`,
	Answer: func(copies collect.Copies, evidence *probe.Evidence) {
		var snippets []string
		for name, text := range copies.Files {
			if strings.HasPrefix(name, "/etc/sssd/") {
				evidence.Put(SSSDConfigProbe, name, probe.Reply{Text: sssd.Scrub(text)})
			}
			if path.Dir(name) == sssdSnippets {
				snippets = append(snippets, path.Base(name))
			}
		}
		if copies.Absent[sssdMainFile] {
			evidence.Put(SSSDConfigProbe, sssdMainFile, probe.Reply{Err: &probe.Error{Failure: probe.Absent}})
		}
		if _, copied := copies.Files[sssdMainFile]; copied || copies.Absent[sssdMainFile] {
			evidence.Put(SSSDSnippetsProbe, sssdSnippets, probe.Reply{Text: strings.Join(snippets, "\n")})
		}
	},
}

// readSSSD is unknown if any of the files is, since the last of them may undo all others.
func readSSSD(in *collect.Inspection) stack.Fact[SSSD] {
	names := []string{sssdMainFile}
	listing, listErr := in.Probe(SSSDSnippetsProbe, sssdSnippets)
	for _, name := range slices.Sorted(slices.Values(strings.FieldsFunc(listing, func(r rune) bool { return r == '\n' }))) {
		if !strings.HasPrefix(name, ".") {
			names = append(names, path.Join(sssdSnippets, name))
		}
	}
	var files []sssd.File
	for _, name := range names {
		text, err := in.Probe(SSSDConfigProbe, name)
		if err != nil && !probe.Is(err, probe.Absent) {
			return stack.Missing[SSSD](collect.Unreadable(name, err))
		}
		if text != "" {
			files = append(files, sssd.File{Name: name, Text: text})
		}
	}
	if listErr != nil && !probe.Is(listErr, probe.Absent) {
		return stack.Missing[SSSD](collect.Unreadable(sssdSnippets, listErr))
	}
	settings := sssdOf(files, "/etc/sssd")
	line, _ := in.Probe(probe.NameServices, "/etc/nsswitch.conf")
	for _, source := range strings.Fields(strings.Replace(line, ":", " ", 1)) {
		if source == "files" || source == "compat" {
			break
		}
		settings.Value.AskedFirst = settings.Value.AskedFirst || source == "sss"
	}
	return settings
}

func sssdOf(files []sssd.File, origin string) stack.Fact[SSSD] {
	config, err := sssd.Parse(files)
	if err != nil {
		return stack.Missing[SSSD](collect.Unreadable(origin, err))
	}
	settings := SSSD{Filtered: config.Get("nss", "filter_users").List()}
	for _, name := range config.Domains {
		get := func(key string) sssd.Setting {
			setting := config.Get("domain/"+name, key)
			return sssd.Setting{Value: strings.ToLower(setting.Value), File: setting.File}
		}
		settings.Domains = append(settings.Domains, SSSDDomain{
			Name: name, Enumerate: get("enumerate"), SubdomainEnumerate: get("subdomain_enumerate"), Referrals: get("ldap_referrals"),
			LDAPToAD:           get("id_provider").Value == "ldap" && get("ldap_schema").Value == "ad",
			IgnoreGroupMembers: get("ignore_group_members").Value == "true",
		})
		settings.Filtered = append(settings.Filtered, config.Get("domain/"+name, "filter_users").List()...)
	}
	return stack.Seen(settings, origin)
}

// fromSSSDFile reads a copy of sssd.conf. It reports false for another text.
func fromSSSDFile(text []byte) (stack.Host, bool) {
	if !sssd.Recognise(text) {
		return stack.Host{}, false
	}
	settings := sssdOf([]sssd.File{{Name: sssdMainFile, Text: string(text)}}, "a copy of sssd.conf")
	settings.Value.SnippetsUnseen = true
	return hostWith("", "", &Server{SSSD: settings}), true
}
