package hadr

import (
	"fmt"
	"math"

	"sapwood/internal/base/units"
	"sapwood/internal/plan"
)

// The rates of a dump and a load that nobody gave, where the volumes deliver as much.
const (
	usualDump = 200 * units.MiBps
	usualLoad = 150 * units.MiBps
)

// sizing is needs with a log and a queue that last, and the facts that they rest on.
type sizing struct {
	facts
	needs plan.Needs
	// least is the least log that lasts.
	least units.Bytes
	// asked has the rates before the volumes capped them.
	asked facts
}

// size makes the volumes deliver the rates that were given, and caps the others by the volumes.
func (f facts) size(search plan.Search, n plan.Needs) sizing {
	// The queue is written and read again.
	n.LogRate.Throughput = max(n.LogRate.Throughput, f.LogRate)
	n.QueueRate = units.Rate{IOPS: n.LogRate.IOPS, Throughput: 2 * f.LogRate}
	n.Stream = plan.Stream{Dump: f.Dump, Load: f.Load}
	s := sizing{facts: f, asked: f}
	if f.Dump == 0 {
		s.Dump = usualDump
	}
	if f.Load == 0 {
		// A standby must load faster than the log grows, or it never catches up.
		s.Load, n.Stream.Load = usualLoad, min(usualLoad, 2*f.LogRate)
	}
	// A lower rate needs a larger log, which may change the VM. Rates only fall, so this ends.
	for {
		s.least = plan.WholeGiB(written(s.LogRate, s.React+s.rebuild(n.Data, s.slowest())))
		s.needs = n
		if s.needs.Log = max(n.Log, s.least); n.Queue == 0 {
			s.needs.Queue = QueueFor(s.needs.Log)
		}
		ceiling, found := search.StreamCeiling(s.needs)
		if !found || !s.capBy(ceiling) {
			return s
		}
	}
}

// capBy lowers the rates that were not given, and reports whether any fell.
func (s *sizing) capBy(ceiling plan.StreamCeiling) bool {
	whole := func(rate units.Throughput) units.Throughput {
		if rate < units.MiBps {
			return rate
		}
		return units.Throughput(math.Floor(rate.In(units.MiBps)+1e-6)) * units.MiBps
	}
	before := s.facts
	if s.asked.Dump == 0 {
		s.Dump = min(s.Dump, whole(ceiling.Stream))
	}
	if s.asked.Load == 0 {
		s.Load = min(s.Load, max(whole(ceiling.Stream), s.needs.Stream.Load))
	}
	if most := whole(ceiling.Copy); most > 0 && (s.fastestCopy == 0 || most < s.fastestCopy) {
		s.fastestCopy = most
	}
	return s.facts != before
}

func (s sizing) remarks() []plan.Remark {
	n, link := s.needs, s.slowest()
	copying := s.copyRate(link)
	text := fmt.Sprintf("%s. It must hold %s: %s of log during a dump of %s at %s (%s), its copy at %s (%s), its load at %s (%s) and the time to react (%s).",
		n.Log, s.least, s.LogRate, n.Data, s.Dump, plan.Hours(takes(n.Data, s.Dump)), copying, plan.Hours(takes(n.Data, copying)),
		s.Load, plan.Hours(takes(n.Data, s.Load)), plan.Hours(s.React))
	rates := origin("dump", s.asked.Dump, s.Dump, usualDump) + " " + origin("load", s.asked.Load, s.Load, usualLoad)
	switch {
	case n.Backup == 0:
		rates += " There is no volume for backups: wherever the dump goes must be as fast."
	case copying < link.Speed:
		rates += fmt.Sprintf(" The volume for backups holds the copy below the link's %s.", link.Speed)
	}
	return []plan.Remark{
		{About: "log", Text: text}, {About: "queue", Text: fmt.Sprintf("%s, which is larger than the log.", n.Queue)}, {About: "rates", Text: rates},
	}
}

func origin(what string, given, used, usual units.Throughput) string {
	switch {
	case given > 0:
		return fmt.Sprintf("The volumes and the VM are sized for your %s at %s, beside the log and the queue.", what, given)
	case used < usual:
		return fmt.Sprintf("The volumes and the VM hold a %s to %s; --%[1]s-mibps buys more.", what, used)
	}
	return fmt.Sprintf("A %s at %s is assumed, which the volumes deliver.", what, used)
}
