package awr

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
)

// scope says whose waits a table lists.
type scope string

const (
	everyone   scope = ""
	foreground scope = "foreground"
	background scope = "background"
)

// The events that a commit and a read wait on.
const (
	CommitEvent    = "log file sync"
	RedoWriteEvent = "log file parallel write"
	BlockReadEvent = "db file sequential read"
)

// StandbyEvents are the log writer's waits for a synchronous standby: the
// first from 12c on, the others before.
var StandbyEvents = []string{"SYNC Remote Write", "LGWR-LNS wait on channel", "LGWR wait on LNS", "LGWR wait on SENDREQ"}

// Events are all that a Report holds.
var Events = append([]string{CommitEvent, RedoWriteEvent, BlockReadEvent}, StandbyEvents...)

// maxAverage keeps a damaged figure from overflowing a Duration.
const maxAverage = 1e6

type waitKey struct {
	scope scope
	event string
}

type measuredWait struct {
	Wait
	slack float64
}

// waitRows goes by the order of the columns, which is the same in every
// release while their names are not: waits, time-outs, total, average.
func (r *reader) waitRows(heads headings) func([]string) {
	event, count := heads.find("event"), heads.find("waits")
	total := count + 1
	if total < len(heads) && strings.Contains(heads[total], "out") {
		total++
	}
	mentions := func(i int, words ...string) bool {
		return i < len(heads) && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(heads[i], word) })
	}
	if !mentions(total, "time", "(s") || !mentions(total+1, "ms", "wait", "avg") {
		return nil
	}
	share := heads.find("%dbtime", "%totalcalltime")
	if i := slices.Index(heads[total+1:], "time"); share < 0 && i >= 0 {
		share = total + 1 + i
	}
	r.hasTable = true
	if r.detailed && r.scope != background {
		r.onEnd = func() { r.AllWaitsListed = true }
	}
	instance := "*"
	return func(row []string) {
		// A text report prints an instance's number on its first row only.
		instance = cmp.Or(heads.cell(row, "i#"), instance)
		known := slices.IndexFunc(Events, func(name string) bool { return strings.EqualFold(name, row[event]) })
		if rest, found := strings.CutPrefix(row[event], CommitEvent+" "); found && strings.Trim(rest, "0123456789,. ") == "" {
			r.err = errors.New("the columns of the report's wait events have lost their alignment: use the file as Oracle wrote it")
		}
		if instance == "*" && (row[event] == "CPU time" || row[event] == "DB CPU") {
			r.cpuSeconds = max(r.cpuSeconds, number(row[total]))
		}
		waits := number(row[count])
		if known < 0 || waits < 1 {
			return
		}
		seconds, ok := average(waits, row[total], row[total+1])
		if !ok || seconds.value > maxAverage {
			return
		}
		wait := Wait{Event: Events[known], Count: int64(waits), Average: time.Duration(math.Round(seconds.value * float64(time.Second)))}
		if share >= 0 && r.scope != background && (wait.Event == CommitEvent || wait.Event == BlockReadEvent) {
			wait.Share = number(row[share]) / 100
		}
		r.keepWait(instance, measuredWait{wait, seconds.slack})
	}
}

func (r *reader) keepWait(instance string, wait measuredWait) {
	if instance != "*" {
		if wait.Event == CommitEvent && r.scope == foreground && len(r.InstanceCommits) < maxInstances {
			r.InstanceCommits = append(r.InstanceCommits, InstanceWait{instance, wait.Wait})
		}
		return
	}
	key := waitKey{r.scope, wait.Event}
	earlier, seen := r.waits[key]
	wait.Share = cmp.Or(wait.Share, earlier.Share)
	if !seen || wait.slack <= earlier.slack {
		r.waits[key] = wait
	}
}

// wait returns an event from the first of the scopes that lists it.
func (d *draft) wait(event string, scopes ...scope) *Wait {
	for _, scope := range scopes {
		if found, ok := d.waits[waitKey{scope, event}]; ok {
			return &found.Wait
		}
	}
	return nil
}

// sessionsWait leaves out an event that only background processes met.
func (d *draft) sessionsWait(event string) *Wait {
	if wait := d.wait(event, foreground); wait != nil {
		return wait
	}
	all, others := d.wait(event, everyone), d.wait(event, background)
	if all != nil && others != nil && others.Count >= all.Count {
		return nil
	}
	return all
}

func (d *draft) settleWaits() {
	d.Elapsed = time.Duration(min(d.profiled("elapsed", 0), maxAverage) * float64(time.Minute))
	d.DBSeconds = d.profiled("db time", 0) * 60
	d.Commit, d.BlockRead = d.sessionsWait(CommitEvent), d.sessionsWait(BlockReadEvent)
	d.RedoWrite = d.wait(RedoWriteEvent, background, everyone)
	for _, event := range StandbyEvents {
		if wait := d.wait(event, background, everyone); wait != nil && (d.Standby == nil || wait.seconds() > d.Standby.seconds()) {
			d.Standby = wait
		}
	}
	// Statspack's own percentages are of call time, which includes background processes.
	for _, wait := range []*Wait{d.Commit, d.BlockRead} {
		if wait != nil && d.DBSeconds > 0 {
			wait.Share = wait.seconds() / d.DBSeconds
		}
	}
}

func (w *Wait) seconds() float64 { return w.Average.Seconds() * float64(w.Count) }
