package awr

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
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

// DataWriteEvents are the database writer's waits for a batch of blocks. From
// 11.2 on, its time can stand under either.
var DataWriteEvents = []string{"db file parallel write", "db file async I/O submit"}

// StallEvents are the sessions' waits for the database writer.
var StallEvents = []string{"free buffer waits", "write complete waits"}

// SessionEvents are those that count towards database time.
var SessionEvents = append([]string{CommitEvent, BlockReadEvent}, StallEvents...)

// StandbyEvents are the log writer's waits for a synchronous standby: the
// first from 12c on, the others before.
var StandbyEvents = []string{"SYNC Remote Write", "LGWR-LNS wait on channel", "LGWR wait on LNS", "LGWR wait on SENDREQ"}

// Events are all that a Report holds.
var Events = slices.Concat(SessionEvents, []string{RedoWriteEvent}, DataWriteEvents, StandbyEvents)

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

func (w measuredWait) figure() figure { return figure{w.Average.Seconds(), w.slack} }

func knownEvent(cell string) (string, bool) {
	if i := slices.IndexFunc(Events, func(name string) bool { return strings.EqualFold(name, cell) }); i >= 0 {
		return Events[i], true
	}
	return "", false
}

func (r *reader) waitRows(heads headings) func([]string) {
	name := heads.find("event")
	columns, understood := timingOf(heads)
	if !understood {
		return r.unknownWaitRows(heads)
	}
	share := heads.find("%dbtime", "%totalcalltime")
	if i := slices.Index(heads[columns.total+1:], "time"); share < 0 && i >= 0 {
		share = columns.total + 1 + i
	}
	r.hasTable = true
	if r.detailed && r.scope != background {
		r.onEnd = func() { r.AllWaitsListed = true }
	}
	instance := "*"
	return func(row []string) {
		// A text report prints an instance's number on its first row only.
		instance = cmp.Or(heads.cell(row, "i#"), instance)
		if rest, found := strings.CutPrefix(row[name], CommitEvent+" "); found && strings.Trim(rest, "0123456789,. ") == "" {
			r.err = errors.New("the columns of the report's wait events have lost their alignment: use the file as Oracle wrote it")
		}
		if instance == "*" && (row[name] == "CPU time" || row[name] == "DB CPU") {
			r.cpuSeconds = max(r.cpuSeconds, number(row[columns.total])*columns.totalUnit)
		}
		event, known := knownEvent(row[name])
		if !known {
			return
		}
		waits, seconds, ok := columns.read(row)
		if !ok || seconds.value > maxAverage || waits > 1e18 {
			cells := strings.Join(strings.Fields(strings.Join(row[columns.count:max(columns.total, columns.average)+1], " ")), "; ")
			r.Unread[event] = fmt.Sprintf("its waits, total time and average (%.60s) cannot be reconciled", cells)
			r.doubt(fmt.Sprintf("A row of %q is not used: %s.", event, r.Unread[event]))
			return
		}
		wait := Wait{Event: event, Count: int64(waits), Average: time.Duration(math.Round(seconds.value * float64(time.Second)))}
		if share >= 0 && r.scope != background && slices.Contains(SessionEvents, event) {
			wait.Share = number(row[share]) / 100
		}
		if waits >= 1 {
			r.keepWait(instance, measuredWait{wait, seconds.slack})
		}
	}
}

// unknownWaitRows keeps an event in a table of unknown columns from counting as not listed.
func (r *reader) unknownWaitRows(heads headings) func([]string) {
	histogram := slices.ContainsFunc(heads, func(head string) bool { return strings.ContainsAny(head, "<>") })
	if histogram || !r.titled {
		return nil
	}
	return func(row []string) {
		if event, known := knownEvent(heads.cell(row, "event")); known {
			r.Unread[event] = "its table has no column of time in a known unit"
		}
	}
}

func (d *draft) doubt(sentence string) {
	const most = 20
	if len(d.Doubts) < most {
		d.Doubts = lists.AppendNew(d.Doubts, sentence)
	}
}

func (r *reader) keepWait(instance string, wait measuredWait) {
	if instance != "*" {
		r.keepInstanceWait(InstanceWait{instance, wait.Wait})
		return
	}
	key := waitKey{r.scope, wait.Event}
	earlier, seen := r.waits[key]
	if seen && !wait.figure().agrees(earlier.figure()) {
		r.doubt(fmt.Sprintf("Two tables give %q different times, as if from two reports. The slower is used.", wait.Event))
		if wait.Average > earlier.Average {
			r.waits[key] = wait
		}
		return
	}
	wait.Share = cmp.Or(wait.Share, earlier.Share)
	if !seen || wait.slack <= earlier.slack {
		r.waits[key] = wait
	}
}

// keepInstanceWait takes the sessions' events from their own table, and the others from the first that has them.
func (r *reader) keepInstanceWait(wait InstanceWait) {
	same := func(other InstanceWait) bool { return other.Instance == wait.Instance && other.Event == wait.Event }
	if (r.scope == foreground) == slices.Contains(SessionEvents, wait.Event) &&
		len(r.InstanceWaits) < maxInstances*len(Events) && !slices.ContainsFunc(r.InstanceWaits, same) {
		r.InstanceWaits = append(r.InstanceWaits, wait)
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
	sessions := []*Wait{d.Commit, d.BlockRead}
	for _, event := range StallEvents {
		if wait := d.sessionsWait(event); wait != nil {
			d.Stalls, sessions = append(d.Stalls, wait), append(sessions, wait)
		}
	}
	for _, event := range DataWriteEvents {
		if wait := d.wait(event, background, everyone); wait != nil {
			d.DataWrites = append(d.DataWrites, wait)
		}
	}
	// Statspack's own percentages are of call time, which includes background processes.
	for _, wait := range sessions {
		if wait != nil && d.DBSeconds > 0 {
			wait.Share = wait.seconds() / d.DBSeconds
		}
	}
}

func (w *Wait) seconds() float64 { return w.Average.Seconds() * float64(w.Count) }
