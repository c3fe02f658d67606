package runbookreport

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan/runbook"
	"sapwood/internal/report/blocks"
	"sapwood/internal/report/emit"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

func chapterOf(label string, r runbook.Scheduled) blocks.Chapter {
	c := blocks.Chapter{Label: label, Verdict: verdictOf(r), Tone: toneOf(r)}
	sections := []blocks.Section{offers(r), omissions(r)}
	if len(r.Changes) > 0 {
		c.Facts = lists.Filter([]blocks.Fact{
			{Name: "First", Texts: []string{r.First}}, {Name: "Changes", Texts: changeTexts(r)}, {Name: "Outage", Texts: []string{outageOf(r)}}, {Name: "One way", Texts: []string{r.OneWay}},
			{Name: "Bill", Texts: []string{billOf(r)}}, {Name: "Blocker", Texts: []string{acceptedOf(r)}}, {Name: "Order", Texts: []string{orderOf(r)}},
		}, func(f blocks.Fact) bool { return f.Texts[0] != "" })
		sections = []blocks.Section{sideBySide(r), offers(r), omissions(r), downtime(r.Copying), {Heading: "Good to know", Items: r.Notes}, forward(r), wayBack(r)}
	}
	sections = append(sections, adviceSections(r.Advised)...)
	if r.Load != nil {
		c.Facts = append(c.Facts, blocks.Fact{Name: "Load", Texts: r.Load.Lines})
	}
	c.Sections = blocks.Filled(sections...)
	return c
}

func acceptedOf(r runbook.Scheduled) string {
	if len(r.Accepted) == 0 {
		return ""
	}
	return "Accepted with --cheaper. " + strings.Join(r.Accepted, " ")
}

func orderOf(r runbook.Scheduled) string {
	if r.Group == nil {
		return ""
	}
	return prose.Join(" ", r.Group.Order(), r.Group.Unequal(r.Before.Host, r.After.Host))
}

const offersHeading = "On offer"

func offers(r runbook.Scheduled) blocks.Section {
	return blocks.Section{Heading: offersHeading, Items: lists.Map(r.Offers, func(offer runbook.Offer) string {
		if offer.Flag == "" {
			return offer.Text
		}
		return "With " + offer.Flag + ": " + offer.Text
	})}
}

func verdictOf(r runbook.Scheduled) string {
	changes := prose.Count(len(changesOf(r)), "change")
	switch open := len(r.Left) + len(r.Conflicts); {
	case len(r.Changes) == 0 && open == 0 && len(unjudged(r.Before)) > 0:
		return "nothing to change, as far as the inputs show."
	case len(r.Changes) == 0 && open == 0:
		return "nothing to change."
	case len(r.Changes) == 0:
		return "no change that a script could make, and " + prose.Count(open, "open point") + "."
	case r.Outage == change.None:
		return changes + ", with no downtime."
	case r.First != "":
		return changes + " in one maintenance window, blocked until fstab is mended."
	default:
		return changes + " in one maintenance window."
	}
}

func toneOf(r runbook.Scheduled) term.Tone {
	switch {
	case r.First != "":
		return term.Bad
	case len(r.Changes) > 0 && r.Outage != change.None, len(r.Changes) == 0 && len(r.Left)+len(r.Conflicts) > 0:
		return term.Caution
	case len(r.Changes)+len(unjudged(r.Before)) == 0:
		return term.Good
	}
	return term.Plain
}

func outageOf(r runbook.Scheduled) string {
	text := cmp.Or(r.Downtime, "None: the database keeps running.")
	if copying := r.Copying.Time(); copying > 0 {
		text += " Copying takes about " + rough(copying) + ", besides the stop and the start."
	} else if len(r.Copying) > 0 {
		text += " The time to copy is unknown: see Downtime."
	}
	if r.Group.Rolling() {
		text += " Another node serves meanwhile, so users see only a takeover."
	}
	return text
}

