package redact_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/database/ase"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/evidence/redact"
	"sapwood/internal/judge/limits"
	"sapwood/internal/platform/azure"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const subscription = "7c1e5a90-3b2d-4f68-9a41-d05e6b7c8f23"

func example(oldAndNew ...string) *probe.Evidence {
	text := string(must(os.ReadFile(testenv.Repository("examples", "ase-faulty.json"))))
	replacer := strings.NewReplacer(append(oldAndNew, "00000000-0000-0000-0000-000000000000", subscription)...)
	return must(probe.Decode([]byte(replacer.Replace(text))))
}

func factsOf(evidence *probe.Evidence) collect.Facts {
	return collect.Host(evidence, collect.Options{Vendors: app.Collectors, AskMetadata: true, QueryDatabases: true})
}

func findingsOf(evidence *probe.Evidence) []string {
	var findings []string
	for _, finding := range app.Rules.Judge(limits.New(app.Joiner.Host(factsOf(evidence)), must(catalog.Load("")))) {
		findings = append(findings, finding.Rule.ID+" "+finding.Subject+" "+string(finding.Status))
	}
	return findings
}

func appendLine(evidence *probe.Evidence, id probe.ID, argument, line string) {
	evidence.Put(id, argument, probe.Reply{Text: strings.TrimPrefix(evidence.Probes[id][argument].Text+"\n"+line, "\n")})
}

func TestNoNameIsLeftInAnyProbe(t *testing.T) {
	original := example("dbhost", "Ledger-DB", "vg_saplog-", "vg_saplog_ledger--db-", "sap-rg", "finance.prod-rg", "dbhost-disk3", "payroll")
	original.Put(probe.Attribute, "/proc/sys/kernel/hostname", probe.Reply{Text: "ledger-db.corp.acme.example"})
	for _, line := range []struct {
		id             probe.ID
		argument, text string
	}{
		{probe.Fstab, "/etc/fstab", "vault7.file.core.windows.net:/vault7/trans /mnt/a nfs noauto\n//winshare/docs /mnt/b cifs noauto"},
		{probe.Mountinfo, "/proc/self/mountinfo", "90 24 0:60 / /mnt/c rw - nfs4 10.20.30.4:/c rw\n91 24 0:61 / /mnt/d rw - nfs4 [fd00:77::4]:/d rw"},
		{probe.MountUnits, "/etc/systemd/system", `mnt-ledger\x2ddb.mount`},
		{probe.DeviceLinks, "/dev/disk", "/dev/disk/by-path/ip-10.20.30.5:3260-iscsi-iqn.2006-04.quorum.local:fence-lun-0 sdz"},
		{ase.SSSDConfigProbe, "/etc/sssd/sssd.conf", "[sssd]\ndomains = ADWEST, forest.test\n[domain/forest.test/trusted.test]\nfilter_users = root@elsewhere.test"},
		{probe.DatabaseScript, "hana HN1", "SW1|section|disks|type,host,path|~\nSW1|row|DATA|worker2|/hana/data/worker2|~"},
		{probe.DatabaseScript, "ase AS2", "SW1|section|host|name|~\nSW1|row|virtualase|~"},
		{probe.Stat, "/backup/LEDGER-DB", "link /mnt/worker2"},
		{probe.AIXHost, "name", "power9lpar"},
		{probe.AIXMounts, "", "  node mounted mounted over\n-------- ----\n         /dev/hd4 / jfs2\nnimserver /export /mnt nfs3"},
		{"of-a-later-release", "ledger-db", "sees other9.corp.acme.example"},
	} {
		appendLine(original, line.id, line.argument, line.text)
	}
	original.Put(probe.DatabaseScript, "oracle OR1", probe.Reply{Err: &probe.Error{Failure: probe.Failed, Detail: "no listener on Ledger-DB"}})
	before := string(must(original.Encode()))

	result := must(app.Redact(original, []byte("key")))
	text := strings.ToLower(string(must(result.Evidence.Encode())))
	for _, name := range strings.Fields(subscription + ` ledger acme finance vault7 winshare 10.20.30 fd00:77 quorum adwest forest trusted
		elsewhere worker2 virtualase power9lpar nimserver other9`) {
		if !strings.Contains(strings.ToLower(before), name) {
			t.Errorf("the test lacks %s", name)
		}
		if at := strings.Index(text, name); at >= 0 {
			t.Errorf("%s is left in %q", name, text[at-40:at+40])
		}
	}
	if !strings.Contains(text, ".file.core.windows.net:/") || len(result.Kept) > 0 || string(must(original.Encode())) != before {
		t.Errorf("Azure Files is no longer told apart, the original changed, or %v were kept", result.Kept)
	}
	if got, want := findingsOf(result.Evidence), findingsOf(original); !slices.Equal(got, want) {
		t.Errorf("the findings became %v from %v", got, want)
	}
}

