package bench

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
)

// The bounds and defaults of Options.
const (
	MinSize        = units.MiB
	MaxSize        = 256 * units.TiB
	DefaultSize    = units.GiB
	MinRuntime     = 100 * time.Millisecond
	MaxRuntime     = 24 * time.Hour
	DefaultRuntime = 20 * time.Second
	// LadderRuntime keeps the eleven steps of the ceiling profile within two minutes.
	LadderRuntime = 7 * time.Second
)

const (
	// mostInFlight bounds fio's buffers, which take the database's memory.
	mostInFlight = 256 * units.MiB
	// sparseQueue is how many blocks the file has for each random request in
	// flight. Neighbours in a queue are merged, and so pass an IOPS limit as one.
	sparseQueue = 100
	// longestQueue bounds the wait that bench imposes on all other I/O.
	longestQueue = time.Second
)

// Options say what to measure. Zero values stand for the defaults.
type Options struct {
	// Either Dir takes the scratch file, or ReadFile is read.
	Dir, ReadFile string
	// DataDir and LogDir take the backup profile's stand-ins for the database.
	DataDir, LogDir string
	Profile         string
	Runtime         time.Duration
	Size            units.Bytes
	// Sustained outlasts burst credits and the host cache.
	Sustained bool
	// AllowLive runs beside a database or cluster.
	AllowLive bool
	// StartAt puts the jobs on a timetable that several hosts can share.
	StartAt time.Time
}

// Plan is a profile fitted to a volume. Making one writes and starts nothing.
type Plan struct {
	Options
	// Volume is nil where none was found under the directory or file.
	Volume *stack.Volume
	Jobs   []Job
	// Notes say what was changed or left out, and what to expect.
	Notes   []string
	model   *limits.Model
	vendors Vendors
	// places has an entry for each fileID that the jobs use.
	places []place
}

// NewPlan fits a profile to a host. Without Dir and ReadFile the plan can only be printed.
func (all Vendors) NewPlan(options Options, model *limits.Model) (*Plan, error) {
	p := &Plan{Options: options, model: model, vendors: all}
	p.Profile = cmp.Or(p.Profile, DefaultProfile)
	if err := cmp.Or(p.checkOptions(), p.checkBackupOptions()); err != nil {
		return nil, err
	}
	if err := p.findTarget(); err != nil {
		return nil, err
	}
	if p.places = []place{{p.target(), p.Size, p.Volume}}; p.Profile == backupProfile {
		if err := p.placeDatabase(); err != nil {
			return nil, err
		}
	}
	jobs, err := p.profileJobs()
	if err != nil {
		return nil, err
	}
	p.fitAll(jobs)
	if len(p.Jobs) == 0 {
		return nil, fmt.Errorf("no job of the profile %s is left to run on %s", p.Profile, p.Size)
	}
	for i, at := range p.places {
		if inThinPool(at.volume) && p.ReadFile == "" && (i == 0 || at.volume != p.places[i-1].volume) {
			p.Notes = append(p.Notes, "This volume lies in a thin pool, which gets the scratch file's space back only when you run fstrim on "+at.volume.Mount+".")
		}
	}
	if p.Sustained {
		p.Notes = append(p.Notes, p.sustainedNote())
	}
	return p, nil
}

func (p *Plan) checkOptions() error {
	switch {
	case p.Dir != "" && p.ReadFile != "":
		return errors.New("give either a directory or --read-file")
	case p.ReadFile != "" && p.Size != 0:
		return errors.New("--read-file reads the file as it is, so it takes no --size")
	case p.Size != 0 && (p.Size < MinSize || p.Size > MaxSize):
		return fmt.Errorf("--size must be at least %s and at most %s: write it like 1GiB", MinSize, MaxSize)
	case p.Runtime != 0 && (p.Runtime < MinRuntime || p.Runtime > MaxRuntime):
		return fmt.Errorf("--runtime must lie between %s and %.0fh", MinRuntime, MaxRuntime.Hours())
	case p.Sustained && !p.StartAt.IsZero():
		return errors.New("--sustained takes a different time on each host, so it cannot keep the timetable of --start-at: use a long --runtime")
	}
	return nil
}

