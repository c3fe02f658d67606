package cases_test

import (
	"testing"

	"sapwood/internal/database/ase"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/judge/rules"
)

const (
	mainFile  = "/etc/sssd/sssd.conf"
	snippets  = "/etc/sssd/conf.d"
	oneDomain = "[sssd]\ndomains = corp.example\n[domain/corp.example]\nid_provider = ad\n"
)

func withSSSD(t *testing.T, settings, lookup string) recording {
	t.Helper()
	return record(t).with(ase.SSSDConfigProbe, mainFile, settings).without(ase.SSSDSnippetsProbe, snippets, probe.Absent).with(probe.UserLookup, "sybas1", lookup)
}

func TestFault127(t *testing.T) {
	trace := sample(t, "field/dev_sapdbctrl.txt")
	got := checked(t, trace)
	got.finds("ase-start-fault", rules.Warn, "SSSD is the suspect", `bash -c 'time id "$0"' "${ASE_USER:?}"`, `-function StartDatabase -dbname "${SID:?}" -dbtype syb`)
	got.finds("sssd-enumeration", rules.Unknown)

	sick := withSSSD(t, oneDomain+"subdomain_enumerate = all", "unanswered 2001").with(probe.NameServices, "/etc/nsswitch.conf", "passwd: sss files")
	got = checked(t, sick.String(), trace)
	got.finds("ase-start-fault", rules.Warn, "its settings bear that out", `time id "$0"' sybas1`, "-dbname AS1 -dbtype syb -dbhost dbhost")
	got.finds("sssd-enumeration", rules.Warn, "set subdomain_enumerate=none", "systemctl restart sssd")
	got.finds("ase-user-lookup", rules.Warn, "no answer after 2001 ms", "asks sss before", "add sybas1, as1adm and sapadm to filter_users")

	noSSSD := withSSSD(t, "", "exists 3").without(ase.SSSDConfigProbe, mainFile, probe.Absent)
	got = checked(t, noSSSD.String(), trace)
	got.finds("ase-start-fault", rules.Warn, "is not set up on this host")
	got.finds("sssd-enumeration", "")
}

func TestHealthyStartStaysQuiet(t *testing.T) {
	const started = "Info: saphostcontrol: Executing StartDatabase\nInfo: saphostcontrol: StartDatabase successfully executed\n"
	got := checked(t, withSSSD(t, oneDomain, "exists 12").String(), started)
	got.quiet()
	for _, rule := range []string{"ase-start-fault", "ase-user-lookup", "sssd-enumeration"} {
		got.finds(rule, rules.Pass)
	}
	checked(t, started+"Error: sapdbctrl: no such instance\n").finds("ase-start-fault", rules.Unknown, "no such instance")
}

func TestSSSDSettings(t *testing.T) {
	for _, c := range []struct {
		settings string
		status   rules.Status
	}{
		{"enumerate = True", rules.Warn},
		{`enumerate = "true"`, rules.Warn},
		{"# enumerate = true\nsubdomain_enumerate = none", rules.Pass},
		{"subdomain_enumerate = a.example, b.example", rules.Warn},
		{"[domain/retired.example]\nenumerate = true", rules.Pass},
		{"[domain/added.example]\nenabled = true\nenumerate = true", rules.Warn},
		{"id_provider = ldap", rules.Pass},
		{"id_provider = ldap\nldap_schema = AD", rules.Warn},
		{"id_provider = ldap\nldap_schema = AD\nldap_referrals = false", rules.Pass},
	} {
		t.Run(c.settings, func(t *testing.T) {
			checked(t, withSSSD(t, oneDomain+c.settings, "exists 5").String()).finds("sssd-enumeration", c.status)
		})
	}
}

func TestLastSnippetWins(t *testing.T) {
	const on, off = "[domain/corp.example]\nenumerate = true", "[domain/corp.example]\nenumerate = false"
	host := withSSSD(t, oneDomain+"enumerate = true", "exists 5").with(ase.SSSDSnippetsProbe, snippets, "20-b.conf\n10-a.conf\n.30-hidden.conf").
		with(ase.SSSDConfigProbe, snippets+"/10-a.conf", on).with(ase.SSSDConfigProbe, snippets+"/20-b.conf", off)
	checked(t, host.String()).finds("sssd-enumeration", rules.Pass)
	checked(t, host.String(), oneDomain+"enumerate = true").finds("sssd-enumeration", rules.Pass)
	checked(t, host.with(ase.SSSDConfigProbe, snippets+"/20-b.conf", on).String()).finds("sssd-enumeration", rules.Warn, "In /etc/sssd/conf.d/20-b.conf")
	checked(t, host.without(ase.SSSDConfigProbe, snippets+"/20-b.conf", probe.Denied).String()).finds("sssd-enumeration", rules.Unknown, "needs root")
}

func TestPublishedSSSDConf(t *testing.T) {
	checked(t, sample(t, "corpus/linux/sssd-subdomain-enumerate-all.conf")).finds("sssd-enumeration", rules.Warn, "enumerate = true", "subdomain_enumerate = all")
}
