package bench

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/limits"
	"sapwood/internal/load/results"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

func backupOptions(t *testing.T) Options {
	return Options{Profile: "backup", Dir: diskDir(t), DataDir: diskDir(t), LogDir: diskDir(t), Size: 8 * units.MiB, Runtime: 500 * time.Millisecond}
}

func backupOf(t *testing.T, result *results.Bench) Backup {
	t.Helper()
	verdicts := TestExplainer.All(result.Runs(), explain.Setting{})
	Conclude(verdicts)
	for _, v := range verdicts {
		if v.Cause != explain.Unknown || len(v.Remedies) > 0 {
			t.Errorf("%s ran beside other loads, yet has the cause %s", v.Run.Name, v.Cause)
		}
	}
	return Backups(verdicts)[0]
}

func TestBackupUsesEachVolumeAndLeavesNothing(t *testing.T) {
	options := backupOptions(t)
	dirs := []string{options.Dir, options.DataDir, options.LogDir}
	result, err := execute(t.Context(), options, func(p Progress) {
		for _, dir := range dirs {
			if entries, _ := os.ReadDir(dir); len(holders(dir)) == 0 || len(entries) > 0 {
				t.Errorf("during %s, want one file without a name in %s; it has %v", p.Job.Name, dir, entries)
			}
		}
	})
	must(t, err)
	for _, dir := range dirs {
		expectNothingLeft(t, dir)
	}
	var loads []string
	for _, run := range result.Runs()[2:] {
		if run.Backup.Load == measure.Commits && !run.Job.Sync {
			t.Errorf("%s are not durable", run.Name)
		}
		loads = append(loads, string(run.Backup.Load)+map[bool]string{true: " w", false: " r"}[run.Write.Active()])
	}
	const want = "backup-volume w, data-volume r, queries r, commits w, backup-volume r, data-volume w, queries r, commits w"
	if got := strings.Join(loads, ", "); got != want {
		t.Errorf("ran %s", got)
	}
	for _, phase := range backupOf(t, result).Phases[1:] {
		if phase.Stream == 0 || phase.Queries.Slowdown == 0 || phase.Commits.Slowdown == 0 {
			t.Errorf("%+v lacks a figure", phase)
		}
	}
}

func TestSlowEndHoldsTheStreamBack(t *testing.T) {
	options := backupOptions(t)
	options.AllowLive = true
	plan := planFor(t, options, &stack.Host{})
	plan.Jobs = plan.Jobs[1:2]
	plan.Jobs[0].pace = 10 // a backup volume of 40 MiB/s
	fio, err := FindFio(t.Context())
	must(t, err)
	result, err := plan.Run(t.Context(), fio, results.Header{}, quiet)
	must(t, err)
	if read := result.Runs()[1].Read.Requests; read > 12 || backupOf(t, result).Phases[0].OutOfStep {
		t.Errorf("%d blocks were read while %d were written", read, result.Runs()[0].Write.Requests)
	}
}

func TestInterruptedBackupHasNoFigures(t *testing.T) {
	options := backupOptions(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	result, err := execute(ctx, options, func(p Progress) {
		if p.Step == 2 {
			time.AfterFunc(100*time.Millisecond, interrupt)
		}
	})
	if !errors.Is(err, ErrInterrupted) {
		t.Fatal(err)
	}
	if phases := backupOf(t, result).Phases; len(phases) != 2 || phases[0].Queries.Mean == 0 || phases[1] != (Phase{Name: measure.BackingUp, Failure: "interrupted"}) {
		t.Errorf("%+v", phases)
	}
	expectNothingLeft(t, options.DataDir)
}

func TestBackupGuardsEveryDirectory(t *testing.T) {
	roomy := diskDir(t)
	small, memory := smallDisk(t, diskDir(t)), mounted(t, "-t", "tmpfs", "none")
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{Dir: roomy, DataDir: small, LogDir: roomy}, ""},
		{Options{Dir: roomy, DataDir: small}, "too little free space"}, // data and log together
		{Options{Dir: roomy, LogDir: memory}, "lies in memory"},
		{Options{Dir: roomy, DataDir: "/dev/null"}, "is a device"},
		{Options{Dir: roomy, LogDir: filepath.Join(roomy, "absent")}, "no such file"},
	} {
		c.options.Profile, c.options.Size, c.options.AllowLive = "backup", 16*units.MiB, true
		plan, err := TestVendors.NewPlan(c.options, limits.New(&stack.Host{}, catalog.Embedded()))
		if err == nil {
			err = plan.Check()
		}
		expectError(t, err, c.want)
	}
}
