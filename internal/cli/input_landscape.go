package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"sapwood/internal/base/textfile"
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/recognise"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

// reading is what one input shows, and why it or a part of it shows nothing.
type reading struct {
	name  string
	facts []collect.Facts
	err   error
}

// landscape is all inputs, joined.
type landscape struct {
	hosts      []*stack.Host
	problems   []check.InputError
	notes      []string
	unattached []stack.Attachment
	// catalog is the site's, with the VM limits of the inputs laid over it.
	catalog *catalog.Catalog
}

// hosts joins the inputs, or probes this machine if there is none. A bad input
// is reported, and does not stop the others.
func (a *session) hosts(s site, arguments []string) ([]*stack.Host, []check.InputError, error) {
	if len(arguments) == 0 {
		host, _, err := a.liveHost(s)
		return []*stack.Host{host}, nil, err
	}
	joined := a.landscapeOf(s, a.readAll(s, arguments))
	return joined.hosts, joined.problems, nil
}

// reject reports what is wrong with an input, for every form of the report too.
func (a *session) reject(joined *landscape, input string, err error) {
	a.complain(fmt.Errorf("%s: %w", input, err))
	joined.problems = append(joined.problems, check.InputError{Input: input, Message: err.Error()})
}

// requireHost keeps a gate that judged nothing from passing.
func (a *session) requireHost(joined *landscape, arguments []string) {
	if len(joined.hosts)+len(joined.problems) == 0 {
		a.reject(joined, strings.Join(arguments, ", "),
			errors.New("it shows no host, so --fail-on has nothing to judge: add a recording, an archive or an export of the VMs"))
	}
}

func (a *session) landscapeOf(s site, readings []reading) landscape {
	joined := landscape{catalog: s.catalog}
	var all []collect.Facts
	for _, read := range readings {
		if read.err != nil {
			a.reject(&joined, read.name, read.err)
		}
		all = append(all, read.facts...)
	}
	for _, facts := range all {
		for _, part := range facts.PassedOver {
			joined.notes = append(joined.notes, fmt.Sprintf("Passed over in %s: %s.", facts.Source.Input, part))
		}
	}
	hosts, rest := assemble.Survey(all)
	joined.hosts, joined.notes, joined.unattached = hosts, append(joined.notes, rest.Notes...), rest.Unattached
	for _, list := range rest.Partial {
		a.reject(&joined, list.Input, errors.New(list.Why))
	}
	s.configure(joined.hosts)
	// The oldest goes first, so that the newest lies on top.
	all = slices.DeleteFunc(all, func(facts collect.Facts) bool { return facts.Resources == nil || len(facts.Resources.Sizes) == 0 })
	slices.SortStableFunc(all, func(a, b collect.Facts) int { return a.Source.Collected.Compare(b.Source.Collected) })
	for _, facts := range all {
		joined.catalog = joined.catalog.Refreshed(facts.Resources.Sizes)
		joined.notes = append(joined.notes, fmt.Sprintf("VM limits come from %s, %s, for the sizes that it lists.",
			facts.Source.Label(), facts.Source.Age(a.now())))
	}
	return joined
}

// maxReaders bounds the memory, since each may hold a whole file.
const maxReaders = 4

// readAll reads the inputs side by side, and returns them in their order.
func (a *session) readAll(s site, arguments []string) []reading {
	var readings []reading
	var total int64
	for _, argument := range arguments {
		names, err := []string{argument}, error(nil)
		if !archive.IsUnpacked(argument) {
			names, err = a.filesOf(argument)
		}
		if err != nil {
			readings = append(readings, reading{name: argument, err: err})
		}
		for _, name := range names {
			if name == "-" && slices.ContainsFunc(readings, func(other reading) bool { return other.name == name }) {
				continue
			}
			readings = append(readings, reading{name: name})
			if info, err := os.Stat(name); err == nil {
				total += info.Size()
			}
		}
	}
	bar := a.newProgress("Reading inputs")
	defer bar.close()
	bar.set(0, total)
	queue := make(chan *reading)
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxReaders) {
		readers.Go(func() {
			for next := range queue {
				*next = a.readOne(s, next.name, bar)
			}
		})
	}
	for i := range readings {
		if readings[i].err == nil {
			queue <- &readings[i]
		}
	}
	close(queue)
	readers.Wait()
	return readings
}

func (a *session) readOne(s site, name string, bar *progress) reading {
	read, saved := reading{name: name}, a.now()
	switch {
	case name == "-":
		read.name = "standard input"
		read.facts, read.err = readStream(a.stdin, s.options())
	case archive.IsUnpacked(name):
		read.facts, read.err = recognise.UnpackedArchive(os.DirFS(name), s.options())
	default:
		file, err := os.Open(name)
		if err != nil {
			return reading{name: name, err: textfile.WithoutPath(err)}
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			saved = info.ModTime()
		}
		read.facts, read.err = readStream(io.TeeReader(file, bar), s.options())
	}
	for i := range read.facts {
		source := &read.facts[i].Source
		if source.Input = read.name; source.Collected.IsZero() {
			source.Collected, source.FileTime = saved.UTC(), true
		}
		assemble.DoubtDate(source, a.now())
	}
	return read
}

func readStream(stream io.Reader, options collect.Options) ([]collect.Facts, error) {
	buffered := bufio.NewReaderSize(stream, 64<<10)
	if archive.Recognise(buffered) {
		return recognise.Archive(buffered, options)
	}
	text, err := textfile.Read(buffered, recognise.MaxSize)
	if err != nil {
		return nil, err
	}
	return recognise.Read(text, options)
}
