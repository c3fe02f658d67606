// Package runbook merges all of a host's changes into one maintenance window.
package runbook

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sapwood/internal/base/config"
	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/judge/trend"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// Options steer a merge.
type Options struct {
	// Rules and Waivers judge the changed host, as they did the present one.
	Rules   rules.Set
	Waivers []config.Waiver
	// Only and Skip hold rules' IDs. A finding that only informs is acted on if Only names its rule.
	Only, Skip []string
	// Cheaper takes the savings that nothing blocks and that lower no sustained ceiling.
	Cheaper bool
	// VM is a size to move to.
	VM string
	// Sources propose changes that no finding asks for, as a measured demand does. Each is asked again after every change.
	Sources []func(check.Host) []Item

	// OneHost is true if the other nodes get no runbook.
	OneHost bool

	group  *Group
	judged func(*stack.Host) check.Host
}

// Item is a change with what asked for it.
type Item struct {
	// Rule is a rule's ID, or ForSize or ForSaving. Subject is as findings spell it.
	Rule, Subject string
	// Change is nil for a finding that has only advice.
	*change.Change
}

// What asks for a change, other than a rule.
const (
	ForSize   = "vm"
	ForSaving = "cheaper"
)

// Omitted is what a runbook does not do.
type Omitted struct {
	Rule, Subject string
	// Text says what is wrong or would be done, and Why why it is not. Both are whole sentences.
	Text, Why string
}

// Runbook is all of a host's changes.
type Runbook struct {
	// After is the changed host, judged again. It still has the Retired disks.
	Before, After check.Host
	// Changes has one item for each finding that is settled. Those of one change share its address.
	Changes []Item
	// Fixes are the findings that ask for each change, or that it settles in passing.
	Fixes []Fixed
	// Dropped were replaced by another change, Conflicts cannot be made, and Left are not for a script or were not asked for.
	Dropped, Conflicts, Left []Omitted
	// Advised are the findings among Left whose steps a person must take.
	Advised []rules.Finding
	Outage  change.Outage
	// Downtime says what must stop, and is empty if nothing does.
	Downtime string
	// First is what a person must mend before the window may open, and OneWay what cannot simply be undone. Each may be empty.
	First, OneWay string
	// Accepted are the blockers that --cheaper takes with its savings.
	Accepted []string
	// Offers are what a flag would add.
	Offers         []Offer
	Notes          []string
	Steps, WayBack []change.Step
	// Copies is the most that is copied while the database is down.
	Copies units.Bytes
	// Retired names the disks that hold only old copies afterwards.
	Retired []string
	Bill    Bill
	// Load is nil without a history.
	Load *Load
}

// Bill is by the month. After leaves out the disks that are retired.
type Bill struct {
	Before, After, Retired stack.Fact[units.Money]
	// Rounding is what the changes' prices gain when each is rounded, so that a report's figures add up.
	Rounding float64
}

type merge struct {
	Options
	Runbook
	jobs []change.Job
	// settled holds each target that was changed, or cannot be.
	settled map[change.Target]bool
	// forSize is what asks for the size in VM.
	forSize string
	// given are the options before any was settled.
	given Options
	// noSize says why no size lifts the limit.
	noSize error
}

// Merge plans one change at a time, and judges the host again after each: so none is made
// that an earlier one has made needless, and those that follow from it are found.
// The error is for a size that will not do.
func Merge(host check.Host, options Options) (Runbook, error) {
	m, err := plan(host, options)
	if err != nil {
		return Runbook{}, err
	}
	m.judgeAmongPeers()
	m.finish()
	m.explainHeld()
	return m.Runbook, nil
}

func plan(host check.Host, options Options) (*merge, error) {
	m := &merge{Options: options, given: options, Runbook: Runbook{Before: host, After: host}, settled: map[change.Target]bool{}, forSize: ForSize}
	m.Rules.Sizing, m.Load = m.sizing(host)
	if m.Cheaper {
		m.Sources, m.Rules.Cheaper, m.Rules.Mends = append(slices.Clip(m.Sources), takeableSavings), true, options.asked
		m.judge(change.Copy(host.Host))
	}
	size, lifts, noSize := m.sizeForLoad()
	if m.noSize = noSize; size != "" {
		m.VM, m.forSize = size, prose.IfElse(lifts, ForLoad, ForSaving)
	}
	return m, m.run()
}

