package bench

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sapwood/internal/base/units"
	fioparse "sapwood/internal/evidence/parse/fio"
	"sapwood/internal/load/results"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

func short(dir string) Options {
	return Options{Dir: dir, Profile: "microsoft", Size: units.MiB, Runtime: MinRuntime}
}

func randomFile(t *testing.T, name string, size units.Bytes) []byte {
	t.Helper()
	content := make([]byte, size)
	rand.Read(content)
	must(t, os.WriteFile(name, content, 0o644))
	return content
}

func expectUnchanged(t *testing.T, name string, content []byte, before os.FileInfo) {
	t.Helper()
	now, err := os.ReadFile(name)
	must(t, err)
	after, err := os.Stat(name)
	must(t, err)
	if !bytes.Equal(now, content) || !os.SameFile(before, after) || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("%s changed", name)
	}
}

func TestOddPathsMeanNothingToFio(t *testing.T) {
	t.Parallel()
	home := diskDir(t)
	// A job file cut at any of the odd characters would name this file.
	victim := filepath.Join(home, "data")
	content := randomFile(t, victim, units.MiB)
	before, _ := os.Stat(victim)
	for _, suffix := range []string{"#1", ";1", ":1", " ${HOME} $jobname\nrw=write\n[x]"} {
		dir := victim + suffix
		must(t, os.Mkdir(dir, 0o755))
		result, err := execute(t.Context(), short(dir), quiet)
		must(t, err)
		if step := result.Steps[0]; step.Run().Read.Bytes == 0 || strings.Contains(step.JobFile, home) {
			t.Errorf("%q: nothing was read, or the path is in the job:\n%s", suffix, step.JobFile)
		}
		expectNothingLeft(t, dir)
	}
	expectUnchanged(t, victim, content, before)
}

func TestReadFileStaysAsItIs(t *testing.T) {
	t.Parallel()
	dir := diskDir(t)
	name := filepath.Join(dir, "AS1:data#001;.dat")
	content := randomFile(t, name, 2*units.MiB+777) // far below the default size, and unaligned
	before, _ := os.Stat(name)
	result, err := execute(t.Context(), Options{ReadFile: name, Profile: "oracle", Runtime: MinRuntime}, quiet)
	must(t, err)
	for _, run := range result.Runs() {
		if !run.Read.Active() || run.Write.Active() || run.Job.Zeros || !strings.Contains(run.JobFile, "size=99%") {
			t.Errorf("%s: %+v", run.Name, run)
		}
	}
	if entries, _ := os.ReadDir(dir); len(result.Steps) != 3 || len(entries) != 1 {
		t.Errorf("%d jobs ran and left %v", len(result.Steps), entries)
	}

	// Even a job that no profile would make cannot get at the file.
	file, err := openExisting(name)
	must(t, err)
	defer file.Close()
	fio, _ := FindFio(t.Context())
	for _, job := range []string{"rw=write", "rw=read\nsize=8m", "rw=read\nunlink=1", "rw=trim"} {
		_, _ = fio.run(t.Context(), "[bad]\nthread\nfilename="+inheritedFile+"\n"+job+"\n", []*dataFile{file}, func(traffic) error { return nil })
		expectUnchanged(t, name, content, before)
	}
	if file.reset() == nil {
		t.Error("an existing file was reset")
	}
}

func TestFilesThatMislead(t *testing.T) {
	t.Parallel()
	name := filepath.Join(diskDir(t), "data")
	options := Options{ReadFile: name, Profile: "microsoft", Runtime: MinRuntime}
	must(t, os.WriteFile(name, make([]byte, units.MiB), 0o644))
	result, err := execute(t.Context(), options, quiet)
	if err != nil || !result.Runs()[0].Job.Zeros {
		t.Errorf("a file of zeros went unnoticed: %v", err)
	}
	must(t, os.Truncate(name, int64(4*units.MiB)))
	_, err = execute(t.Context(), options, quiet)
	expectError(t, err, "hole or unwritten blocks at byte 1048576")
}

func TestScratchFileHoldsRandomData(t *testing.T) {
	t.Parallel()
	dir := diskDir(t)
	options := short(dir)
	options.Size = 3 * units.MiB
	var content []byte
	_, err := execute(t.Context(), options, func(p Progress) {
		links, _ := filepath.Glob("/proc/self/fd/*")
		for _, link := range links {
			if target, _ := os.Readlink(link); p.Step == 1 && strings.HasPrefix(target, dir+"/") {
				content, _ = os.ReadFile(link)
			}
		}
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("the scratch file has a name: %v", entries)
		}
	})
	must(t, err)
	distinct := map[string]bool{}
	for block := range slices.Chunk(content, 4096) {
		distinct[string(block)] = true
	}
	if want := int(options.Size / 4096); len(distinct) != want {
		t.Errorf("%d of %d blocks are distinct", len(distinct), want)
	}
}

