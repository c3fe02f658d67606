package bench

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
)

// Ladder is a series of runs that differ only in depth. Its numbers index verdicts.
type Ladder struct {
	// Series is "iops" or "throughput".
	Series string
	// Steps are the runs that completed, the shallowest first.
	Steps []int
	// Knee is the shallowest run on which no deeper one gained.
	Knee int
	// Top is the deepest run that held the best rate: a throttle shows best there.
	Top int
	// Level is true if a deeper queue than Knee's was tried.
	Level bool
}

// heldShare of the best rate still counts as the plateau.
const heldShare = 0.9

// Ladders finds the series among explained runs.
func Ladders(verdicts []explain.Verdict) []Ladder {
	var ladders []Ladder
	depth := 0
	for i := range verdicts {
		run := &verdicts[i].Run
		if run.Series == "" || run.Failure != "" {
			continue
		}
		last := len(ladders) - 1
		if last < 0 || ladders[last].Series != run.Series || depth >= run.Job.Depth {
			ladders, last = append(ladders, Ladder{Series: run.Series}), last+1
		}
		ladders[last].Steps, depth = append(ladders[last].Steps, i), run.Job.Depth
	}
	for i := range ladders {
		ladder := &ladders[i]
		rates := make([]units.Throughput, len(ladder.Steps))
		for j, step := range ladder.Steps {
			rates[j] = verdicts[step].Run.Rate().Throughput
		}
		best := slices.Max(rates)
		knee := slices.IndexFunc(rates, func(rate units.Throughput) bool { return rate*plateauGain >= best })
		ladder.Knee, ladder.Level = ladder.Steps[knee], knee < len(rates)-1
		for j, rate := range rates {
			if rate >= heldShare*best {
				ladder.Top = ladder.Steps[j]
			}
		}
	}
	return ladders
}

// Conclude adds what only bench knows to the verdicts on its runs: its own way
// past caches and credits, and that on a ladder's plateau depth is not the bound.
func Conclude(verdicts []explain.Verdict) {
	for i := range verdicts {
		if v := &verdicts[i]; v.Run.Backup != nil {
			*v = withoutCause(v.Run)
		} else if v.Run.JobFile != "" {
			v.CorrectedJob = ""
			if slices.ContainsFunc(v.Warnings, func(w explain.Warning) bool { return w.Flaw == explain.HostCache || w.Flaw == explain.BurstCredits }) {
				v.Tests = append(v.Tests, "Run bench with --sustained and no --size, to outlast the host cache and burst credits.")
			}
		}
	}
	for _, ladder := range Ladders(verdicts) {
		if !ladder.Level {
			continue
		}
		top, deepest := &verdicts[ladder.Top], ladder.Steps[len(ladder.Steps)-1]
		top.Evidence = append(top.Evidence, fmt.Sprintf("Raising the depth from %d to %d gained nothing.",
			verdicts[ladder.Knee].Run.Job.Depth, verdicts[deepest].Run.Job.Depth))
		top.Tests = slices.DeleteFunc(top.Tests, func(test string) bool { return strings.HasPrefix(test, "Double the depth") })
		named := top.Names(explain.QueueDepth)
		top.Also = slices.DeleteFunc(top.Also, func(cause explain.Cause) bool { return cause == explain.QueueDepth })
		if top.Cause == explain.QueueDepth {
			top.Cause, top.Remedies = explain.Unknown, nil
			if len(top.Also) > 0 {
				top.Cause, top.Also = top.Also[0], top.Also[1:]
			}
		}
		switch {
		case top.Cause == explain.Unknown && len(top.Also) == 0:
			top.Summary = "No cause can be named: the rate levels off where no known limit lies."
		case named && top.Cause != explain.Unknown:
			top.Summary = "Probably bound by " + top.Cause.Title() + "."
		}
	}
}