func TestANameThatIsAlsoAWordLeavesTheFindingsAlone(t *testing.T) {
	for _, word := range []string{"sybase", "hana", "as1", "xfs", "sda", "name", "linear", "debian", "2048"} {
		original := example("dbhost", word)
		result := must(app.Redact(original, []byte("key")))
		if !slices.Equal(findingsOf(result.Evidence), findingsOf(original)) || !slices.Equal(result.Kept, []string{word}) {
			t.Errorf("%s: the findings changed, or %v were kept", word, result.Kept)
		}
		if host := app.Joiner.Host(factsOf(result.Evidence)); host.Name != redact.Pseudonym([]byte("key"), word) || host.VM.Name != host.Name || azurevm.Of(host.VM).ResourceGroup == "sap-rg" {
			t.Errorf("%s: the host is %s, its VM %+v", word, host.Name, host.VM)
		}
	}
}

func TestFilesOfOneKeyJoin(t *testing.T) {
	// Only the UUID links these two: one has Azure's, the other the firmware's, in its own byte order.
	inAzure, firmware := example(`\"vmSize\"`, `\"vmId\": \"0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9\", \"vmSize\"`), example("dbhost", "renamed")
	delete(inAzure.Probes[probe.Attribute], "/sys/class/dmi/id/product_uuid")
	delete(firmware.Probes, azure.MetadataProbe)
	firmware.Put(probe.Attribute, "/sys/class/dmi/id/product_uuid", probe.Reply{Text: "3D2C1B0A-5F4E-7160-8293-A4B5C6D7E8F9"})
	for key, want := range map[string]int{"one": 1, "another": 2} {
		first, second := factsOf(must(app.Redact(inAzure, []byte("one"))).Evidence), factsOf(must(app.Redact(firmware, []byte(key))).Evidence)
		first.Source.Collected, second.Source.Collected = inAzure.Collected, inAzure.Collected.AddDate(0, 1, 0)
		if got := len(app.Joiner.Landscape([]collect.Facts{first, second})); got != want || strings.Contains(first.Host.Identity.VMID, "a4b5c6") {
			t.Errorf("with the key %q there are %d hosts, want %d; the ID is %s", key, got, want, first.Host.Identity.VMID)
		}
	}
}

// The first value is from: printf dbhost | openssl dgst -sha256 -hmac key
func TestPseudonymsAreAStoredFormat(t *testing.T) {
	const placeholder = "03000200-0400-0500-0006-000700080009"
	for name, want := range map[string]string{"dbhost": "xdc9ef67639ca", placeholder: placeholder} {
		if got := redact.Pseudonym([]byte("key"), name); got != want {
			t.Errorf("%s became %s, want %s", name, got, want)
		}
	}
}

func TestStorageTargetsAreReplacedWhereverTheyStand(t *testing.T) {
	link := func(portal, target string) string {
		return "/dev/disk/by-path/ip-" + portal + ":3260-iscsi-iqn.2006-04.example." + target + "-lun-0"
	}
	original := example()
	appendLine(original, probe.Fstab, "/etc/fstab", link("10.9.8.1", "infstab:a")+"-part1 /mnt/i xfs noauto")
	appendLine(original, probe.Settings, "/etc/default/sbd", `SBD_DEVICE="`+link("10.9.8.2", "first:b")+";"+link("[fd00:98::3]", "second:c")+`"`)
	appendLine(original, probe.Cluster, "/cib", `[{"name": "devices", "value": "`+link("portal7.san.example", "incib:d")+`"}]`)
	appendLine(original, probe.Udev, "8:240", "E:ID_SERIAL=1iqn.2006-04.example.inudev:e")
	appendLine(original, probe.DeviceLinks, "/dev/disk", "/dev/disk/by-path/nvme-traddr=10.9.8.4-nqn.2014-08.example.fabric:f nvme9n1")
	original.Put(probe.Stat, link("10.9.8.5", "asked:g"), probe.Reply{Err: &probe.Error{Failure: probe.Absent}})
	text := string(must(must(app.Redact(original, []byte("key"))).Evidence.Encode()))
	for _, name := range strings.Fields("10.9.8. fd00:98 portal7 san.example iqn. nqn. infstab first: second: incib inudev fabric asked") {
		if strings.Contains(text, name) {
			t.Errorf("%s is left", name)
		}
	}
	if !strings.Contains(text, "-lun-0-part1 /mnt/i xfs") {
		t.Error("the line of fstab lost its form")
	}
}

func TestAHostThatOnlyItsNameMarksAsADatabasesIsRedacted(t *testing.T) {
	original := example("/sybase", "/srv", "sapdata", "a", "saplog", "b")
	if !slices.Contains(findingsOf(original), "disk-caching lun:5 warn") {
		t.Fatalf("the name does not count: %v", findingsOf(original))
	}
	if text := string(must(must(app.Redact(original, []byte("key"))).Evidence.Encode())); strings.Contains(text, "dbhost") {
		t.Error("the name is left")
	}
}