// rough rounds up, since a window that is too short costs more than one that is too long.
func rough(d time.Duration) string {
	switch minutes := int(math.Ceil(d.Minutes())); {
	case minutes <= 10:
		return fmt.Sprint(minutes, " min")
	case minutes <= 55:
		return fmt.Sprint((minutes+4)/5*5, " min")
	default:
		minutes = (minutes + 14) / 15 * 15
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", minutes/60, minutes%60), " 0 min")
	}
}

// wholeBills rounds the difference and not each bill, so that it is the figure that check and the notes give.
func wholeBills(bill runbook.Bill) (before, after stack.Fact[units.Money]) {
	before, after = bill.Before, bill.After
	before.Value.Amount = math.Round(bill.Before.Value.Amount)
	after.Value.Amount = before.Value.Amount + bill.Rise()
	return before, after
}

func billOf(r runbook.Scheduled) string {
	before, after := wholeBills(r.Bill)
	if !before.Known || !after.Known {
		if before.Known {
			before = after
		}
		return "Unknown: " + cmp.Or(before.Origin, "there are no prices for this host") + "."
	}
	text := "Unchanged at " + before.Value.String() + " a month"
	if rise := after.Value.Amount - before.Value.Amount; rise != 0 {
		direction := "more"
		if rise < 0 {
			direction = "less"
		}
		text = fmt.Sprintf("%s %s a month: from %s to %s", units.Money{Amount: math.Abs(rise), Currency: after.Value.Currency}, direction, before.Value, after.Value)
	}
	text += prose.Join(" ", ", at list prices.", r.Before.PriceCaveat(), "Reservations are unseen.")
	if len(r.Retired) > 0 {
		text += " Until you remove the " + prose.Count(len(r.Retired), "old disk") + " that the way back needs, add " + r.Bill.Retired.Value.String() + "."
	}
	return text
}

// unjudged names the rules for which the inputs show too little.
func unjudged(host check.Host) (ids []string) {
	for _, finding := range host.Findings {
		if finding.Status == rules.Unknown {
			ids = lists.AppendNew(ids, finding.Rule.ID)
		}
	}
	return lists.AppendNew(ids, lists.Map(host.OutOfSight, func(rule *rules.Rule) string { return rule.ID })...)
}

func downtime(copying runbook.Copying) blocks.Section {
	s := blocks.Section{Heading: "Downtime"}
	if len(copying) == 0 {
		return s
	}
	table := view.Table{Align: "lrrrw", Head: []string{"Copy of", "holds", "old volume", "new volume", "takes"}}
	for _, c := range copying {
		size := ifKnown(c.Size, units.Bytes.String)
		if c.AtMost && c.Size > 0 {
			size = "up to " + size
		}
		takes := ifKnown(c.Time(), rough)
		if sample := (runbook.Copy{Size: 100 * units.GiB, From: c.From, To: c.To}); c.Size == 0 && sample.Time() > 0 {
			takes = rough(sample.Time()) + " for each " + sample.Size.String()
		}
		table.Add(term.Plain, c.Dir, size, ifKnown(c.From, units.Throughput.String), ifKnown(c.To, units.Throughput.String), takes)
	}
	s.Tables = []view.Table{table}
	s.Paragraphs = []string{"The estimate assumes large files, today's fill, and each volume at its sustained ceiling on the present VM. Each byte passes both volumes twice, " +
		"to be copied and compared, and nothing overlaps. Add the time that your system takes to stop and start. The way back copies again only the files that have changed, and compares all."}
	return s
}

func ifKnown[T ~int64 | ~float64](figure T, text func(T) string) string {
	if figure <= 0 {
		return "unknown"
	}
	return text(figure)
}

func forward(r runbook.Scheduled) blocks.Section {
	s, asked := stepsOf("Steps", r.Steps)
	if slices.ContainsFunc(r.Steps, func(step change.Step) bool { return len(step.Do) > 0 && !step.Optional }) {
		s.Paragraphs = []string{howToPaste(r)}
	}
	if len(asked) > 0 {
		s.Paragraphs = append(s.Paragraphs, "The inputs lack values that the commands need. Set "+asked.Meanings()+".")
	}
	return s
}

