package runbookreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan/runbook"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

func sideBySide(r runbook.Scheduled) section {
	tables := []view.Table{findings(r.Before, r.After), ceilings(r.Before, r.After), machine(r)}
	return section{Heading: "Before and after", Tables: lists.Filter(tables, func(table view.Table) bool { return len(table.Rows) > 0 })}
}

func beforeAndAfter(title string) view.Table {
	return view.Table{Align: "wll", Head: []string{title, "before", "after"}}
}

// named is a rule with the subjects of its findings. It leaves out the kernel's name of a disk with a LUN, which a restart may change.
func named(rule string, findings []rules.Finding) string {
	var luns, places []string
	for _, finding := range findings {
		switch finding.About.Kind {
		case rules.AboutLUN:
			luns = lists.AppendNew(luns, finding.About.Name)
		case rules.AboutHost:
		default:
			places = lists.AppendNew(places, finding.Where)
		}
	}
	if len(luns) > 0 {
		places = append(places, "LUN "+strings.Join(luns, ", "))
	}
	return prose.Join(" on ", rule, prose.Join(", ", places...))
}

func statusOn(host check.Host, like rules.Finding) rules.Status {
	for _, finding := range host.Findings {
		if finding.Rule.ID == like.Rule.ID && finding.Subject == like.Subject {
			return finding.Status
		}
	}
	return ""
}

var statusTones = map[rules.Status]term.Tone{rules.Fail: term.Bad, rules.Warn: term.Caution, rules.Pass: term.Good}

// findings has a row for each that fails or warns on either side.
func findings(before, after check.Host) view.Table {
	type row struct {
		rule          string
		before, after rules.Status
	}
	var rows []row
	about := map[row][]rules.Finding{}
	for _, finding := range slices.Concat(before.Findings, after.Findings) {
		if finding.Status.IsFault() {
			r := row{finding.Rule.ID, statusOn(before, finding), statusOn(after, finding)}
			rows, about[r] = lists.AppendNew(rows, r), append(about[r], finding)
		}
	}
	table := beforeAndAfter("Findings")
	for _, r := range rows {
		table.AddSpans(term.Plain.Of(named(r.rule, about[r])),
			statusTones[r.before].Of(view.OrDash(string(r.before))), statusTones[cmp.Or(r.after, rules.Pass)].Of(cmp.Or(string(r.after), "gone")))
	}
	if len(rows) > 0 {
		table.Add(term.Strong, "In all", tally(before), tally(after))
	}
	return table
}

func tally(host check.Host) string {
	count := map[rules.Status]int{}
	for _, finding := range host.Findings {
		count[finding.Status]++
	}
	return fmt.Sprintf("%d fail, %d warn", count[rules.Fail], count[rules.Warn])
}

// sustained is zero where only an upper bound is known, since that is no figure to compare with.
func sustained(host check.Host, volume *stack.Volume) units.Rate {
	if ceiling := host.Ceilings[volume].Alone; !ceiling.OnlyBound() {
		return ceiling.Rate
	}
	return units.Rate{}
}

// ceilings has a row for data and log, and for each other volume whose ceiling moves.
func ceilings(before, after check.Host) view.Table {
	table := beforeAndAfter("Sustained ceilings")
	table.Align = "lll"
	for _, volume := range after.DatabaseVolumes() {
		was, is := sustained(before, cmp.Or(before.Volume(volume.Mount), before.Covering(volume.Mount))), sustained(after, volume)
		if !was.Known() && !is.Known() || was == is && !volume.Holds(stack.Data, stack.Log) {
			continue
		}
		tone := term.Plain
		switch {
		case !was.Known() || !is.Known():
		case is.IOPS < was.IOPS || is.Throughput < was.Throughput:
			tone = term.Caution
		case is != was:
			tone = term.Good
		}
		table.AddSpans(term.Plain.Of(volume.Mount), term.Plain.Of(rateText(was)), tone.Of(rateText(is)))
	}
	return table
}

func rateText(rate units.Rate) string {
	if !rate.Known() {
		return "unknown"
	}
	return rate.IOPS.String() + ", " + rate.Throughput.String()
}

func machine(r runbook.Scheduled) view.Table {
	table, before, after := beforeAndAfter("Machine"), r.Before, r.After
	if before.VM != nil && before.VM.Size.Known {
		table.Add(term.Plain, "Size", before.VM.Size.Value, after.VM.Size.Value)
	}
	if was, is := wholeBills(r.Bill); was.Known && is.Known {
		table.Add(term.Plain, "Bill a month", was.Value.String(), is.Value.String())
	}
	return table
}