func (p *Plan) findTarget() error {
	if p.ReadFile != "" {
		info, err := checkExisting(p.ReadFile)
		if err == nil {
			p.Size, p.Volume = units.Bytes(info.Size())*readPercent/100, volumeOf(p.model.Host, p.ReadFile)
		}
		return err
	}
	if p.Dir != "" {
		if err := checkDirectory(p.Dir); err != nil {
			return err
		}
		p.Volume = volumeOf(p.model.Host, p.Dir)
	}
	if p.Size == 0 && p.Sustained && p.cached() {
		p.Size = p.beyondCache()
	}
	p.Size = cmp.Or(p.Size, DefaultSize) / units.MiB * units.MiB
	return nil
}

func (p *Plan) fitAll(jobs []Job) {
	writers, oversized, shortened := 0, 0, 0
	for _, job := range jobs {
		switch fitted := p.fit(job); {
		case job.writes() && p.ReadFile != "":
			writers++
		case job.BlockSize > p.Size:
			oversized++
		case job.Series == "":
			p.Jobs = append(p.Jobs, fitted)
			if fitted.Depth < job.Depth && job.KPI == nil {
				shortened++
			}
		case !slices.ContainsFunc(p.Jobs, func(j Job) bool { return j.Series == job.Series && j.Depth*3 > fitted.Depth*2 }):
			fitted.Name = fmt.Sprint(job.Series, "-depth-", fitted.Depth)
			p.Jobs = append(p.Jobs, fitted)
		}
	}
	note := func(count int, text string) {
		if count > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf(text, count, len(jobs)))
		}
	}
	note(writers, "Jobs left out, since --read-file never writes: %d of %d.")
	note(oversized, "Jobs left out, since a block is larger than the file: %d of %d.")
	note(shortened, "Jobs whose depth was lowered to suit the file's size and the volume's limits: %d of %d.")
}

// fit sets a job's times, and lowers its depth to what the file and the volume bear.
func (p *Plan) fit(job Job) Job {
	job.Runtime = cmp.Or(p.Runtime, DefaultRuntime)
	if job.Series != "" {
		job.Runtime = cmp.Or(p.Runtime, LadderRuntime)
	}
	deepest := int(min(p.Size, mostInFlight) / job.BlockSize)
	if job.Pattern.Random() && job.BlockSize <= 16*units.KiB {
		deepest = min(deepest, max(int(p.Size/job.BlockSize/sparseQueue), plateauDepth))
	}
	if bound, ok := p.bounds(job, false).Lowest(); ok {
		deepest = min(deepest, max(int(float64(bound.Rate.IOPS)*longestQueue.Seconds()), 2))
	}
	job.Depth = max(min(job.Depth, deepest), 1)
	job.Threads = min(max(job.Threads, 1), job.Depth)
	job.Depth -= job.Depth % job.Threads
	return job
}

// bounds are the limits on a job's path when nothing hits the host cache.
func (p *Plan) bounds(job Job, burst bool) limits.Bounds {
	if p.Volume == nil {
		return limits.Bounds{}
	}
	load := limits.Workload{BlockSize: job.BlockSize, ReadShare: 1, Burst: burst}
	if job.writes() {
		load.ReadShare = 0
	}
	return p.model.Bounds(p.Volume.Device, load)
}

// Length is the longest that the jobs take, without the first write and warm-ups.
func (p *Plan) Length() time.Duration {
	var length time.Duration
	for _, job := range p.Jobs {
		length += job.Runtime
	}
	return length
}

// Outline says what the plan will do.
func (p *Plan) Outline() string {
	files := lists.Map(p.places, func(at place) string { return fmt.Sprintf("of %s in %s", at.size, at.dir) })
	what := "writes a scratch file " + strings.Join(files, ", one ") + ", then measures"
	if p.ReadFile != "" {
		what = "reads " + p.ReadFile
	}
	return fmt.Sprintf("The profile %s %s for up to %s.", p.Profile, what, roughly(p.Length()))
}

// JobFile gives bare fio the named jobs, or all. The zero Fio stands for a current one.
func (p *Plan) JobFile(fio Fio, names ...string) string {
	jobs := slices.DeleteFunc(slices.Clone(p.Jobs), func(job Job) bool { return len(names) > 0 && !slices.Contains(names, job.Name) })
	return p.dialect(fio).jobFile(jobs...)
}

func (p *Plan) dialect(fio Fio) dialect {
	d := dialect{size: p.Size, engine: "libaio", dsync: fio.Major != 3 || fio.Minor >= 24, flowWeights: fio.Major != 3 || fio.Minor >= 23}
	if runtime.GOOS == "aix" {
		d.engine = "posixaio"
	}
	if p.ReadFile != "" {
		d.size = 0
	}
	return d
}
