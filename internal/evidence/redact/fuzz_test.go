package redact_test

import (
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/database/ase"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/platform/azure"
)

// FuzzEvidence puts any text, with the host's name in it, where names are looked for.
func FuzzEvidence(f *testing.F) {
	places := []struct {
		id       probe.ID
		argument string
	}{
		{probe.Fstab, "/etc/fstab"}, {probe.Mountinfo, "/proc/self/mountinfo"}, {azure.MetadataProbe, "compute"}, {probe.DeviceLinks, "/dev/disk"},
		{ase.SSSDConfigProbe, "/etc/sssd/sssd.conf"}, {probe.DatabaseScript, "hana HN1"}, {probe.AIXMounts, ""}, {"of-a-later-release", "x"},
	}
	for i, seed := range []string{
		"filer:/a /mnt nfs rw", "90 24 0:60 / /c rw - nfs4 [fd00::4]:/c rw", `{"name": "vm1", "resourceGroupName": "İrg"}`,
		"/dev/disk/by-path/ip-10.0.0.5:3260-iscsi-iqn.2006-04.a.b:c-lun-0 sdz", "[domain/a.test]",
		"SW1|section|disks|type,host,path|~\nSW1|row|DATA|w2|/hana/data|~", "nim /export /mnt nfs3", `\x2d`,
	} {
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, choice uint8, text string) {
		const name = "ledger-db"
		original, place := probe.NewEvidence(time.Unix(1e9, 0)), places[int(choice)%len(places)]
		original.Put(probe.Attribute, "/proc/sys/kernel/hostname", probe.Reply{Text: name})
		original.Put(place.id, place.argument, probe.Reply{Text: strings.ToValidUTF8(text, "?") + "\n" + name})
		result, err := app.Redact(original, []byte("key"))
		if err != nil || len(result.Kept) > 0 {
			return // both tell the user
		}
		if redacted := string(must(result.Evidence.Encode())); strings.Contains(redacted, name) {
			t.Errorf("the name is left in\n%s", redacted)
		}
	})
}
