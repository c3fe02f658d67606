package bench

import (
	"fmt"
	"slices"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
)

const (
	// creditsLast is how long a cloud's full credits last at full burst.
	creditsLast = 30 * time.Minute
	// longestWarmUp gives up on credits that drain only slowly.
	longestWarmUp = 4 * creditsLast
	// plateauTo is how far above its published figure a limit may hold.
	plateauTo = 1.07
	// cacheMultiple times the cache leaves it at most a quarter of random reads.
	cacheMultiple = 4
	// settledFor is how many seconds a warm-up must stay down at the limit.
	settledFor = 10
)

// cached reports whether the host cache can answer the volume's reads.
func (p *Plan) cached() bool {
	return p.Volume != nil && slices.ContainsFunc(p.model.Host.DisksOf(p.Volume), p.model.Caches)
}

// beyondCache is a file size that the host cache cannot flatter, or 0 if that is unknown.
func (p *Plan) beyondCache() units.Bytes { return cacheMultiple * p.model.Size.Value.CacheSize }

// lowest is the bound that binds a job. The kernel merges sequential requests
// that wait in a queue, so for those only the limits on bytes are certain.
func (p *Plan) lowest(job Job, burst bool) (limits.Bound, bool) {
	bounds := p.bounds(job, burst)
	if !job.Pattern.Random() && job.Depth > 1 {
		bounds.Known = slices.DeleteFunc(bounds.Known, func(b limits.Bound) bool { return !b.ID.CountsBytes() })
	}
	return bounds.Lowest()
}

// WarmUpName is the name of the jobs that --sustained adds, and does not report.
const WarmUpName = "spend-credits"

// warmUp is a job that spends burst credits ahead of a measured one.
type warmUp struct {
	Job
	// until is the rate that shows the credits to be spent; 0 where no limit is known.
	until units.Throughput
}

// warmUpFor returns the warm-up that the job at an index needs. Credits come
// back while a limit is not reached, so every job that could burst gets one.
func (p *Plan) warmUpFor(index int) (warmUp, bool) {
	job := p.Jobs[index]
	warm := warmUp{Job: job}
	warm.Name, warm.Once, warm.Initial = WarmUpName, false, false
	sustained, known := p.lowest(job, false)
	if !known {
		warm.Runtime = creditsLast
		return warm, p.Sustained && index == max(slices.IndexFunc(p.Jobs, func(j Job) bool { return j.Depth >= 16 }), 0)
	}
	burst, _ := p.lowest(job, true)
	warm.Runtime, warm.until = longestWarmUp, sustained.Rate.Throughput*plateauTo
	return warm, p.Sustained && burst.Rate.Throughput > warm.until
}

// settled reports whether the last seconds of a warm-up stayed within the limit.
func (w warmUp) settled(seen []traffic) bool {
	if w.until == 0 || len(seen) <= settledFor {
		return false
	}
	first, last := seen[len(seen)-1-settledFor], seen[len(seen)-1]
	return last.moved > 0 && last.since(first) <= w.until
}

// sustainedNote says beforehand how long --sustained takes.
func (p *Plan) sustainedNote() string {
	var warming time.Duration
	var spent []limits.ID
	for i, job := range p.Jobs {
		warm, wanted := p.warmUpFor(i)
		if !wanted {
			continue
		}
		if warm.until == 0 {
			return fmt.Sprintf("--sustained: this volume's limits are unknown, so bench warms up for %s, as long as a cloud's burst credits last. "+
				"It takes %s after the first write. Choose a --size well beyond any cache.", roughly(creditsLast), roughly(creditsLast+p.Length()))
		}
		warming += settledFor * time.Second
		if sustained, _ := p.lowest(job, false); !slices.Contains(spent, sustained.ID) {
			spent = append(spent, sustained.ID)
			// Held below its full burst by another limit, a bucket lasts longer.
			full, _ := p.bounds(job, true).Of(sustained.ID)
			reached, _ := p.lowest(job, true)
			stretch := float64((full.Rate.IOPS - sustained.Rate.IOPS) / (reached.Rate.IOPS - sustained.Rate.IOPS))
			warming += min(time.Duration(stretch*float64(creditsLast)), longestWarmUp)
		}
	}
	var filling time.Duration
	if bound, ok := p.bounds(fillJob(p.Size), false).Lowest(); ok && p.ReadFile == "" {
		filling = time.Duration(float64(p.Size) / float64(bound.Rate.Throughput) * float64(time.Second))
	}
	note := fmt.Sprintf("--sustained takes about %s: %s to write %s, %s to spend burst credits and %s to measure.",
		roughly(filling+warming+p.Length()), roughly(filling), p.Size, roughly(warming), roughly(p.Length()))
	switch {
	case p.cached() && p.beyondCache() == 0:
		note += " The size of this VM's host cache is unknown, so reads may still hit it."
	case p.cached() && p.Size < p.beyondCache():
		note += fmt.Sprintf(" Reads may still hit the host cache: outlasting it takes a file of %s.", p.beyondCache())
	}
	return note
}

func roughly(d time.Duration) string {
	switch minutes := int(d.Round(time.Minute).Minutes()); {
	case d == 0:
		return "no time"
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", max(d.Seconds(), 1))
	case minutes < 100:
		return fmt.Sprintf("%d min", minutes)
	default:
		return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
	}
}
