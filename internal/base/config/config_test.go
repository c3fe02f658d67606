package config

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

var known = Known{
	RuleIDs: []string{"stripe-size"}, ShareLevels: map[string]units.Throughput{"standard": 16 * units.MiBps, "premium": 64 * units.MiBps, "ultra": 128 * units.MiBps},
	Roles: []stack.Role{"ase-data", "ase-log", "hana-log", "ase-backup", "archive"},
}

const clean = `production: false
roles: {/db/log: ase-log}
waivers:
  - {rule: stripe-size, host: dbhost, subject: "mount:/db/log", reason: measured, until: 2027-06-30}
`

func load(t *testing.T, text string) (Config, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(DefaultFile, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load("", known)
}

func TestAsPeopleSaveIt(t *testing.T) {
	want := Config{Production: stack.Given(stack.OriginConfigured, false, DefaultFile), Roles: map[string]stack.Role{"/db/log": "ase-log"}, Waivers: []Waiver{
		{"stripe-size", "dbhost", "mount:/db/log", "measured", time.Date(2027, 6, 30, 0, 0, 0, 0, time.UTC), 4},
	}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "UTF-16": utf16, "closed with ---": clean + "---\n",
		"CRLF":            replace("\n", "\r\n"),
		"no-break spaces": replace(" ", "\u00a0"),
		"letter case":     replace("roles", "Roles", "ase-log", "ASE-Log", "stripe", "Stripe", "mount:", "Mount: ", "false", `"No"`),
		"trailing slash":  replace("/db/log", "/db/log/"),
		"German date":     replace("2027-06-30", "30.06.2027"),
		"date in words":   replace("2027-06-30", "30 June 2027"),
	} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestDefaults(t *testing.T) {
	t.Chdir(t.TempDir())
	if got, err := Load("", known); err != nil || got.Production.Known {
		t.Errorf("without a file: got %+v, %v", got, err)
	}
	if _, err := Load("typo.yaml", known); err == nil || !strings.HasPrefix(err.Error(), "typo.yaml: ") {
		t.Errorf("a named file that is missing gives %v", err)
	}
	for _, text := range []string{"", "# nothing\n", "---\n", "roles:\nwaivers:\n"} {
		if got, err := load(t, text); err != nil || got.Production.Known {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	const waiver = "waivers:\n- rule: stripe-size\n  reason: measured\n  "
	for text, want := range map[string]string{
		"\nrole: {}":                                 `line 2: unknown key "role"; the keys here are production, roles, disk_roles, shares, waivers`,
		"shares: {data: {mibps: 1}}":                 `line 1: "data" is no mount point`,
		"shares:\n /a: {mibps: 1}\n /a/: {}":         `line 3: the share "/a" is given twice`,
		"shares: {/a: ultra}":                        `line 1: expected entries of the form`,
		"shares: {/a: {level: gold}}":                `"gold" is no service level; the levels are premium, standard, ultra and flexible`,
		"shares: {/a: {level: ultra}}":               "needs both level and quota, or mibps",
		"shares: {/a: {quota: 1TiB}}":                "needs both level and quota, or mibps",
		"shares: {/a: {level: flexible, quota: 1T}}": `give mibps for "/a"`,
		"shares: {/a: {level: ultra, quota: 4096}}":  `"4096" is no quota; write it with its unit`,
		"shares: {/a: {mibps: -3}}":                  `"-3" is no throughput`,
		"shares: {/a: {netapp: no, level: ultra}}":   "only NetApp Files has service levels",
		"production: maybe":                          `line 1: "maybe" is neither true nor false`,
		"roles: {}\nRoles: {}":                       "line 2: roles is given twice",
		"roles:\n  db/log: ase-log":                  `line 2: "db/log" is no absolute path`,
		"roles:\n  /db: ase-logs":                    `line 2: "ase-logs" is no role; the roles are archive, ase-backup,`,
		"roles:\n  /db: os\n  /db/: os":              `line 3: "/db" has a role already`,
		"roles:\n- /db: os":                          `line 2: expected entries of the form "name: value"`,
		"roles:\n\t/db: os":                          "line 2: indented with a tab",
		"```yaml\nroles: {}\n```":                    "line 1: a Markdown fence",
		"roles: a: b":                                "line 1: mapping values are not allowed",
		"\nroles: {/db: os":                          "did not find expected ',' or '}'",
		"roles: {}\n---\nwaivers: []":                "line 2: a second document",
		"waivers: {rule: stripe-size}":               "line 1: waivers is a list",
		"waivers:\n- reason: x":                      "line 2: the waiver names no rule",
		"waivers:\n- rule: stripes":                  `line 2: the waiver's rule "stripes" does not exist`,
		"waivers:\n- rule: stripe-size":              "line 2: the waiver for stripe-size gives no reason",
		waiver + "until: 01/02/2027":                 `line 4: "01/02/2027" is no clear date`,
		waiver + "until: 2027-02-30":                 `line 4: "2027-02-30" is no clear date`,
		waiver + "subject: /db/log":                  `line 4: "/db/log" is no subject`,
		waiver + "host: [a, b]":                      "line 4: expected one value",
		waiver + "host: m\xfcnchen":                  "line 4: this is not UTF-8 text",
		"roles: " + strings.Repeat("[", 100_000):     "line 1: exceeded max depth",
		strings.Repeat("#\n", 600_000):               "larger than the limit of 1 MiB",
	} {
		if _, err := load(t, text); err == nil || !strings.HasPrefix(err.Error(), "sapwood.yaml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

const shares = `shares:
  /hana/data/: {level: Ultra, quota: 4 TB}
  /hana/log: {mibps: "300,5"}
  /hana/shared: {netapp: false}
  /hana/backup:
`

func TestShares(t *testing.T) {
	want := map[string]*stack.Share{
		"/hana/data": {NetApp: true, PerTiB: 128 * units.MiBps, Quota: 4 * units.TiB}, "/hana/log": {NetApp: true, Throughput: 300.5 * units.MiBps},
		"/hana/shared": {}, "/hana/backup": {NetApp: true},
	}
	if got, err := load(t, shares); err != nil || !reflect.DeepEqual(got.Shares, want) {
		t.Errorf("got %+v, %v", got.Shares, err)
	}
}

// FuzzParse demands an error with a place, or a configuration that is fit to use.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{clean, shares, `disk_roles: {"*-tx?": ase-log}`, "roles: &a {/a: *a}", "waivers: [&w {rule: stripe-size, reason: x}, *w]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		config, err := Parse(text, known)
		if err != nil && !strings.HasPrefix(err.Error(), "line ") && !strings.Contains(err.Error(), "anchor") {
			t.Errorf("the error names no line: %v", err)
		}
		for dir, role := range config.Roles {
			if !strings.HasPrefix(dir, "/") || role == "" {
				t.Errorf("%q has the role %q", dir, role)
			}
		}
		for _, waiver := range config.Waivers {
			if waiver.Rule != known.RuleIDs[0] || waiver.Reason == "" {
				t.Errorf("got the waiver %+v", waiver)
			}
		}
	})
}
