package acceptance

import (
	"flag"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/catalog"
)

var recordings = flag.String("recordings", "../../examples/ase-faulty.json", "the `pattern` of the evidence files to thin out")

type question struct {
	id       probe.ID
	argument string
}

// thinned is a recording in which some probes got no answer.
type thinned struct {
	*probe.Evidence
	lost    []question
	failure probe.Failure
}

func (s thinned) Probe(id probe.ID, argument string) (string, error) {
	if slices.Contains(s.lost, question{id, argument}) {
		return "", &probe.Error{Failure: s.failure}
	}
	return s.Evidence.Probe(id, argument)
}

// verdict names a finding.
type verdict struct{ rule, subject string }

func judge(source probe.Source, figures *catalog.Catalog) map[verdict]rules.Status {
	host := app.Joiner.Host(collect.Host(source, collect.Options{Vendors: app.Collectors, AskMetadata: true}))
	statuses := map[verdict]rules.Status{}
	for _, finding := range app.Rules.Judge(limits.New(host, figures)) {
		statuses[verdict{finding.Rule.ID, finding.Subject}] = finding.Status
	}
	return statuses
}

func TestLessEvidenceNeverTurnsAFailIntoAPass(t *testing.T) {
	figures, err := catalog.Load("")
	must(t, err)
	names, err := filepath.Glob(*recordings)
	must(t, err)
	fails := 0
	for _, name := range names {
		evidence, err := probe.Decode(read(t, name))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		whole := judge(evidence, figures)
		maps.DeleteFunc(whole, func(_ verdict, status rules.Status) bool { return status != rules.Fail })
		fails += len(whole)
		for i, lost := range losses(evidence) {
			failure := []probe.Failure{probe.NotRecorded, probe.Denied, probe.TimedOut}[i%3]
			for finding, status := range judge(thinned{evidence, lost, failure}, figures) {
				if whole[finding] == rules.Fail && status == rules.Pass {
					t.Errorf("%s: %v passes once %.300q is %s", name, finding, lost, failure)
				}
			}
		}
	}
	if fails == 0 {
		t.Fatal("nothing fails in these recordings, so this test proves nothing")
	}
}

// losses are each reply alone, each probe whole, and seeded sets of replies.
func losses(evidence *probe.Evidence) (losses [][]question) {
	var all []question
	for _, id := range slices.Sorted(maps.Keys(evidence.Probes)) {
		first := len(all)
		for _, argument := range slices.Sorted(maps.Keys(evidence.Probes[id])) {
			all = append(all, question{id, argument})
			losses = append(losses, []question{{id, argument}})
		}
		losses = append(losses, slices.Clone(all[first:]))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		losses = append(losses, slices.Clone(all[:1+random.IntN(len(all)/4)]))
	}
	return losses
}
