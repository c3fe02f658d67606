package check

import (
	"encoding/binary"
	"reflect"
	"slices"

	"sapwood/internal/judge/rules"
)

// Most findings are passes, which only a host's own part of a report spells out.
// Folded into one text, they take an eighth of the memory, and the collector need not look into them.

// fold moves the passes at the end of Findings into folded.
func (h *Host) fold() {
	kept := len(h.Findings)
	for kept > 0 && foldable(h.Findings[kept-1]) {
		kept--
	}
	text, numbers := make([]byte, 0, 8<<10), map[string]uint64{}
	put := func(words ...string) {
		text = binary.AppendUvarint(text, uint64(len(words)))
		for _, word := range words {
			// Most words recur, so each is spelt once and then goes by its number.
			number, met := numbers[word]
			if text = binary.AppendUvarint(text, number); !met {
				numbers[word] = uint64(len(numbers) + 1)
				text = append(binary.AppendUvarint(text, uint64(len(word))), word...)
			}
		}
	}
	h.FoldedPasses = make([]*rules.Rule, len(h.Findings)-kept)
	for i := range h.FoldedPasses {
		f := &h.Findings[kept+i]
		h.FoldedPasses[i] = f.Rule
		put(string(f.About.Kind), f.About.Name, f.Subject, f.Where, f.Got, f.Want, f.Seen)
		put(f.Mounts...)
		put(f.Details...)
	}
	h.Findings, h.folded = slices.Clone(h.Findings[:kept]), string(text)
}

// foldable is true of a pass that has only the fields which fold keeps.
func foldable(f rules.Finding) bool {
	if f.Status != rules.Pass {
		return false
	}
	f.Rule, f.About, f.Mounts, f.Details = nil, rules.Subject{}, nil, nil
	f.Status, f.Subject, f.Where, f.Got, f.Want, f.Seen = "", "", "", "", "", ""
	return reflect.ValueOf(f).IsZero()
}

// Unfolded is the host as Run gives it, with its ceilings and all its findings.
func (h *Host) Unfolded() Host {
	whole, text := *h, h.folded
	if whole.Ceilings == nil && h.Model != nil {
		whole.Ceilings = ceilingsOf(h.Model)
	}
	number := func() int {
		n, size := binary.Uvarint([]byte(text[:min(len(text), binary.MaxVarintLen64)]))
		text = text[size:]
		return int(n)
	}
	met := make([]string, 0, 256)
	take := func(words []string) []string {
		for range number() {
			nth := number()
			if nth == 0 {
				size := number()
				met, text, nth = append(met, text[:size]), text[size:], len(met)+1
			}
			words = append(words, met[nth-1])
		}
		return words
	}
	whole.FoldedPasses, whole.folded = nil, ""
	whole.Findings = slices.Grow(slices.Clip(h.Findings), len(h.FoldedPasses))
	var room [7]string
	for _, rule := range h.FoldedPasses {
		w := take(room[:0])
		whole.Findings = append(whole.Findings, rules.Finding{
			Rule: rule, Status: rules.Pass, About: rules.Subject{Kind: rules.SubjectKind(w[0]), Name: w[1]},
			Subject: w[2], Where: w[3], Got: w[4], Want: w[5], Seen: w[6], Mounts: take(nil), Details: take(nil),
		})
	}
	return whole
}