func TestFileSystemsWithoutUnnamedFiles(t *testing.T) {
	t.Parallel()
	dir := diskDir(t)
	file, err := createAndUnlink(dir)
	must(t, err)
	must(t, checkDirect(file))
	must(t, file.Close())
	expectNothingLeft(t, dir)
}

func TestKilledBenchLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := diskDir(t)
	child := exec.Command("/proc/self/exe")
	child.Env = append(os.Environ(), childDir+"="+dir)
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	// The second line comes a second into the job, when fio has all its workers.
	lines := bufio.NewScanner(output)
	for range 2 {
		if !lines.Scan() || lines.Text() != "measuring" {
			t.Fatalf("the child said %q", lines.Text())
		}
	}
	if held := slices.Compact(holders(dir)); len(held) != 2 {
		t.Errorf("processes %v hold the file, want bench and one fio", held)
	}
	must(t, child.Process.Kill())
	_ = child.Wait()
	expectNothingLeft(t, dir)
}

func TestInterruptedRunIsReportedAsSuch(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"sapwood": "interrupted", "fio": "another process interrupted fio"} {
		dir := diskDir(t)
		ctx, interrupt := context.WithCancel(t.Context())
		result, err := execute(ctx, Options{Dir: dir, Profile: "oracle", Size: units.MiB, Runtime: 30 * time.Second}, func(p Progress) {
			if p.Step == 1 && p.Rate > 0 && name == "sapwood" {
				interrupt()
			} else if p.Step == 1 && p.Rate > 0 {
				interruptFio(t, dir)
			}
		})
		interrupt()
		expectError(t, err, want)
		runs := result.Runs()
		if len(runs) != 1 || runs[0].Failure != want || !runs[0].Read.Active() {
			t.Errorf("signal to %s: %d runs, the first at %s with the failure %q", name, len(runs), runs[0].Rate(), runs[0].Failure)
		}
		if !bytes.Contains(result.Steps[0].Fio, []byte(`"error" : 0`)) {
			t.Error("this fio reports an interruption itself, so the test shows nothing")
		}
		expectNothingLeft(t, dir)
	}
}

// interruptFio signals the fio that this test started, known by its scratch file.
func interruptFio(t *testing.T, dir string) {
	for _, holder := range slices.Compact(holders(dir)) {
		name, _ := os.ReadFile("/proc/" + holder + "/comm")
		if pid, _ := strconv.Atoi(holder); string(name) == "fio\n" {
			must(t, syscall.Kill(pid, syscall.SIGINT))
		}
	}
}

func TestTooLittleSpace(t *testing.T) {
	t.Parallel()
	dir := smallDisk(t, diskDir(t))
	before, _ := statFileSystem(dir)
	options := short(dir)
	options.Size = before.available - before.reserve()/4 // it would fit, but only just
	_, err := execute(t.Context(), options, quiet)
	expectError(t, err, "too little free space")

	// The space can go between the check and the reservation.
	_, err = newScratch(dir, 64*units.MiB)
	expectError(t, err, "no space left on device")
	expectNothingLeft(t, dir)
	if after, _ := statFileSystem(dir); after.available != before.available {
		t.Errorf("%s were free, and now %s", before.available, after.available)
	}
}

func TestDiskThatFillsDuringTheRun(t *testing.T) {
	t.Parallel()
	dir := smallDisk(t, diskDir(t))
	other := filepath.Join(dir, "other")
	result, err := execute(t.Context(), Options{Dir: dir, Profile: "oracle", Size: 8 * units.MiB, Runtime: 5 * time.Second}, func(p Progress) {
		if p.Step == 1 && p.Share == 0 {
			if err := os.WriteFile(other, make([]byte, 32*units.MiB), 0o644); !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("the disk did not fill: %v", err)
			}
		}
	})
	expectError(t, err, "stopped to free the scratch file")
	if space, _ := statFileSystem(dir); space.available < 7*units.MiB || result.Runs()[0].Failure == "" {
		t.Errorf("%s came free; %+v", space.available, result.Runs())
	}
	must(t, os.Remove(other))
	expectNothingLeft(t, dir)
}

func TestFioMeetsAFullDisk(t *testing.T) {
	t.Parallel()
	dir := smallDisk(t, diskDir(t))
	// This is the scratch file where blocks cannot be reserved.
	file, err := openUnnamed(dir)
	must(t, err)
	const size = 64 * units.MiB
	must(t, file.Truncate(int64(size)))
	fio, _ := FindFio(t.Context())
	job := dialect{size: size, engine: "libaio"}.input(fillJob(size))
	_, err = fio.run(t.Context(), job, []*dataFile{{File: file}}, func(traffic) error { return nil })
	expectError(t, err, "No space left on device")
	must(t, file.Close())
	expectNothingLeft(t, dir)
}