func (m *merge) run() error {
	open := m.proposed()
	for {
		items, err := m.next()
		if len(items) == 0 {
			return err
		}
		m.settled[items[0].Target] = true
		accepted, earlier := m.accepted(items[0].Change), m.After
		if why := m.take(items[0].Change); why != "" {
			if items[0].Rule == ForSize {
				return fmt.Errorf("%s cannot be resized to %s: %s", m.Before.Name, m.VM, why)
			}
			for _, item := range items {
				m.Conflicts = append(m.Conflicts, m.omitted(item, sentence(why)))
			}
			continue
		}
		m.Changes, m.Accepted = append(m.Changes, items...), append(slices.Clip(m.Accepted), accepted...)
		m.Fixes = append(slices.Clip(m.Fixes), m.fixedBy(items, earlier)...)
		open = m.dropReplaced(open, items[0].Text)
	}
}

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }

func (i Item) same(other Item) bool { return i.Rule == other.Rule && i.Subject == other.Subject }

func (o Options) asked(rule string) bool {
	return !slices.Contains(o.Skip, rule) && (len(o.Only) == 0 || slices.Contains(o.Only, rule))
}

func objects(finding rules.Finding) bool { return finding.Status.IsFault() }

// proposed lists the changes that the findings on the host ask for, as it now stands.
func (m *merge) proposed() (items []Item) {
	for _, finding := range m.After.Findings {
		id := finding.Rule.ID
		if finding.Change != nil && m.asked(id) && (objects(finding) || finding.Status == rules.Info && len(m.Only) > 0) {
			items = append(items, Item{id, finding.Subject, finding.Change})
		}
	}
	slices.SortFunc(items, compare)
	return items
}

func compare(a, b Item) int {
	return cmp.Or(a.Target.Compare(b.Target), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject))
}

// next returns the items of the first change that is still to be planned.
func (m *merge) next() ([]Item, error) {
	items := m.proposed()
	if m.Load != nil {
		items = append(items, m.rightSize(m.After)...)
	}
	for _, source := range m.Sources {
		items = append(items, source(m.After)...)
	}
	items = slices.DeleteFunc(items, func(item Item) bool { return m.settled[item.Target] || m.VM != "" && item.Target.Kind == change.OfSize })
	slices.SortFunc(items, compare)
	// The size is asked about only once the files have moved, since that can remove what bars it.
	size := change.Target{Kind: change.OfSize}
	if m.VM != "" && !m.settled[size] && (len(items) == 0 || items[0].Target.Kind > size.Kind) {
		resize, err := m.Rules.Resize(m.After.Model, m.VM)
		if err != nil {
			return nil, err
		}
		if m.settled[size] = true; resize != nil && m.forSize == ForLoad {
			return m.asking(resize, m.Before.DatabaseVolumes()), nil
		} else if resize != nil {
			return []Item{{m.forSize, string(rules.AboutHost), resize}}, nil
		}
	}
	var same []Item
	for _, item := range items {
		if item.Target == items[0].Target {
			item.Change = items[0].Change
			same = append(same, item)
		}
	}
	return same, nil
}

// take adds a change, or says why it cannot.
func (m *merge) take(c *change.Change) (why string) {
	work, err := c.Plan()
	if err != nil {
		return err.Error()
	}
	work = m.Rules.AsEdits(m.After.Host, work)
	jobs := append(slices.Clip(m.jobs), change.Job{Change: c, Work: work})
	needsHost := slices.ContainsFunc(slices.Concat(work.Confirm, work.Online, work.Stopped), func(step fix.Step) bool { return step.Place() == fix.OnHost })
	switch wiped := change.Join(m.site(), jobs...).Wipes(); {
	case work.First != "":
		return "first " + work.First
	case wiped != nil:
		return "stopping the VM would wipe " + wiped.Mount + ": first move it off the temp disk, as temp-disk says"
	case m.Before.VM != nil && m.Before.VM.Deallocated && (needsHost || c.Outage != change.None && work.Power == nil):
		return "this is done on the running host, and the VM was off: start it, and collect again"
	}
	host := change.Copy(m.After.Host)
	work.Apply(host)
	host.History = trend.Carried(m.After.Model, m.After.Model.For(host))
	was := m.After.Bill()
	m.judge(host)
	if is := m.After.Bill(); was.Known && is.Known {
		rise := is.Value.Amount - was.Value.Amount
		m.Bill.Rounding += math.Round(rise) - rise
	}
	m.Accepted = append(slices.Clip(m.Accepted), work.Accepted...)
	m.jobs, m.Copies, m.Retired = jobs, m.Copies+work.Copies, append(m.Retired, work.Retires...)
	return ""
}

func (m *merge) judge(host *stack.Host) {
	m.After = check.Run([]*stack.Host{host}, m.Before.Model.Platform, m.Rules, m.Waivers, m.Before.Checked).Hosts[0]
}

