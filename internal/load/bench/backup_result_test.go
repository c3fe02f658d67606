package bench

import (
	"testing"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/measure"
)

func TestBackupFigures(t *testing.T) {
	var verdicts []explain.Verdict
	add := func(phase measure.BackupPhase, load measure.BackupLoad, requests int64, millis time.Duration) {
		verdicts = append(verdicts, explain.Verdict{Run: measure.Run{Backup: &measure.BackupPart{Phase: phase, Load: load}, Read: measure.Direction{
			Requests: requests, Rate: units.Rate{IOPS: units.IOPS(requests), Throughput: units.Throughput(requests) * 4 * units.MiBps},
			Latency: measure.Latency{Mean: millis * time.Millisecond},
		}}})
	}
	add(measure.Idle, measure.Queries, 100, 2)
	add(measure.BackingUp, measure.BackupEnd, 64, 15)
	add(measure.BackingUp, measure.DataEnd, 66, 3)
	add(measure.BackingUp, measure.Queries, 100, 7)
	add(measure.Restoring, measure.BackupEnd, 200, 5)
	add(measure.Restoring, measure.DataEnd, 50, 20)
	add(measure.Idle, measure.Queries, 100, 1)
	backups := Backups(verdicts)
	if len(backups) != 2 {
		t.Fatalf("got %d results", len(backups))
	}
	if p := backups[0].Phases[1]; p.PerTiB() != 4096*time.Second || p.Slower != measure.BackupEnd || p.OutOfStep || p.Queries.Slowdown != 3.5 {
		t.Errorf("%+v", p)
	}
	if p := backups[0].Phases[2]; p.Stream != 200*units.MiBps || p.Slower != measure.DataEnd || !p.OutOfStep {
		t.Errorf("%+v", p)
	}
}
