// Package hadr sizes the log and the replication queue of ASE nodes under
// HADR, and works out what the loss of each node means.
package hadr

import (
	"fmt"
	"time"

	"sapwood/internal/catalog"
	"sapwood/internal/plan"
	"sapwood/internal/stack"
	"sapwood/internal/units"
)

// Link is the network from the primary to one standby.
type Link struct {
	Speed     units.Throughput
	RoundTrip time.Duration
	// RPO is how much committed work may be lost.
	RPO time.Duration
}

// Facts are what the sizes and times follow from.
type Facts struct {
	// WithDR adds a third node.
	WithDR bool
	// LogRate is how fast the database writes its log, over hours.
	LogRate, Dump, Load units.Throughput
	Companion, DR       Link
	// React is the time to notice a loss and to decide.
	React time.Duration
}

// Design is the HADR side of a plan.
type Design struct {
	Log, Queue units.Bytes
	Sizing     []plan.Remark
	Modes      []Mode
	Losses     []Loss
	SetUp      []string
	Patching   []string
	// Three is the monthly cost with a DR node, Pair that of two nodes, one of them as far away.
	Three, Pair stack.Fact[units.Money]
	Weighing    string
}

// QueueFor is the queue that goes with a log: it must be the larger.
func QueueFor(log units.Bytes) units.Bytes { return plan.WholeGiB(log + log/4) }

// Plan plans equal nodes for complete needs. If fixedLog is set, a log that is
// too small is refused, and not enlarged.
func Plan(figures *catalog.Catalog, needs plan.Needs, fixedLog bool, facts Facts) (*plan.Plan, *Design, error) {
	for _, link := range facts.links() {
		if facts.drain(link) <= 0 {
			return nil, nil, &plan.Refusal{
				Limit:   fmt.Sprintf("a standby that receives %s and loads %s never catches up with %s of log", link.Speed, facts.Load, facts.LogRate),
				Nearest: []string{fmt.Sprintf("links and loads of more than %s, or --log-mibps below %.0f", facts.LogRate, min(link.Speed, facts.Load).In(units.MiBps))},
			}
		}
	}
	sized, least := facts.sized(needs)
	if fixedLog && needs.Log < least {
		return nil, nil, &plan.Refusal{
			Limit:   fmt.Sprintf("a log of %s fills in %s, before a lost standby is rebuilt", needs.Log, Hours(takes(needs.Log, facts.LogRate))),
			Nearest: []string{fmt.Sprintf("--log %dGiB", least/units.GiB)},
		}
	}
	if needs.Queue > 0 && needs.Queue <= sized.Log {
		return nil, nil, &plan.Refusal{
			Limit:   fmt.Sprintf("the queue must be larger than the log of %s", sized.Log),
			Nearest: []string{fmt.Sprintf("--queue %dGiB", QueueFor(sized.Log)/units.GiB)},
		}
	}
	p, err := plan.Cheapest(figures, sized)
	if err != nil {
		return nil, nil, err
	}
	p.Title += fmt.Sprintf(", %d equal nodes under HADR", len(p.Nodes))
	p.Notes = append(p.Notes, "Give all nodes the same devices and settings, and leave automatic expansion off: it does not keep them equal. --grow does.")
	d := &Design{
		Log: sized.Log, Queue: sized.Queue, Sizing: facts.sizing(sized, least), Modes: facts.modes(p.Nodes[0]),
		Losses: facts.losses(sized), SetUp: facts.setUp(), Patching: facts.patching(),
	}
	d.weigh(figures, needs, facts)
	return p, d, nil
}

func (f Facts) links() []Link {
	if f.WithDR {
		return []Link{f.Companion, f.DR}
	}
	return []Link{f.Companion}
}

// takes saturates, so that absurd figures cannot wrap around.
func takes(size units.Bytes, rate units.Throughput) time.Duration {
	const tenYears = 10 * 365 * 24 * 3600
	return time.Duration(min(float64(size)/float64(rate), tenYears) * float64(time.Second))
}

func written(rate units.Throughput, during time.Duration) units.Bytes {
	return units.Bytes(min(float64(rate)*during.Seconds(), 1<<55))
}

// rebuild is a dump, its copy and its load, one after the other.
func (f Facts) rebuild(data units.Bytes, link Link) time.Duration {
	return takes(data, f.Dump) + takes(data, link.Speed) + takes(data, f.Load)
}

// drain is how fast a standby gains on the primary.
func (f Facts) drain(link Link) units.Throughput { return min(link.Speed, f.Load) - f.LogRate }

// restored is the time from a standby's loss until it has caught up again.
func (f Facts) restored(data units.Bytes, link Link) time.Duration {
	rebuild := f.rebuild(data, link)
	return f.React + rebuild + takes(written(f.LogRate, rebuild), f.drain(link))
}

func (f Facts) slowest() Link {
	if f.WithDR && f.DR.Speed < f.Companion.Speed {
		return f.DR
	}
	return f.Companion
}

// sized returns the needs with a log and a queue that last, and the least such log.
func (f Facts) sized(n plan.Needs) (plan.Needs, units.Bytes) {
	least := plan.WholeGiB(written(f.LogRate, f.React+f.rebuild(n.Data, f.slowest())))
	if n.Log = max(n.Log, least); n.Queue == 0 {
		n.Queue = QueueFor(n.Log)
	}
	// The queue is written and read again.
	n.LogRate.Throughput = max(n.LogRate.Throughput, f.LogRate)
	n.QueueRate = units.Rate{IOPS: n.LogRate.IOPS, Throughput: 2 * f.LogRate}
	return n, least
}

func (f Facts) sizing(n plan.Needs, least units.Bytes) []plan.Remark {
	link := f.slowest()
	return []plan.Remark{
		{About: "log", Text: fmt.Sprintf("%s. It must hold %s: %s of log during a dump of %s (%s), its copy at %s (%s), its load (%s) and the time to react (%s).",
			n.Log, least, f.LogRate, n.Data, Hours(takes(n.Data, f.Dump)), link.Speed, Hours(takes(n.Data, link.Speed)), Hours(takes(n.Data, f.Load)), Hours(f.React))},
		{About: "queue", Text: fmt.Sprintf("%s, which is larger than the log.", n.Queue)},
	}
}

// weigh prices both shapes over the DR link, since that is the distance to be bridged.
func (d *Design) weigh(figures *catalog.Catalog, needs plan.Needs, facts Facts) {
	facts.WithDR = true
	if facts.drain(facts.DR) <= 0 {
		return
	}
	far := facts
	far.WithDR, far.Companion = false, facts.DR
	cost := func(f Facts, nodes float64) stack.Fact[units.Money] {
		sized, _ := f.sized(needs)
		price := plan.NodeCost(figures, sized)
		price.Value.Amount *= nodes
		return price
	}
	d.Three, d.Pair = cost(facts, 3), cost(far, 2)
	d.Weighing = "Three nodes survive the loss of one without losing a commit, and the loss of a region too. " +
		"Two nodes that replicate asynchronously over the DR link survive either, but lose the last commits; they spare a third of the set-up and patching."
}

// Hours writes a long time to the minute.
func Hours(d time.Duration) string {
	minutes := int(d.Round(time.Minute).Minutes())
	switch {
	case minutes < 60:
		return fmt.Sprint(minutes, " min")
	case minutes%60 == 0:
		return fmt.Sprint(minutes/60, " h")
	}
	return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
}
