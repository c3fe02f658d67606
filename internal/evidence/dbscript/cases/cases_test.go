// Package cases_test follows ASE and HANA from a stand-in catalog, through the
// script and the readers, to the findings and their fixes.
package cases_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/database/ase"
	"sapwood/internal/database/hana"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/dbscript/standin"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/report"
	"sapwood/internal/report/emit"
	"sapwood/internal/report/view/term"
)

func content(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func aseCatalog(t *testing.T, changes string) standin.Catalog {
	t.Helper()
	global := func(name string) string { return "(select " + name + " from globals)" }
	return standin.Catalog{
		Tables: content(t, "testdata/ase.sql") + changes, Databases: []string{"AS1"},
		Rewrite: []string{
			"master..", "", "AS1..", "AS1_", "asehostname()", global("host"), "@@servername", global("servername"),
			"@@maxpagesize", global("page_bytes"), "@@version", global("version"), "@@hadr_mode", global("hadr_mode"),
		},
	}
}

// aseOutput runs the script on the sound server, after some SQL has changed it.
func aseOutput(t *testing.T, changes string) string {
	t.Helper()
	return string(standin.Run(t, ase.Script, aseCatalog(t, changes)))
}

func hanaOutput(t *testing.T, changes string) string {
	t.Helper()
	return string(standin.Run(t, hana.Script, standin.Catalog{Tables: content(t, "testdata/hana.sql") + changes, Rewrite: []string{"sys.", ""}}))
}

// recording is the sound ASE host of the examples, with pairs of texts replaced.
type recording struct {
	*probe.Evidence
	t *testing.T
}

func record(t *testing.T, replace ...string) recording {
	t.Helper()
	text := strings.NewReplacer(replace...).Replace(content(t, testenv.Repository("examples", "ase-sound.json")))
	evidence, err := probe.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	delete(evidence.Probes, probe.DatabaseScript)
	return recording{evidence, t}
}

func (r recording) with(id probe.ID, argument, text string) recording {
	r.Put(id, argument, probe.Reply{Text: text})
	return r
}

func (r recording) without(id probe.ID, argument string, failure probe.Failure) recording {
	r.Put(id, argument, probe.Reply{Err: &probe.Error{Failure: failure}})
	return r
}

// withFiles records each path as a file, and its parents as directories.
func (r recording) withFiles(names ...string) recording {
	for _, name := range names {
		for i := 1; i < len(name); i++ {
			if _, err := r.Probe(probe.Stat, name[:i]); name[i] == '/' && err != nil {
				r.with(probe.Stat, name[:i], "dir")
			}
		}
		r.with(probe.Stat, name, "file")
	}
	return r
}

func (r recording) String() string {
	text, err := r.Encode()
	if err != nil {
		r.t.Fatal(err)
	}
	return string(text)
}

// outcome is a run of "sapwood check".
type outcome struct {
	check.Result
	t    *testing.T
	text string
}

func checked(t *testing.T, inputs ...string) outcome {
	t.Helper()
	return checkedWith(t, collect.Options{Vendors: app.Collectors}, inputs...)
}

func checkedWith(t *testing.T, options collect.Options, inputs ...string) outcome {
	t.Helper()
	var all []collect.Facts
	for i, input := range inputs {
		facts, err := app.Reader.Read([]byte(input), options)
		if err != nil {
			t.Fatalf("input %d: %v", i+1, err)
		}
		all = append(all, facts...)
	}
	hosts := app.Joiner.Landscape(all)
	for _, host := range hosts {
		host.Production = true
	}
	result := check.Run(hosts, catalog.Embedded(), app.Rules, nil, time.Now())
	var text, json bytes.Buffer
	if err := report.Write(&text, "full", result, app.Reports); err != nil {
		t.Fatal(err)
	}
	if err := report.Write(&json, "json", result, app.Reports); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(text.String(), "\x1b") {
		t.Errorf("a control character reached the terminal:\n%q", &text)
	}
	return outcome{result, t, text.String()}
}

func (o outcome) instance() *stack.Instance { return o.Hosts[0].Instances[0] }

// finds demands the worst finding of a rule on the first host, and phrases anywhere in it or its fix.
func (o outcome) finds(rule string, status rules.Status, phrases ...string) rules.Finding {
	o.t.Helper()
	i := slices.IndexFunc(o.Hosts[0].Findings, func(finding rules.Finding) bool { return finding.Rule.ID == rule })
	if i < 0 {
		if status != "" {
			o.t.Errorf("no finding of %s, want %s:\n%s", rule, status, o.text)
		}
		return rules.Finding{}
	}
	finding := o.Hosts[0].Findings[i]
	whole := strings.Join(slices.Concat([]string{finding.Got, finding.Want, finding.Seen}, finding.Details, emit.Lines(finding.Fix)), "\n")
	if finding.Status != status {
		o.t.Errorf("%s is %s, want %q:\n%s", rule, finding.Status, status, whole)
	}
	for _, phrase := range phrases {
		if !strings.Contains(whole, phrase) {
			o.t.Errorf("%s does not say %q:\n%s", rule, phrase, whole)
		}
	}
	return finding
}

func (o outcome) quiet() {
	o.t.Helper()
	if o.Reaches(rules.Warn) {
		o.t.Errorf("want no warning or failure:\n%s", o.text)
	}
}

// shows demands phrases in the report, in their order, however it breaks its lines.
func (o outcome) shows(phrases ...string) {
	o.t.Helper()
	rest := strings.Join(strings.Fields(o.text), " ")
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found {
			o.t.Fatalf("the report does not show %q in its place:\n%s", phrase, o.text)
		}
	}
	for line := range strings.SplitSeq(o.text, "\n") {
		if term.Columns(line) > term.Width {
			o.t.Errorf("wider than the terminal: %s", line)
		}
	}
}

func (o outcome) hasRoles(mount string, want ...stack.Role) {
	o.t.Helper()
	if got := o.Hosts[0].Volume(mount).Roles(); !slices.Equal(got, want) {
		o.t.Errorf("%s has the roles %v, want %v", mount, got, want)
	}
}
