package runreport

import (
	"fmt"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/load/bench"
	"sapwood/internal/model/measure"
	"sapwood/internal/report/view/chart"
	"sapwood/internal/report/view/term"
)

// Backup is a bench.Backup.
type Backup struct {
	Input  string        `json:"input,omitempty"`
	Phases []BackupPhase `json:"phases"`
}

// BackupPhase is a bench.Phase.
type BackupPhase struct {
	Phase     measure.BackupPhase `json:"phase"`
	Failure   string              `json:"failure,omitempty"`
	MiBps     float64             `json:"mibps,omitempty"`
	Slower    measure.BackupLoad  `json:"slower_end,omitempty"`
	OutOfStep bool                `json:"out_of_step,omitempty"`
	Queries   Probe               `json:"queries,omitzero"`
	Commits   Probe               `json:"commits,omitzero"`
}

// Probe is a bench.Probe.
type Probe struct {
	Mean     float64 `json:"mean_us"`
	P99      float64 `json:"p99_us,omitempty"`
	Slowdown float64 `json:"slowdown,omitempty"`
}

func backupsJSON(verdicts []explain.Verdict) []Backup {
	probe := func(p bench.Probe) Probe {
		return Probe{microseconds(p.Mean), microseconds(p.P99), rounded(p.Slowdown)}
	}
	var all []Backup
	for _, backup := range bench.Backups(verdicts) {
		one := Backup{Input: backup.Input}
		for _, p := range backup.Phases {
			one.Phases = append(one.Phases, BackupPhase{
				p.Name, p.Failure, rounded(p.Stream.In(units.MiBps)), p.Slower, p.OutOfStep, probe(p.Queries), probe(p.Commits),
			})
		}
		all = append(all, one)
	}
	return all
}

// ofBackup runs show only in their table.
func ofBackup(v explain.Verdict) bool { return v.Run.Backup != nil }

func backupTables(verdicts []explain.Verdict) []summary {
	var tables []summary
	for _, backup := range bench.Backups(verdicts) {
		t := summary{
			Title: prose.Join(": ", backup.Input, "Backup and restore, and the database's latency"),
			Table: figuresTable("", "MiB/s", "queries", "99% under", "vs idle", "commits", "99% under", "vs idle"),
		}
		for _, phase := range backup.Phases {
			row := []string{string(phase.Name), "-"}
			if phase.Stream > 0 {
				row[1] = chart.Number(phase.Stream.In(units.MiBps))
			}
			for _, probe := range []bench.Probe{phase.Queries, phase.Commits} {
				slowdown := "-"
				if probe.Slowdown > 0 {
					slowdown = fmt.Sprintf("%.1fx", probe.Slowdown)
				}
				row = append(row, elapsedOrDash(probe.Mean), elapsedOrDash(probe.P99), slowdown)
			}
			t.Table.Add(term.Plain, row...)
			t.Notes = append(t.Notes, phaseNotes(phase)...)
		}
		tables = append(tables, t)
	}
	return tables
}

func phaseNotes(phase bench.Phase) []string {
	if phase.Failure != "" {
		return []string{fmt.Sprintf("The %s phase has no figures: %s.", phase.Name, phase.Failure)}
	}
	if phase.Stream == 0 {
		return nil
	}
	pace := "Neither end waited much for the other."
	if phase.Slower != "" {
		pace = "The " + strings.ReplaceAll(string(phase.Slower), "-", " ") + " set the pace."
	}
	notes := []string{fmt.Sprintf("At this rate, a %s of 1 TiB takes %s. %s", phase.Name, explain.Elapsed(phase.PerTiB()), pace)}
	if phase.OutOfStep {
		notes = append(notes, "fio did not keep the two ends in step, so the faster one disturbed the database more than a real "+string(phase.Name)+" would.")
	}
	return notes
}
