package app

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"sapwood/internal/base/config"
	"sapwood/internal/base/textfile"
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
)

// Loader makes hosts of inputs, for every command.
type Loader struct {
	Files
	Config  config.Config
	Catalog Catalog
	Now     func() time.Time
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
	figures, notes := refreshed(l.Catalog, all, l.Now())
	joined.Hosts, joined.Unattached, joined.Catalog, joined.Notes = hosts, rest.Unattached, figures, slices.Concat(joined.Notes, rest.Notes, notes)
	return joined
}

// maxReaders bounds the memory, since each may hold a whole file.
const maxReaders = 4

// readAll reads the inputs side by side, and returns them in their order.
func (l Loader) readAll(arguments []string) []input.Reading {
	var readings []input.Reading
	var total int64
	for _, argument := range arguments {
		names, err := []string{argument}, error(nil)
		if !archive.IsUnpacked(argument) {
			names, err = l.In(argument)
		}
		if err != nil {
			readings = append(readings, input.Reading{Name: argument, Err: err})
		}
		for _, name := range names {
			if name == "-" && slices.ContainsFunc(readings, func(other input.Reading) bool { return other.Name == name }) {
				continue
			}
			readings = append(readings, input.Reading{Name: name})
			if info, err := os.Stat(name); err == nil {
				total += info.Size()
			}
		}
	}
	bar := l.Progress("Reading inputs")
	defer bar.Close()
	bar.Set(0, total)
	queue := make(chan *input.Reading)
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxReaders) {
		readers.Go(func() {
			for next := range queue {
				*next = l.readOne(next.Name, bar)
			}
		})
	}
	for i := range readings {
		if readings[i].Err == nil {
			queue <- &readings[i]
		}
	}
	close(queue)
	readers.Wait()
	return readings
}

func (l Loader) readOne(name string, bar Progress) input.Reading {
	read, saved := input.Reading{Name: name}, l.Now()
	switch {
	case name == "-":
		read.Name = stdinName
		read.Facts, read.Err = Reader.ReadStream(l.Stdin, l.options())
	case archive.IsUnpacked(name):
		read.Facts, read.Err = input.UnpackedArchive(os.DirFS(name), l.options())
	default:
		file, err := os.Open(name)
		if err != nil {
			return input.Reading{Name: name, Err: textfile.WithoutPath(err)}
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			saved = info.ModTime()
		}
		read.Facts, read.Err = Reader.ReadStream(io.TeeReader(file, bar), l.options())
	}
	for i := range read.Facts {
		source := &read.Facts[i].Source
		if source.Input = read.Name; source.Collected.IsZero() {
			source.Collected, source.FileTime = saved.UTC(), true
		}
		assemble.DoubtDate(source, l.Now())
	}
	return read
}
