// Package hadr sizes the log and the replication queue of ASE nodes under
// HADR, and works out what the loss of each node means.
package hadr

import (
	"cmp"
	"fmt"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/catalog"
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
	LogRate units.Throughput
	// Dump and Load are what the volumes must deliver. Where one is zero, it follows from them.
	Dump, Load    units.Throughput
	Companion, DR Link
	// React is the time to notice a loss and to decide.
	React time.Duration
	// fastestCopy is what the volume for backups lets a dump's copy reach, and zero without one.
	fastestCopy units.Throughput
}

// Design is the HADR side of a plan.
type Design struct {
	Log, Queue units.Bytes
	// Dump, Copy and Load are the rates that size the log.
	Dump, Copy, Load units.Throughput
	Sizing           []plan.Remark
	Modes            []Mode
	Losses           []Loss
	SetUp            []string
	Patching         []string
	// Three is the monthly cost with a DR node, Pair that of two nodes, one of them as far away.
	Three, Pair stack.Fact[units.Money]
	Weighing    string
}

// QueueFor is the queue that goes with a log: it must be the larger.
func QueueFor(log units.Bytes) units.Bytes { return plan.WholeGiB(log + log/4) }

// Plan plans equal nodes for complete needs. If fixedLog is set, a log that is
// too small is refused, and not enlarged.
func Plan(figures *catalog.Catalog, needs plan.Needs, fixedLog bool, facts Facts) (*plan.Plan, *Design, error) {
	sized := facts.size(figures, needs)
	if refusal := sized.refusal(needs, fixedLog); refusal != nil {
		return nil, nil, refusal
	}
	p, err := plan.Cheapest(figures, sized.needs)
	if err != nil {
		return nil, nil, err
	}
	p.Title += fmt.Sprintf(", %d equal nodes under HADR", len(p.Nodes))
	p.Notes = append(p.Notes, "Give all nodes the same devices and settings, and leave automatic expansion off: it does not keep them equal. --grow does.")
	d := &Design{
		Log: sized.needs.Log, Queue: sized.needs.Queue, Dump: sized.Dump, Copy: sized.copyRate(sized.slowest()), Load: sized.Load,
		Sizing: sized.remarks(), Modes: facts.modes(p.Nodes[0]), Losses: sized.losses(sized.needs), SetUp: facts.setUp(), Patching: facts.patching(),
	}
	if needs.Backup > 0 && needs.Backup < needs.Data {
		p.Notes = append(p.Notes, fmt.Sprintf("A dump of a full data volume fits the %s for backups only if it is compressed.", needs.Backup))
	}
	reprice(figures, p, needs, fixedLog, facts)
	d.weigh(figures, needs, facts)
	return p, d, nil
}

// refusal says why the user's own figures do not go together, or is nil.
func (s sizing) refusal(asked plan.Needs, fixedLog bool) *plan.Refusal {
	for _, link := range s.links() {
		if s.drain(link) <= 0 {
			return &plan.Refusal{
				Limit:   fmt.Sprintf("a standby that receives %s and loads %s never catches up with %s of log", link.Speed, s.Load, s.LogRate),
				Nearest: []string{fmt.Sprintf("links and loads of more than %s, or --log-mibps below %.0f", s.LogRate, min(link.Speed, s.Load).In(units.MiBps))},
			}
		}
	}
	switch {
	case fixedLog && asked.Log < s.least:
		return &plan.Refusal{
			Limit:   fmt.Sprintf("a log of %s fills in %s, before a lost standby is rebuilt", asked.Log, Hours(takes(asked.Log, s.LogRate))),
			Nearest: []string{fmt.Sprintf("--log %dGiB", s.least/units.GiB)},
		}
	case asked.Queue > 0 && asked.Queue <= s.needs.Log:
		return &plan.Refusal{
			Limit:   fmt.Sprintf("the queue must be larger than the log of %s", s.needs.Log),
			Nearest: []string{fmt.Sprintf("--queue %dGiB", QueueFor(s.needs.Log)/units.GiB)},
		}
	}
	return nil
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
	return takes(data, f.Dump) + takes(data, f.copyRate(link)) + takes(data, f.Load)
}

func (f Facts) copyRate(link Link) units.Throughput {
	return min(link.Speed, cmp.Or(f.fastestCopy, link.Speed))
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

// reprice sizes each alternative anew, since other volumes give other rates and so another log.
func reprice(figures *catalog.Catalog, p *plan.Plan, needs plan.Needs, fixedLog bool, facts Facts) {
	own := p.Nodes[0].Cost.Total()
	var kept []plan.Alternative
	for _, other := range p.Alternatives {
		other.Needs.Log, other.Needs.Queue = needs.Log, needs.Queue
		sized := facts.size(figures, other.Needs)
		if sized.refusal(other.Needs, fixedLog) != nil {
			continue
		}
		if price := plan.NodeCost(figures, sized.needs); price.Known && own.Known {
			other.More.Value.Amount = price.Value.Amount - own.Value.Amount
		}
		kept = append(kept, other)
	}
	p.Alternatives = kept
}

// weigh prices both shapes over the DR link, since that is the distance to be bridged.
func (d *Design) weigh(figures *catalog.Catalog, needs plan.Needs, facts Facts) {
	facts.WithDR = true
	three := facts.size(figures, needs)
	if three.drain(facts.DR) <= 0 {
		d.Sizing = append(d.Sizing, plan.Remark{About: "No DR", Text: fmt.Sprintf(
			"A third node is not weighed: behind a link of %s it would never catch up with %s of log.", facts.DR.Speed, facts.LogRate)})
		return
	}
	far := facts
	far.WithDR, far.Companion = false, facts.DR
	cost := func(sized sizing, nodes float64) stack.Fact[units.Money] {
		price := plan.NodeCost(figures, sized.needs)
		price.Value.Amount *= nodes
		return price
	}
	d.Three, d.Pair = cost(three, 3), cost(far.size(figures, needs), 2)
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