func (m *merge) site() fix.Site { return m.Rules.Site(m.Before.Host) }

// dropReplaced returns those of the first findings' changes that are still asked for.
func (m *merge) dropReplaced(open []Item, by string) []Item {
	still := m.proposed()
	return slices.DeleteFunc(open, func(item Item) bool {
		if slices.ContainsFunc(m.Changes, item.same) {
			return true
		}
		gone := !slices.ContainsFunc(still, item.same)
		if gone {
			finding, _ := FindingOn(m.Before, item.Rule, item.Subject)
			m.Dropped = append(m.Dropped, Omitted{item.Rule, item.Subject, problemOf(finding), "It needs no step of its own, since this change settles it: " + Continued(by)})
		}
		return gone
	})
}

func (m *merge) finish() {
	sequence := change.Join(m.site(), m.jobs...)
	m.Outage, m.Downtime, m.Notes = sequence.Outage, sequence.Downtime(), sequence.Notes()
	m.Steps, m.WayBack = sequence.Forward(), sequence.Back()
	m.Bill = m.bill()
	m.First, m.OneWay, m.Offers = m.unsafeFstab(sequence), sequence.OneWay(), m.offers()
	m.Notes = append(m.Notes, m.losses()...)
	// A later change can settle what could not be done by itself.
	m.Conflicts = slices.DeleteFunc(m.Conflicts, func(o Omitted) bool {
		return o.Rule != ForSaving && (o.Rule != ForLoad || len(heldMounts(m.After)) == 0 && o.Subject != string(rules.AboutHost)) && !slices.ContainsFunc(m.proposed(), Item{Rule: o.Rule, Subject: o.Subject}.same)
	})
	m.reviewConflicts()
	m.Left = m.namedInVain()
	for _, finding := range lists.Filter(m.After.Findings, objects) {
		left := Omitted{finding.Rule.ID, finding.Subject, statementOf(finding), "It needs a decision or a measurement first."}
		if !m.asked(left.Rule) {
			left.Why = "You left it out with " + prose.IfElse(slices.Contains(m.Skip, left.Rule), "--skip", "--only") + "."
		} else if finding.Change == nil && left.Rule != ForLoad {
			left.Why = cmp.Or(gist(finding.Advice), left.Why)
			if finding.Advice != nil && !m.advises(finding) {
				left.Why += " For its steps, add --only " + left.Rule + "."
			}
		}
		if !slices.ContainsFunc(m.Conflicts, func(o Omitted) bool { return o.Rule == left.Rule && o.Subject == left.Subject }) {
			m.Left = append(m.Left, left)
		}
	}
	m.Advised = lists.Filter(m.After.Findings, m.advises)
	for _, saving := range m.After.Savings {
		listed := saving.Kind == rules.SavesOnUnusedDisk // by its finding
		if m.Cheaper && len(saving.Changes) > 0 && !saving.Takeable() && !listed {
			m.Left = append(m.Left, Omitted{ForSaving, string(rules.AboutHost), "This would save " + saving.PerMonth.String() + " a month: " + Continued(saving.Text), blockersOf(saving)})
		}
	}
	slices.SortStableFunc(m.Left, func(a, b Omitted) int { return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject)) })
}

func takeableSavings(host check.Host) (items []Item) {
	for _, saving := range lists.Filter(host.Savings, rules.Saving.Takeable) {
		for _, c := range saving.Changes {
			items = append(items, Item{ForSaving, string(rules.AboutHost), c})
		}
	}
	return items
}

// Rise is what the changes add to a month's bill, in whole units. Rounding each change makes it the figure that check and the notes give.
func (b Bill) Rise() float64 {
	return math.Round(b.After.Value.Amount - b.Before.Value.Amount + b.Rounding)
}

func (r *Runbook) bill() Bill {
	bill := Bill{Before: r.Before.Bill(), After: r.After.Bill(), Rounding: r.Bill.Rounding}
	if len(r.Retired) == 0 || !bill.After.Known {
		return bill
	}
	kept := change.Copy(r.After.Host)
	kept.VM.DataDisks.Value = slices.DeleteFunc(kept.VM.DataDisks.Value, func(listed stack.Attachment) bool {
		return slices.ContainsFunc(kept.DisksUnder(r.Retired), func(disk *stack.Disk) bool { return disk.Is(listed) })
	})
	bill.Retired, bill.After = bill.After, (&check.Host{Model: r.After.Model.For(kept)}).Bill()
	bill.Retired.Value.Amount -= bill.After.Value.Amount
	return bill
}
