package report

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/emit"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

// hostView builds each part when the template asks, so that a thousand hosts
// are never in memory as text.
type hostView struct {
	*member
	Anchor string
	// Open shows the host whole from the start.
	Open    bool
	columns []*rules.Rule
}

// whole is for the host's section.
func (h hostView) whole() hostView {
	h.member = &member{h.unfolded(), h.Label, h.Counts}
	return h
}

// PlatformTitle claims nothing of a host whose inputs do not show its platform.
func (h hostView) PlatformTitle() string {
	if h.ReportedPlatform() == stack.OtherPlatform || h.ReportedPlatform() == "" {
		return "other or unknown"
	}
	return h.sections.Title()
}

// Size is the VM's size, or else the platform.
func (h hostView) Size() string {
	if h.VM != nil && h.VM.Size.Known {
		return h.VM.Size.Value
	}
	if h.ReportedPlatform() == stack.OtherPlatform {
		return ""
	}
	return h.sections.Title()
}

func (h hostView) Facts() []Field {
	facts := []Field{{"Platform", h.PlatformTitle()}}
	if vm := h.VM; vm != nil {
		group, account := h.sections.Owner(h.Host.Host)
		facts = append(facts, Field{"Region", vm.Location}, group, account)
	}
	facts = append(facts, Field{"System", strings.TrimSpace(h.OS.ID + " " + h.OS.Version)}, Field{"Kernel", h.OS.Kernel})
	facts = append(facts, Field{"Database", h.Product()}, Field{"SID", h.SID()}, Field{"Environment", h.Environment() + " (" + h.EnvironmentFrom() + ")"})
	if h.VM != nil && h.VM.Deallocated {
		facts = append(facts, Field{"State", "deallocated"})
	}
	return slices.DeleteFunc(facts, func(fact Field) bool { return fact.Value == "" })
}

// System is the host's database, SID and environment in a few words.
func (h hostView) System() string {
	return prose.Join(", ", prose.Join(" ", productText(h.Host), h.SID()), h.Environment())
}

// SavingViews are the host's savings in words.
func (h hostView) SavingViews() []savingView { return savingViews(h.Savings) }

// Saving is their sum, or empty.
func (h hostView) Saving() string {
	if saved, _ := h.Saved(); saved.Amount > 0 {
		return saved.String()
	}
	return ""
}

// Tally leaves out the statuses that call for nothing.
func (h hostView) Tally() []tileView {
	var tally []tileView
	for _, status := range []rules.Status{rules.Fail, rules.Warn, rules.Unknown} {
		if h.Counts[status] > 0 {
			tally = append(tally, tileView{Status: status, Count: h.Counts[status]})
		}
	}
	return tally
}

// Words is what a search finds the host by.
func (h hostView) Words() string {
	words := []string{h.Label, h.Size()}
	for _, fact := range h.Facts() {
		words = append(words, fact.Value)
	}
	for _, volume := range shownVolumes(h.Host) {
		words = append(words, volume.Mount, string(volume.Role()))
	}
	for _, instance := range h.Instances {
		words = append(words, string(instance.Kind), instance.Name)
	}
	for _, finding := range h.Findings {
		if finding.Status != rules.Pass {
			words = append(words, finding.Rule.ID, finding.Where, finding.Got)
		}
	}
	return distinctWords(words)
}

// Verdicts lists "rule:status" for the filters.
func (h hostView) Verdicts() string {
	return distinctWords(view.Each(h.Findings, func(finding rules.Finding) string { return finding.Rule.ID + ":" + string(finding.Status) }))
}

func distinctWords(texts []string) string {
	words := strings.Fields(strings.ToLower(strings.Join(texts, " ")))
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

type cellView struct {
	// Status is empty where the rule does not apply.
	Status rules.Status
	Anchor string
}

// Cells gives each rule's worst status.
func (h hostView) Cells() []cellView {
	worst := map[string]rules.Status{}
	for _, rule := range h.FoldedPasses {
		worst[rule.ID] = rules.Pass
	}
	for _, finding := range slices.Backward(h.Findings) {
		worst[finding.Rule.ID] = finding.Status
	}
	return view.Each(h.columns, func(rule *rules.Rule) cellView { return cellView{worst[rule.ID], h.Anchor + "-" + rule.ID} })
}

// Databases is what the terminal says of them.
func (h hostView) Databases() (string, error) {
	var text strings.Builder
	page := term.NewPage(&text)
	writeDatabases(page, h.Host)
	err := page.Flush()
	return strings.Trim(text.String(), "\n"), err
}

type findingView struct {
	rules.Finding
	Downtime       string
	Anchor, Places string
	// First is true for a rule's first finding on the host, which gives the reason.
	First bool
	// SameFixAs is an earlier finding with the same fix.
	SameFixAs     *findingView
	Notes         []string
	Steps, Asides []stepView
}

type stepView struct{ Say, Tool, Shell, Windows, CLI, PowerShell string }

// Concerns are the findings that are no pass.
func (h hostView) Concerns() []*findingView {
	var views []*findingView
	explained, shownFor := map[string]bool{}, map[string]*findingView{}
	concerns := slices.DeleteFunc(slices.Clone(h.Findings), func(finding rules.Finding) bool { return finding.Status == rules.Pass })
	for i, g := range groupFindings(concerns) {
		shown := &findingView{Finding: g.Finding, Anchor: h.Anchor + "-" + g.Rule.ID, Places: strings.Join(g.places, ", "), First: !explained[g.Rule.ID]}
		if explained[g.Rule.ID] = true; !shown.First {
			shown.Anchor += fmt.Sprint("-", i)
		}
		if g.Fix != nil && g.Status != rules.Waived {
			if shown.SameFixAs = shownFor[g.script]; shown.SameFixAs == nil {
				shownFor[g.script] = shown
				runbook := emit.Of(g.Fix)
				shown.Downtime = g.Fix.Downtime
				shown.Notes, shown.Steps, shown.Asides = runbook.Notes, view.Each(runbook.Steps, stepToView), view.Each(runbook.Asides, stepToView)
			}
		}
		views = append(views, shown)
	}
	return views
}

func stepToView(step emit.Step) stepView {
	lines := func(commands []emit.Command) string {
		return strings.Join(view.Each(commands, emit.Command.String), "\n")
	}
	return stepView{step.Say, step.Tool, lines(step.Shell), lines(step.Windows), lines(step.CLI), lines(step.PowerShell)}
}

// Passes names each rule that passed, with the number of its subjects.
func (h hostView) Passes() string {
	counts := map[string]int{}
	for _, finding := range h.Findings {
		if finding.Status == rules.Pass {
			counts[finding.Rule.ID]++
		}
	}
	var passes []string
	for _, rule := range h.columns {
		if count := counts[rule.ID]; count == 1 {
			passes = append(passes, rule.ID)
		} else if count > 1 {
			passes = append(passes, fmt.Sprintf("%s (%d)", rule.ID, count))
		}
	}
	return strings.Join(passes, ", ")
}
