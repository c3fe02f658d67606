package check

import (
	"encoding/binary"
	"reflect"
	"slices"
	"sync"

	"sapwood/internal/judge/rules"
)

// Most findings are passes, which only a host's own part of a report spells out.
// Folded into one text, they take little memory, and the collector need not look into them.

// glossary numbers the first words of a run, from 1. Hosts have most of their words in common.
type glossary struct {
	sync.Mutex
	numbers map[string]int
	words   []string
}

// glossarySize keeps a word's number within two bytes, with room for those of a host's own words, which follow.
const glossarySize = 12_000

// fold moves the passes at the end of Findings into folded.
func (h *Host) fold(common *glossary) {
	kept := len(h.Findings)
	for kept > 0 && foldable(h.Findings[kept-1]) {
		kept--
	}
	common.Lock()
	defer common.Unlock()
	text, own := make([]byte, 0, 4<<10), map[string]int{}
	put := func(words ...string) {
		text = binary.AppendUvarint(text, uint64(len(words)))
		for _, word := range words {
			number := common.numbers[word]
			switch {
			case number > 0:
			case len(common.words) < glossarySize:
				common.words = append(common.words, word)
				number = len(common.words)
				common.numbers[word] = number
			default:
				number = own[word]
			}
			// A word of the host's own is spelt once, and then goes by its number.
			if text = binary.AppendUvarint(text, uint64(number)); number == 0 {
				own[word] = glossarySize + len(own) + 1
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
	h.Findings, h.folded, h.glossary = slices.Clone(h.Findings[:kept]), string(text), common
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
	var own []string
	take := func(words []string) []string {
		for range number() {
			switch nth := number(); {
			case nth == 0:
				size := number()
				words, own, text = append(words, text[:size]), append(own, text[:size]), text[size:]
			case nth > glossarySize:
				words = append(words, own[nth-glossarySize-1])
			default:
				words = append(words, h.glossary.words[nth-1])
			}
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
