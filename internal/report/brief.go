package report

import (
	"io"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

// Screen is the most lines that the default report gives to a host, or to a landscape.
const Screen = 60

// brief writes the default report. What finds no room is counted, and --format full has it.
type brief struct {
	*term.Page
	room
}

// room says how many of each kind of thing a brief shows.
type room struct {
	// lines is the length of any one paragraph.
	lines int
	// faults are listed, explained of them in more than a line, and tasks of those with what to do.
	faults, explained, tasks                                                    int
	unknowns, volumes, remarks, history, savings, sources, gaps, notes, request int
	// hosts are ranked, and those of a task are named in so many lines.
	hosts, named int
	// extras, reasons and cases are 0 or 1: what only a short report has room for, what each request settles, and a rule's cases apart.
	extras, reasons, cases int
}

// fit writes with less and less room until the text is no longer than a Screen.
func fit(page *term.Page, write func(brief)) error {
	const many = 20
	r := room{
		lines: 8, faults: Screen, explained: many, tasks: many, unknowns: 4, volumes: 12, remarks: 5, history: 6, savings: 4,
		sources: 3, gaps: many, notes: many, request: many, hosts: 10, named: 4, extras: 1, reasons: 1, cases: 1,
	}
	fits := func() bool {
		page.Discard()
		write(brief{page, r})
		return page.Height() <= Screen
	}
	// The least important gives way first.
	for _, cut := range []struct {
		of *int
		to int
	}{
		{&r.extras, 0}, {&r.reasons, 0}, {&r.unknowns, 0}, {&r.savings, 0}, {&r.hosts, 5}, {&r.named, 1}, {&r.history, 2}, {&r.remarks, 2}, {&r.volumes, 6},
		{&r.gaps, 4}, {&r.notes, 4}, {&r.tasks, 2}, {&r.sources, 1}, {&r.tasks, 0}, {&r.cases, 0}, {&r.lines, 3}, {&r.history, 1}, {&r.volumes, 3}, {&r.gaps, 2}, {&r.notes, 2},
		{&r.explained, 3}, {&r.remarks, 0}, {&r.hosts, 0}, {&r.lines, 2}, {&r.faults, 10}, {&r.request, 0}, {&r.gaps, 1}, {&r.notes, 1}, {&r.volumes, 2},
		{&r.explained, 0}, {&r.faults, 1}, {&r.lines, 1},
	} {
		for ; *cut.of > cut.to; *cut.of = max(cut.to, *cut.of-1-*cut.of/6) {
			if fits() {
				return page.Flush()
			}
		}
	}
	fits()
	return page.Flush()
}

// say adds a paragraph, cut to its room.
func (b brief) say(label, text term.Span) { b.within(b.lines, label, text) }

func (b brief) within(lines int, label, text term.Span) {
	if text.Text != "" {
		b.Text(label, text.Tone.Of(term.Clip(text.Text, term.Width-term.Columns(label.Text), lines)))
	}
}

// list says so many texts, and counts the others.
func (b brief) list(label term.Span, most int, texts []string, noun string) {
	for _, text := range texts[:min(most, len(texts))] {
		b.say(label, plain(text))
	}
	if more := len(texts) - most; more > 0 {
		b.Line(label, plain(prose.Count(more, prose.If(most > 0, "more ")+noun)+", which --format full has"))
	}
}

// naming lists as many names after a text as fit into some lines.
func naming(text string, names []string, width, lines int) string {
	shown := min(len(names), width*lines/3)
	for shown > 1 && len(term.Wrap(text+prose.AtMost(shown, names), width)) > lines {
		shown--
	}
	return text + prose.AtMost(shown, names)
}

func (b brief) names(label term.Span, text string, names []string, lines int) {
	if len(names) > 0 {
		b.Text(label, plain(naming(text, names, term.Width-term.Columns(label.Text), lines)))
	}
}

// writeBriefs gives each of a few hosts a screen. The last also has what concerns the run.
func writeBriefs(w io.Writer, result shownResult, hosts []Host) error {
	page := term.NewPage(w)
	for i, host := range hosts {
		host = host.judged()
		volumes, run := volumeFactsOf(host), runOf(result)
		if err := fit(page, func(b brief) {
			if i > 0 {
				b.Line()
				b.Line(faint(strings.Repeat("=", term.Width)))
			}
			b.host(host, volumes)
			if i == len(hosts)-1 {
				b.run(run)
				b.next(result.Again, hosts)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

func (b brief) host(host Host, volumes volumeFacts) {
	b.within(3, plain(""), strong(host.Title()+": "+verdictOf(host)))
	b.Line(plain(tally(host.Findings)))
	b.say(plain(""), plain(prose.Capital(machineText(host))))
	b.say(plain(""), plain(systemText(host)))
	sources := lists.Filter(host.Sources, func(source stack.Source) bool { return source.Input != "" })
	for _, source := range sources[:min(b.sources, len(sources))] {
		b.say(faint("From "), faint(sourceText(source, host.Checked)))
	}
	if rest := sources[min(b.sources, len(sources)):]; len(rest) > 0 {
		b.names(faint("From "), "also ", view.Each(rest, func(source stack.Source) string { return source.Input }), 1)
	}
	b.findings(host)
	if host.Trend != nil {
		b.Line()
		b.say(plain(""), strong(host.Trend.Title()+", "+host.Trend.Extent()))
		told := slices.Concat(host.Trend.Brief(), host.Trend.Notes)
		b.list(plain("  "), b.history, told, "remark")
	}
	b.volumeTable(host, volumes)
	if b.extras > 0 && len(host.Volumes) == 0 {
		writeDatabases(b.Page, host)
	}
	b.hostSavings(host)
	gaps := slices.Clone(host.Gaps)
	for _, instance := range host.Instances {
		for _, gap := range instance.Gaps {
			if b.extras == 0 || len(host.Volumes) > 0 {
				gaps = append(gaps, prose.Join(" ", instance.Kind.Title(), instance.Name)+": "+gap)
			}
		}
	}
	if len(gaps) > 0 {
		b.Line()
		b.list(term.Caution.Of("Not seen  "), b.gaps, gaps, "gap")
	}
	b.requests(host)
}

// verdictOf is the answer in a sentence or two.
func verdictOf(host Host) string {
	counts, outages, places := map[rules.Status]int{}, 0, 0
	for _, finding := range host.Findings {
		if !finding.Status.IsFault() {
			counts[finding.Status]++
		}
	}
	problems := problemsOf(host.Findings)
	for _, g := range problems {
		counts[g[0].Status]++
		if places += len(g); slices.ContainsFunc(g, rules.Finding.NeedsDowntime) {
			outages++
		}
	}
	count := func(status rules.Status, noun string) string {
		return prose.If(counts[status] > 0, prose.Count(counts[status], noun))
	}
	faults := prose.Join(" and ", count(rules.Fail, "failure"), count(rules.Warn, "warning")) + prose.If(places > len(problems), ", in "+grouped(places)+" places")
	switch {
	case outages > 0 && outages < len(problems):
		return faults + ". Fixing " + grouped(outages) + " of the " + grouped(len(problems)) + " needs downtime."
	case outages > 0:
		return faults + ". The fix needs downtime."
	case faults != "":
		return faults + "."
	case counts[rules.Pass]+counts[rules.Info]+counts[rules.Waived] == 0:
		return "the inputs show too little to judge."
	case counts[rules.Unknown] > 0:
		return "nothing wrong was found, but " + count(rules.Unknown, "check") + " could not be made."
	case len(host.OutOfSight)+len(host.Gaps) > 0:
		return "nothing wrong was found in what could be seen."
	default:
		return "nothing wrong was found."
	}
}

func (b brief) hostSavings(host Host) {
	if len(host.Savings) == 0 {
		return
	}
	var sums savingSums
	sums.add(host.Savings)
	b.Line()
	b.say(strong("Savings  "), plain("At list prices, "+sums.Sentence()))
	if len(host.Savings) > b.savings {
		return
	}
	for _, saving := range host.Savings {
		b.Field(plain("  "+saving.PerMonth.String()), 13, plain(prose.Join(" ", saving.Text, catchOf(saving))))
	}
}

// requests is writeRequests, with less said as the room shrinks.
func (b brief) requests(host Host) {
	if len(host.Requests) == 0 {
		return
	}
	b.Line()
	b.within(2, plain(""), strong(requestHeading(host)))
	asked := host.Requests[:min(b.request, len(host.Requests))]
	for _, line := range requestLines(asked, b.reasons > 0) {
		b.Line(plain("  " + line))
	}
	if more := len(host.Requests) - len(asked); more > 0 {
		b.Line(plain("  # " + prose.Count(more, prose.If(len(asked) > 0, "more ")+"command") + ", which --format full has"))
	}
}

// runFacts concern no one host.
type runFacts struct {
	errors, notes, hostless, unattached, aside, uncounted []string
	unattachedPrice, outOfSight                           string
}

func runOf(result shownResult) runFacts {
	facts := runFacts{
		errors:          view.Each(result.Errors, func(problem check.InputError) string { return problem.Input + ": " + problem.Message }),
		notes:           result.Notes,
		unattached:      view.Each(result.Unattached, func(disk check.UnattachedDisk) string { return disk.Name }),
		unattachedPrice: sumSavings(result.Result).Unattached.String(),
		outOfSight:      outOfSightWithin(result.Hosts, 3),
	}
	if facts.unattachedPrice != "" && slices.ContainsFunc(result.Unattached, func(disk check.UnattachedDisk) bool { return !disk.Price.Known }) {
		facts.unattachedPrice = "over " + facts.unattachedPrice
	}
	for _, history := range result.Hostless {
		facts.hostless = append(facts.hostless, history.Title()+": "+strings.Join(append([]string{history.Verdict()}, history.Notes...), " "))
	}
	_, aside := partMembers(result)
	for _, host := range aside {
		facts.aside, facts.uncounted = append(facts.aside, host.Label), lists.AppendNew(facts.uncounted, uncounted(host.Host)...)
	}
	return facts
}

func (b brief) run(f runFacts) {
	if len(f.errors)+len(f.notes)+len(f.hostless)+len(f.unattached)+len(f.aside)+len(f.outOfSight) == 0 {
		return
	}
	lines := min(b.lines, 2)
	b.Line()
	b.list(term.Bad.Of("Left out  "), b.notes, f.errors, "input")
	b.list(term.Caution.Of("Note  "), b.notes, f.notes, "note")
	b.list(term.Caution.Of("No host  "), b.notes, f.hostless, "load record")
	b.names(term.Note.Of("Unattached  "), prose.Count(len(f.unattached), "disk")+prose.If(f.unattachedPrice != "", ", "+f.unattachedPrice+" a month")+": ", f.unattached, lines)
	b.names(term.Note.Of("Set aside  "), prose.Count(len(f.aside), "VM")+" with no sign of a database: ", f.aside, lines)
	b.names(plain("           "), "Found there, but not counted: ", f.uncounted, lines)
	b.say(term.Note.Of("Out of sight  "), plain(f.outOfSight))
}
