// Package redact replaces the names in a recording by a keyed hash, and proves
// by replay that the recording still says the same.
package redact

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"sapwood/internal/evidence/parse/compact"
	"sapwood/internal/evidence/probe"
)

// Result is a redacted recording.
type Result struct {
	Evidence *probe.Evidence
	// Host is what the host is now called.
	Host string
	// Kept are names that the storage itself needs as words, such as a host
	// called "log". They are replaced only where they stand as a name.
	Kept []string
}

// Judge returns all that a check concludes of a source, without a name in it, and the host's name.
type Judge func(probe.Source) (conclusions, host string)

// Evidence returns a redacted copy. Under one key a name has one replacement in every file.
func Evidence(original *probe.Evidence, key []byte, judge Judge, vendors ...Names) (Result, error) {
	n := Names{Places: slices.Clone(generalPlaces)}
	for _, vendor := range vendors {
		n.Places, n.PublicDomains = append(n.Places, vendor.Places...), append(n.PublicDomains, vendor.PublicDomains...)
	}
	names := n.findNames(original)
	all := newReplacer(key, names)
	want, _ := replay(original, judge)
	try := func(everywhere []string) (Result, bool) {
		redacted := n.rewrite(original, all, newReplacer(key, everywhere))
		got, host := replay(redacted, judge)
		return Result{Evidence: redacted, Host: host}, got == want
	}
	// A name of digits alone cannot be told from a size.
	isNumber := func(name string) bool { return strings.Trim(name, "0123456789") == "" }
	if result, same := try(names); same && !slices.ContainsFunc(names, isNumber) {
		return result, nil
	}
	result, same := try(nil)
	var everywhere, kept []string
	for _, name := range names {
		if wider, ok := try(append(slices.Clone(everywhere), name)); ok && !isNumber(name) {
			result, same, everywhere = wider, true, append(everywhere, name)
		} else {
			kept = append(kept, name)
		}
	}
	if !same {
		return Result{}, errors.New("replacing this host's names would change its findings, so nothing was written")
	}
	result.Kept = kept
	return result, nil
}

// rewrite applies one replacer where names were found, and the other to all else.
func (n Names) rewrite(original *probe.Evidence, inNames, elsewhere replacer) *probe.Evidence {
	redacted := probe.NewEvidence(original.Collected)
	for id, replies := range original.Probes {
		for _, argument := range slices.Sorted(maps.Keys(replies)) {
			reply := replies[argument]
			// A name can occur in encoded figures only by chance.
			var figures string
			if at := strings.LastIndex(reply.Text, compact.Figures); id == probe.History && at >= 0 {
				reply.Text, figures = reply.Text[:at], reply.Text[at:]
			}
			var text strings.Builder
			done := 0
			for _, found := range n.spansIn(id, argument, reply.Text) {
				text.WriteString(elsewhere.replace(reply.Text[done:found.start]))
				text.WriteString(inNames.replace(reply.Text[found.start:found.end]))
				done = found.end
			}
			reply.Text = text.String() + elsewhere.replace(reply.Text[done:]) + figures
			if reply.Err != nil {
				reply.Err = &probe.Error{Failure: reply.Err.Failure, Detail: inNames.replace(reply.Err.Detail)}
			}
			redacted.Put(id, elsewhere.replace(argument), reply)
		}
	}
	return redacted
}

func replay(evidence *probe.Evidence, judge Judge) (conclusions, host string) {
	source := &missCounter{evidence: evidence}
	conclusions, host = judge(source)
	return fmt.Sprintln(conclusions, source.misses.Load()), host
}

// missCounter notices a probe whose argument no longer matches what is asked.
type missCounter struct {
	evidence *probe.Evidence
	misses   atomic.Int64
}

func (c *missCounter) Probe(id probe.ID, argument string) (string, error) {
	text, err := c.evidence.Probe(id, argument)
	if probe.Is(err, probe.NotRecorded) {
		c.misses.Add(1)
	}
	return text, err
}
