package bench

import (
	"fmt"
	"math"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/measure"
)

// Backup is one result of the backup profile.
type Backup struct {
	Input  string
	Phases []Phase
}

// Phase is a stream, and the database's latency beside it. A failed one has no figures.
type Phase struct {
	Name    measure.BackupPhase
	Failure string
	// Stream is the rate of the slower end, and zero while idle.
	Stream units.Throughput
	// Slower is the end that the other waited for, if one did.
	Slower measure.BackupLoad
	// OutOfStep is true if fio let the ends run at different rates.
	OutOfStep        bool
	Queries, Commits Probe
}

// Probe is the latency of one kind of the database's requests.
type Probe struct {
	Mean, P99 time.Duration
	// Slowdown is Mean over that of the idle phase, and zero without one.
	Slowdown float64
}

// PerTiB is how long the stream takes for one TiB.
func (p Phase) PerTiB() time.Duration {
	return time.Duration(min(float64(units.TiB)/float64(p.Stream), 1e9)) * time.Second
}

// Backups finds the results of the backup profile among explained runs.
func Backups(verdicts []explain.Verdict) []Backup {
	var backups []Backup
	for i := 0; i < len(verdicts); i++ {
		first := &verdicts[i].Run
		if first.Backup == nil {
			continue
		}
		loads := map[measure.BackupLoad]*measure.Run{first.Backup.Load: first}
		for ; i+1 < len(verdicts); i++ {
			next := &verdicts[i+1].Run
			if next.Backup == nil || next.Backup.Phase != first.Backup.Phase || loads[next.Backup.Load] != nil {
				break
			}
			loads[next.Backup.Load] = next
		}
		if len(backups) == 0 || first.Backup.Phase == measure.Idle || backups[len(backups)-1].Input != first.Input {
			backups = append(backups, Backup{Input: first.Input})
		}
		backups[len(backups)-1].add(first.Backup.Phase, loads)
	}
	return backups
}

// waitedFor is how much longer one end's requests must take to count as the slower.
const waitedFor = 1.5

func (b *Backup) add(name measure.BackupPhase, loads map[measure.BackupLoad]*measure.Run) {
	phase, idle := Phase{Name: name}, Phase{}
	if len(b.Phases) > 0 && b.Phases[0].Name == measure.Idle {
		idle = b.Phases[0]
	}
	for _, run := range loads {
		phase.Failure = max(phase.Failure, run.Failure) // the same one in any order
	}
	if phase.Failure == "" {
		phase.Queries, phase.Commits = probeOf(loads[measure.Queries], idle.Queries), probeOf(loads[measure.Commits], idle.Commits)
		phase.setStream(loads[measure.BackupEnd], loads[measure.DataEnd])
	}
	b.Phases = append(b.Phases, phase)
}

func probeOf(run *measure.Run, idle Probe) Probe {
	if run == nil {
		return Probe{}
	}
	latency := run.Latency()
	probe := Probe{Mean: latency.Mean, P99: latency.At(99)}
	if idle.Mean > 0 {
		probe.Slowdown = float64(probe.Mean) / float64(idle.Mean)
	}
	return probe
}

func (p *Phase) setStream(backup, data *measure.Run) {
	if backup == nil || data == nil {
		return
	}
	p.Stream = min(backup.Rate().Throughput, data.Rate().Throughput)
	// Either end may be a few requests ahead.
	a, b := float64(backup.Read.Requests+backup.Write.Requests), float64(data.Read.Requests+data.Write.Requests)
	p.OutOfStep = math.Abs(a-b) > 5+min(a, b)/10
	switch onBackup, onData := float64(backup.Latency().Mean), float64(data.Latency().Mean); {
	case onBackup > waitedFor*onData:
		p.Slower = measure.BackupEnd
	case onData > waitedFor*onBackup:
		p.Slower = measure.DataEnd
	}
}

// withoutCause drops what explain made of one load alone: it ran beside others,
// at their pace, and perhaps on another volume than the result's.
func withoutCause(run measure.Run) explain.Verdict {
	return explain.Verdict{
		Run: run, Cause: explain.Unknown,
		Summary: fmt.Sprintf("This is one of several loads of the %s phase, so it has no cause of its own.", run.Backup.Phase),
	}
}