// howToPaste recommends scripts only where sapwood knows the platform, since --emit takes the name of its tool.
func howToPaste(r runbook.Scheduled) string {
	text := "Paste one step at a time."
	if tool := emit.ToolOf(r.Steps); tool != "" || r.Before.VM != nil && r.Before.Platform != stack.OtherPlatform {
		text = "The scripts of " + prose.Join(" ", "--emit", tool) + " check more, and can be run again. If you paste instead, take one step at a time."
	}
	switch {
	case !slices.ContainsFunc(r.Steps, func(step change.Step) bool { return step.Place() == fix.OnHost && !step.Optional }):
	case r.Before.OS.Family == stack.Windows:
		text += " On the host, use PowerShell as an administrator."
	default:
		text += " On the host, work as root."
	}
	return text + " A step's commands end by printing OK. If they do not, stop: mend the cause and go on from the command that failed, or take the way back."
}

const wayBackHeading = "The way back"

func wayBack(r runbook.Scheduled) blocks.Section {
	s, _ := stepsOf(wayBackHeading, r.WayBack)
	if down := slices.IndexFunc(r.Steps, func(step change.Step) bool { return step.Phase == change.Down }); down >= 0 {
		s.Paragraphs = []string{"Its scripts go on from wherever the change has stopped. By hand, skip what is stopped already or was never changed.",
			fmt.Sprintf("If step %d of the change was never begun, going back by hand takes no further outage. %s", down+1, shortWayBack(r.WayBack))}
	}
	if len(r.WayBack) == 0 {
		s.Paragraphs = []string{"No step needs undoing."}
	}
	forth, _ := emit.Instructions(r.Steps)
	for _, p := range s.Phases {
		for i, back := range p.Steps {
			same := slices.IndexFunc(forth, func(step emit.Instruction) bool { return reflect.DeepEqual(step.Brief, back.Brief) })
			if same >= 0 && len(back.Brief) > 0 {
				p.Steps[i].Say, p.Steps[i].Brief = fmt.Sprintf("%s (As step %d above.)", back.Say, same+1), nil
			}
		}
	}
	return s
}

// shortWayBack keeps the steps that start things, since they also end a cluster's maintenance and restore its replication.
func shortWayBack(steps []change.Step) string {
	numbers := func(phases ...change.Phase) string {
		var found []int
		for i, step := range steps {
			if slices.Contains(phases, step.Phase) {
				found = append(found, i+1)
			}
		}
		return prose.Plural(len(found), "step") + " " + prose.Ranges(found)
	}
	text := "Skip " + numbers(change.Ready, change.Stop, change.Down) + " below"
	if slices.ContainsFunc(steps, func(step change.Step) bool { return step.Phase == change.Start }) {
		text += ", and do " + numbers(change.Start) + " for all that you have stopped, paused or switched off"
	}
	return text + "."
}

var places = map[fix.Place]string{fix.OnHost: "Host", fix.OnWorkstation: "Workstation", fix.ByPerson: "By hand"}

var phaseHeadings = map[change.Phase]string{
	change.Confirm: "Beforehand, with no downtime", change.Online: "Beforehand, with no downtime", change.Ready: "Beforehand, with no downtime",
	change.Stop: "In the window", change.Down: "In the window", change.Start: "In the window", change.Afterwards: "Afterwards",
}

func stepsOf(heading string, steps []change.Step) (blocks.Section, emit.Inputs) {
	s := blocks.Section{Heading: heading}
	instructions, asked := emit.Instructions(steps)
	hasWindow := slices.ContainsFunc(steps, func(step change.Step) bool { return step.Phase == change.Down })
	for i, instruction := range instructions {
		title := ""
		if hasWindow {
			title = phaseHeadings[steps[i].Phase]
		}
		if i == 0 || s.Phases[len(s.Phases)-1].Heading != title {
			s.Phases = append(s.Phases, blocks.Phase{Heading: title})
		}
		last := &s.Phases[len(s.Phases)-1]
		last.Steps = append(last.Steps, blocks.Step{Number: i + 1, Where: places[instruction.Place], Key: instruction.Say, Instruction: instruction})
	}
	return s, asked
}
