// Package check gathers what "sapwood check" reports: each host with its
// ceilings and findings, waivers applied.
package check

import (
	"runtime"
	"slices"
	"time"

	"sapwood/internal/base/config"
	"sapwood/internal/base/lists"
	"sapwood/internal/base/parallel"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/judge/trend"
	"sapwood/internal/model/stack"
)

// Result is one run of the check.
type Result struct {
	Hosts  []Host
	Errors []InputError
	// Hostless are the histories that fit no host.
	Hostless []*trend.Report
	// Notes concern the run as a whole, such as a waiver that has expired.
	Notes []string
	// Unattached are the disks that no VM has.
	Unattached []UnattachedDisk
	// PriceBasis says on which prices the sums rest.
	PriceBasis string
}

// InputError is an input that could not be read.
type InputError struct{ Input, Message string }

// Host is a judged host.
type Host struct {
	*stack.Host
	Model    *limits.Model
	Ceilings map[*stack.Volume]Ceilings
	Findings []rules.Finding
	Savings  []rules.Saving
	// Trend is what its history shows, or nil.
	Trend *trend.Report
	// OutOfSight are the rules that need more than the exports which alone show the host.
	OutOfSight []*rules.Rule
	// Checked is when it was judged, to tell the age of its sources.
	Checked time.Time

	// FoldedPasses has the rule of each pass that RunFolded has taken out of Findings.
	FoldedPasses []*rules.Rule

	folded        string
	glossary      *glossary
	namedForTests bool
	// paidByOthers is their part of the disks that it shares.
	paidByOthers float64
}

// Ceilings are one volume's. Those that do not apply do not exist.
type Ceilings struct {
	Alone, CacheHit limits.Ceiling
	// Together holds while all database volumes are busy.
	Together limits.Ceiling
	// Burst and Write exist only where they differ from Alone.
	Burst, Write limits.Ceiling
}

// Run judges hosts.
func Run(hosts []*stack.Host, figures limits.Platform, set rules.Set, waivers []config.Waiver, now time.Time) Result {
	return run(hosts, figures, set, waivers, now, func(host *Host) { host.Ceilings = ceilingsOf(host.Model) })
}

// RunFolded is Run in the memory that thousands of hosts leave. Until a host is
// Unfolded, it lacks its ceilings and most passes. No further history can be tied to the hosts.
func RunFolded(hosts []*stack.Host, figures limits.Platform, set rules.Set, waivers []config.Waiver, now time.Time) Result {
	for _, host := range hosts {
		host.DeviceNames = nil
	}
	common := &glossary{numbers: map[string]int{}}
	return run(hosts, figures, set, waivers, now, func(host *Host) { host.fold(common) })
}

func run(hosts []*stack.Host, figures limits.Platform, set rules.Set, waivers []config.Waiver, now time.Time, finish func(*Host)) Result {
	result := Result{Hosts: make([]Host, len(hosts)), PriceBasis: priceBasis(figures)}
	if set.Now.IsZero() {
		set.Now = now
	}
	for i, host := range hosts {
		model := limits.New(host, figures)
		if host.VM != nil && host.VM.Size.Known && !model.Size.Known {
			host.Gaps = append(host.Gaps, model.Size.Origin+".")
		}
		result.Hosts[i] = Host{Host: host, Model: model, Checked: now}
	}
	// From here on hosts are only read, so they can be judged side by side.
	uses := make([]waiverUse, len(waivers))
	parallel.Each(len(hosts), runtime.GOMAXPROCS(0), func(i int) {
		host := &result.Hosts[i]
		host.judge(set)
		host.namedForTests = namedForTests(host.Host)
		host.waive(waivers, uses)
		// A disk whose finding is waived is no longer unused.
		host.Savings = set.Savings(host.Model, host.Findings)
		finish(host)
	})
	result.Notes = waiverNotes(waivers, uses, now)
	result.splitSharedDisks(figures)
	return result
}

// findingsOf adds what the names of disks tell, for those that only an export shows.
func findingsOf(set rules.Set, model *limits.Model) []rules.Finding {
	if model.Host.Pairings != nil {
		return commonFindings(set, model)
	}
	findings := set.Judge(model)
	if outside := model.Host.Outside; outside != nil {
		outside.Production = model.Host.Production
		luns := model.Host.UnmatchedLUNs()
		for _, finding := range set.Judge(model.For(outside)) {
			unmatched := slices.ContainsFunc(luns, func(lun int) bool { return finding.About == rules.LUNSubject(lun) })
			judged := slices.ContainsFunc(findings, func(other rules.Finding) bool { return other.Rule == finding.Rule && other.Subject == finding.Subject })
			if unmatched && !judged {
				findings = append(findings, finding)
			}
		}
		rules.Sort(findings)
	}
	return findings
}

func ceilingsOf(model *limits.Model) map[*stack.Volume]Ceilings {
	busy := limits.Devices(model.Host.DatabaseVolumes())
	together := model.Together(busy)
	all := map[*stack.Volume]Ceilings{}
	for i := range model.Host.Volumes {
		volume := &model.Host.Volumes[i]
		device := volume.Device
		ceilings := Ceilings{Alone: model.VolumeCeiling(volume), CacheHit: model.CacheHitCeiling(device)}
		if burst := model.BurstCeiling(device); burst.Rate != ceilings.Alone.Rate {
			ceilings.Burst = burst
		}
		if write := model.WriteCeiling(device); write.Rate != ceilings.Alone.Rate {
			ceilings.Write = write
		}
		if position := slices.Index(busy, device); position >= 0 {
			ceilings.Together = together[position]
		}
		all[volume] = ceilings
	}
	commonCeilings(model, all)
	return all
}

// Trends lists all histories: the hosts', then the others.
func (r Result) Trends() []*trend.Report {
	return append(lists.Filter(lists.Map(r.Hosts, func(host Host) *trend.Report { return host.Trend }), func(t *trend.Report) bool { return t != nil }), r.Hostless...)
}

// Reaches reports whether any finding is as bad as the status, or worse. Those of a VM that is set aside do not count.
func (r Result) Reaches(status rules.Status) bool {
	return slices.ContainsFunc(r.Hosts, func(host Host) bool {
		return !host.SetAside.Known && slices.ContainsFunc(host.Findings, func(finding rules.Finding) bool { return finding.Status.Compare(status) <= 0 })
	})
}
