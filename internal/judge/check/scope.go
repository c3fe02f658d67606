package check

import (
	"slices"
	"strings"

	"sapwood/internal/base/lazy"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

// narrow takes out the findings that call for no further input: those that no
// export can settle, and what was not seen of a VM that is set aside.
func (h *Host) narrow(set rules.Set) {
	if h.Inferred && !h.SetAside.Known {
		h.OutOfSight = set.OutOfSight(h.Host, h.Findings)
	}
	h.Findings = slices.DeleteFunc(h.Findings, func(finding rules.Finding) bool {
		return finding.Status == rules.Unknown && (h.SetAside.Known || h.Inferred && finding.NeedsInside)
	})
}

// The environments, in the order in which they matter.
const (
	knownProduction = iota
	assumedProduction
	doubtedProduction
	outsideProduction
	outOfScope
)

// Precedence is lower for a host that matters more. It goes by the
// environment, and within each puts the database hosts first.
func (h *Host) Precedence() int {
	environment := assumedProduction
	switch {
	case h.SetAside.Known:
		return 2 * outOfScope
	case !h.InProduction():
		environment = outsideProduction
	case h.Production.Known:
		environment = knownProduction
	case h.DoubtedProduction():
		environment = doubtedProduction
	}
	if h.LikelyRunsDatabase() {
		return 2 * environment
	}
	return 2*environment + 1
}

// DoubtedProduction reports whether production is only assumed, and a name hints against it.
func (h *Host) DoubtedProduction() bool { return !h.Production.Known && h.namedForTests }

var (
	testWord = lazy.Compile(`(?:dev|development|qas|tst|sbx|sandbox|nonprod|nonprd|preprod)(?:db|sql|vm)?\b|\b(?:non|pre) pro?d|` +
		`\b(?:az|sap|vm)?(?:dev|qas?|quality|test|testing|uat|training|trn|staging|stg|poc|demo|lab)(?:db|sql|vm)?\b`)
	productionWord = lazy.Compile(`\b(?:az|sap|vm)?(?:prd|prod|production)(?:db|sql|vm)?\b`)
)

// namedForTests reports whether a host's name hints at development or tests, or,
// if that says nothing, its group's. The hint orders hosts, and changes no verdict.
func namedForTests(host *stack.Host) bool {
	names := []string{host.Name, host.Identity.Group}
	if host.VM != nil {
		names = slices.Insert(names, 0, host.VM.Name)
	}
	for _, name := range slices.Compact(names) {
		words := strings.Join(stack.Words(name), " ")
		if productionWord.MatchString(testWord.ReplaceAllString(words, " ")) {
			return false
		}
		if testWord.MatchString(words) {
			return true
		}
	}
	return false
}
