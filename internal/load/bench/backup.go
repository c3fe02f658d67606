package bench

import (
	"cmp"
	"errors"
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// This file holds the backup profile, the only one with several files and with
// jobs that run side by side.

const (
	backupProfile = "backup"
	// streamBlock is large enough that one request at a time keeps a stripe busy.
	streamBlock = 4 * units.MiB
	// probeRate is too low to be a load itself, and gives a 99th percentile in seconds.
	probeRate units.IOPS = 100
	// largestLogFile suffices, since no cache hides a durable write.
	largestLogFile = 64 * units.MiB
)

// fileID numbers a plan's files, in the order in which fio inherits them.
type fileID int

const (
	mainFile fileID = iota
	onData
	onLog
)

// place is where one file lies.
type place struct {
	dir    string
	size   units.Bytes
	volume *stack.Volume
}

func (p *Plan) checkBackupOptions() error {
	switch backup := p.Profile == backupProfile; {
	case !backup && p.DataDir+p.LogDir != "":
		return errors.New("--data-dir and --log-dir go with --profile backup")
	case backup && p.ReadFile != "":
		return errors.New("the profile backup writes, which --read-file never does: name a directory on the backup volume")
	case backup && p.Sustained:
		return errors.New("--sustained follows one volume's limits, and the profile backup loads several: use a long --runtime and a large --size")
	case backup && p.Size != 0 && p.Size < streamBlock:
		return fmt.Errorf("the profile backup needs a --size of at least %s", streamBlock)
	}
	return nil
}

// placeDatabase adds the files that stand in for the database's.
func (p *Plan) placeDatabase() error {
	data := cmp.Or(p.DataDir, p.Dir)
	for _, at := range []place{{dir: data, size: p.Size}, {dir: cmp.Or(p.LogDir, data), size: min(p.Size, largestLogFile)}} {
		if at.dir != "" {
			if err := checkDirectory(at.dir); err != nil {
				return err
			}
			at.volume = volumeOf(p.model.Host, at.dir)
		}
		p.places = append(p.places, at)
	}
	if p.DataDir == "" && p.Dir != "" {
		p.Notes = append(p.Notes, "Without --data-dir, the database's stand-in lies on the backup volume itself.")
	} else if p.LogDir == "" && p.Dir != "" {
		p.Notes = append(p.Notes, "Without --log-dir, the commits go to the data volume.")
	}
	return nil
}

// backupJobs times the database's requests alone, and then beside each stream.
// A stream's two ends keep in step, so a slow backup volume spares the data volume.
func backupJobs() []Job {
	var phases []Job
	for number, phase := range []struct {
		name               measure.BackupPhase
		backupEnd, dataEnd measure.Pattern
	}{{name: measure.Idle}, {measure.BackingUp, measure.SeqWrite, measure.SeqRead}, {measure.Restoring, measure.SeqRead, measure.SeqWrite}} {
		var jobs []Job
		add := func(load measure.BackupLoad, job Job) {
			job.Name, job.Depth, job.Backup = fmt.Sprint(phase.name, "-", load), 1, &measure.BackupPart{Phase: phase.name, Load: load}
			jobs = append(jobs, job)
		}
		if phase.name != measure.Idle {
			add(measure.BackupEnd, Job{Pattern: phase.backupEnd, BlockSize: streamBlock, stream: number})
			add(measure.DataEnd, Job{Pattern: phase.dataEnd, BlockSize: streamBlock, stream: number, file: onData})
		}
		add(measure.Queries, Job{Pattern: measure.RandomRead, BlockSize: 16 * units.KiB, pace: probeRate, file: onData})
		add(measure.Commits, Job{Pattern: measure.SeqWrite, BlockSize: 4 * units.KiB, Durable: true, pace: probeRate, file: onLog})
		jobs[0].Name, jobs[0].with = string(phase.name), jobs[1:]
		phases = append(phases, jobs[0])
	}
	return phases
}

// inStep returns the options that tie a job to the other end of its stream.
func (d dialect) inStep(job Job) []string {
	options := []string{fmt.Sprint("flow_id=", job.stream), "flow_sleep=100"}
	switch {
	case d.flowWeights:
		return append(options, "flow=1")
	case job.writes():
		return append(options, "flow=-1", "flow_watermark=1")
	}
	return append(options, "flow=1", "flow_watermark=1")
}