func TestMemoryAndWhatLiesUnderALoopDevice(t *testing.T) {
	t.Parallel()
	memory := mounted(t, "-t", "tmpfs", "-o", "size=8m", "tmpfs")
	_, err := execute(t.Context(), short(memory), quiet)
	expectError(t, err, "lies in memory")
	host := &stack.Host{Volumes: []stack.Volume{{Mount: "/"}}}
	if volumeOf(host, memory) != nil {
		t.Error("a tmpfs was taken for the volume under it")
	}

	dir := smallDisk(t, memory)
	var info syscall.Stat_t
	must(t, syscall.Stat(dir, &info))
	link, err := os.Readlink("/sys/dev/block/7:" + strconv.Itoa(int(info.Dev&0xff)))
	must(t, err)
	volume := &stack.Volume{Mount: dir, Device: &stack.Device{Name: filepath.Base(link)}}
	must(t, checkLayers(host, volume, units.MiB))
	expectError(t, checkLayers(host, volume, 16*units.MiB), "the file system under loop")
}

func TestDevicesAndOtherNonFiles(t *testing.T) {
	t.Parallel()
	dir := diskDir(t)
	link, pipe, file := filepath.Join(dir, "link"), filepath.Join(dir, "pipe"), filepath.Join(dir, "file")
	must(t, errors.Join(os.Symlink(os.DevNull, link), syscall.Mkfifo(pipe, 0o600), os.WriteFile(file, []byte("x"), 0o600)))
	for options, want := range map[Options]string{
		{Dir: link}: "is a device", {ReadFile: link}: "is a device", {ReadFile: pipe}: "no regular file",
		{ReadFile: dir}: "no regular file", {Dir: file}: "no directory", {ReadFile: file}: "needs at least 1 MiB",
		{Dir: file + "s"}: "no such file", {}: "name a directory",
	} {
		_, err := execute(t.Context(), options, quiet)
		expectError(t, err, want)
	}
}

func TestEveryKindOfJobRunsAndRepeats(t *testing.T) {
	t.Parallel()
	dir := diskDir(t)
	plan := planFor(t, Options{Dir: dir, Profile: "hana-data", Size: 2 * units.MiB, Runtime: MinRuntime, AllowLive: true}, &stack.Host{})
	plan.Jobs = []Job{plan.fit(Job{Name: "redo", Pattern: measure.SeqWrite, BlockSize: 4 * units.KiB, Depth: 1, Durable: true}), plan.Jobs[0], plan.Jobs[len(plan.Jobs)-1]}
	fio, _ := FindFio(t.Context())
	result, err := plan.Run(t.Context(), fio, results.Header{}, quiet)
	must(t, err)
	runs := result.Runs()
	if redo := runs[0].Job; !redo.Sync || redo.Depth != 1 || !redo.Direct.Value {
		t.Errorf("redo ran as %+v", redo)
	}
	if job := runs[1].Job; job.Pattern != measure.RandomWrite || job.DepthReached != 64 || job.BlockSize != 16*units.KiB {
		t.Errorf("the overwrite ran as %+v", job)
	}
	if initial := runs[2]; initial.KPITest.Access != measure.InitialWrite || initial.Write.Bytes > plan.Size {
		t.Errorf("the initial write covered %s as %+v", initial.Write.Bytes, initial.KPITest)
	}
	expectNothingLeft(t, dir)

	bare := exec.Command(fio.Path, "--output-format=json", "-")
	bare.Dir, bare.Stdin = dir, strings.NewReader(plan.JobFile(fio))
	output, err := bare.CombinedOutput()
	if again, _ := fioparse.Parse(output); len(again) != 4 {
		t.Errorf("bare fio ran %d groups in turn, want the first write and three jobs", len(again))
	}
	if entries, _ := os.ReadDir(dir); err != nil || len(entries) != 1 || entries[0].Name() != namedFile {
		t.Errorf("bare fio: %v, leaving %v\n%.300s", err, entries, output)
	}
}

func TestTimetable(t *testing.T) {
	t.Parallel()
	options := short(diskDir(t))
	options.AllowLive = true
	plan := planFor(t, options, &stack.Host{})
	fio, _ := FindFio(t.Context())
	result, err := plan.Run(t.Context(), fio, results.Header{}, func(p Progress) {
		if p.Step == 0 && p.Done { // however long a busy machine took to get here
			plan.StartAt = time.Now().Add(1500 * time.Millisecond)
		}
	})
	must(t, err)
	if started := result.Steps[0].Started; started.Before(plan.StartAt) {
		t.Errorf("began %s early", plan.StartAt.Sub(started))
	}
	options.StartAt = time.Now().Add(-2 * time.Second)
	_, err = execute(t.Context(), options, quiet)
	expectError(t, err, "after --start-at")
}
