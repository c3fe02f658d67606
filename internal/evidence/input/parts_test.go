package input_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/evidence/collect"
)

// outputs are one sample of each kind that a file may hold among others.
func outputs(t *testing.T) map[string]string {
	t.Helper()
	sample := func(name string) string {
		text, err := os.ReadFile(testenv.Repository("internal", "cli", "testdata", "cases", name))
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(text)) + "\n"
	}
	sssd, awr, _ := strings.Cut(sample("joins/sssd-then-awr.txt"), "WORKLOAD")
	return map[string]string{
		"sssd.conf": sssd, "AWR report": "WORKLOAD" + awr, "recording": sample("joins/clone-prd.json"), "export": sample("joins/oldexport.json"),
		"global.ini":    "[persistence]\nbasepath_logvolumes = /hana/log/HN1\n",
		"HANA's script": sample("verdicts/hana-trigger-missed.out"), "vSphere": sample("verdicts/vsphere8-osa-unset.json"),
		"supportconfig": sample("joins/nvme-no-links/fs-diskio.txt"),
	}
}

func kindsAndNotes(t *testing.T, text string) (kinds, notes []string) {
	t.Helper()
	all, err := app.Reader.Read([]byte(text), collect.Options{Vendors: app.Collectors})
	if err != nil {
		t.Errorf("%.40q: %v", text, err)
	}
	for _, facts := range all {
		kinds, notes = append(kinds, facts.Source.Kind), append(notes, facts.PassedOver...)
	}
	slices.Sort(kinds)
	return kinds, notes
}

func TestAnyTwoOutputsInOneFileAreBothRead(t *testing.T) {
	samples := outputs(t)
	for firstName, first := range samples {
		for secondName, second := range samples {
			if firstName == secondName && firstName != "recording" {
				continue
			}
			a, _ := kindsAndNotes(t, first)
			b, _ := kindsAndNotes(t, second)
			want := slices.Sorted(slices.Values(slices.Concat(a, b)))
			if got, notes := kindsAndNotes(t, first+second); !slices.Equal(got, want) || notes != nil {
				t.Errorf("%s, then %s: got %q and the notes %q, want %q", firstName, secondName, got, notes, want)
			}
		}
	}
}

func TestWhatNoReaderTakesIsNamed(t *testing.T) {
	for other, want := range map[string]string{
		"node 1 is online\nnode 2 is in standby\nfencing is turned off\n": "hold nothing that sapwood reads",
		"procs ------memory------\n r b swpd free\n 1 0 0 512\n":          "output of vmstat",
		"{\"Volumes\": [{\"VolumeId\": \"vol-1\", \"Iops\": 3000}]}\n":    "JSON",
	} {
		for name, known := range outputs(t) {
			texts := []string{other + known, known + other}
			if name == "supportconfig" { // its last section has no end
				texts = texts[:1]
			}
			for _, text := range texts {
				if kinds, notes := kindsAndNotes(t, text); len(kinds) == 0 || len(notes) != 1 || !strings.Contains(notes[0], want) {
					t.Errorf("%s with %.20q: got %q and the notes %q", name, other, kinds, notes)
				}
			}
		}
	}
}
