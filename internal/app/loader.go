package app

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"sapwood/internal/base/config"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/folder"
	"sapwood/internal/evidence/input"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/history"
	"sapwood/internal/model/stack"
)

// Loader makes hosts of inputs, for every command.
type Loader struct {
	*Files
	Config  config.Config
	Catalog Catalog
	Now     func() time.Time
	// SkipHistory leaves the live host's files of sysstat unread.
	SkipHistory bool
	// Size is for the machines whose size no input shows.
	Size string
	// Zone is that of the hosts whose histories do not show theirs, or nil.
	Zone *time.Location
	// Progress starts a bar for a long piece of work.
	Progress func(title string) Progress
}

// Progress counts the bytes that are written to it as done.
type Progress interface {
	io.Writer
	Set(done, total int64)
	Close()
}

// Landscape is all inputs, joined.
type Landscape struct {
	Hosts []*stack.Host
	// Timelines are the histories that fit none of them. The others are on their hosts.
	Timelines []*history.Timeline
	// Problems are the bad inputs, which do not stop the others.
	Problems   []check.InputError
	Notes      []string
	Unattached []stack.Attachment
	// Catalog is the site's, with the VM limits of the inputs laid over it.
	Catalog Catalog
}

// Reject notes what is wrong with an input.
func (l *Landscape) Reject(name, why string) {
	l.Problems = append(l.Problems, check.InputError{Input: name, Message: why})
}

// Landscape joins all that the arguments name with what was read elsewhere.
func (l Loader) Landscape(arguments []string, more ...input.Reading) Landscape {
	var joined Landscape
	var all []collect.Facts
	for _, read := range append(l.readAll(arguments), more...) {
		if read.Err != nil {
			joined.Reject(read.Name, read.Err.Error())
		}
		all = append(all, read.Facts...)
	}
	for _, facts := range all {
		for _, part := range facts.PassedOver {
			joined.Notes = append(joined.Notes, fmt.Sprintf("Passed over in %s: %s.", facts.Source.Input, part))
		}
	}
	hosts, rest := l.joiner().Survey(all)
	for _, list := range rest.Partial {
		joined.Reject(list.Input, list.Why)
	}
	l.configure(hosts...)
	joined.Timelines = rest.Timelines
	figures, notes := refreshed(l.Catalog, all, l.Now())
	joined.Hosts, joined.Unattached, joined.Catalog, joined.Notes = hosts, rest.Unattached, figures, slices.Concat(joined.Notes, rest.Notes, notes)
	return joined
}

// maxReaders bounds the memory, since each may hold a whole file.
const maxReaders = 4

// outcome is what one item gave.
type outcome struct {
	input.Reading
	clutter bool
}

// readAll reads the files side by side, and returns the inputs in their order.
func (l Loader) readAll(arguments []string) (readings []input.Reading) {
	l.Options = l.options()
	files := l.toRead(arguments)
	var total int64
	for _, f := range slices.Concat(files...) {
		total += f.size()
	}
	bar := l.Progress("Reading inputs")
	defer bar.Close()
	bar.Set(0, total)
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	outcomes := make([][][]outcome, len(files))
	for i := range files {
		outcomes[i] = make([][]outcome, len(files[i]))
		for j, f := range files[i] {
			readers.Go(func() error {
				l.open(f, input.MaxSize, bar, func(item folder.Item) { outcomes[i][j] = append(outcomes[i][j], l.readOne(item)) })
				return nil
			})
		}
	}
	_ = readers.Wait() // each outcome has its own error
	for i, argument := range arguments {
		listed := l.list(argument)
		for _, read := range slices.Concat(outcomes[i]...) {
			if read.clutter && errors.Is(read.Err, input.ErrMeasurement) {
				listed.measurements = append(listed.measurements, read.Name)
			}
			if read.clutter {
				listed.pass(read.Name)
			} else {
				listed.taken, readings = listed.taken+1, append(readings, read.Reading)
			}
		}
		if listed.taken == 0 {
			readings = append(readings, input.Reading{Name: listed.name(), Err: listed.errUnused()})
		}
	}
	return readings
}

func (l Loader) readOne(item folder.Item) outcome {
	read, saved := input.Reading{Name: item.Name, Err: item.Err}, item.Saved
	switch {
	case item.Clutter || item.Err != nil:
	case item.History:
		read.Facts, read.Err = item.Facts, item.HistoryErr
	case item.Host != nil:
		read.Facts = []collect.Facts{item.Host.Facts(l.options())}
	default:
		read.Facts, read.Err = Reader.Read(item.Text, l.options())
	}
	if saved.IsZero() {
		saved = l.Now()
	}
	for i := range read.Facts {
		source := &read.Facts[i].Source
		if source.Input = read.Name; source.Collected.IsZero() {
			source.Collected, source.FileTime = saved.UTC(), true
		}
		l.nameRecordings(&read.Facts[i], saved)
		assemble.DoubtDate(source, l.Now())
	}
	return outcome{read, isClutter(item, read.Err)}
}
