package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/historyreport"
	"sapwood/internal/report/view/term"
)

func plain(text string) term.Span  { return term.Span{Text: text} }
func strong(text string) term.Span { return term.Span{Tone: term.Strong, Text: text} }
func faint(text string) term.Span  { return term.Span{Tone: term.Faint, Text: text} }

// writeText writes a result for a person: short, or with full all of it.
func writeText(w io.Writer, result shownResult, full bool) error {
	// A VM that is set aside is shown if something fails or warns on it, and there is room.
	asideToo := full || len(result.Hosts) <= fewHosts
	whole := slices.DeleteFunc(slices.Clone(result.Hosts), func(host Host) bool { return host.SetAside.Known && (!asideToo || len(uncounted(host)) == 0) })
	switch many := scopeToJSON(result.Hosts).Judged > fewHosts; {
	case full || len(whole) == 0:
		return writeFull(w, result, whole, many)
	case many:
		return writeLandscapeBrief(w, result)
	default:
		return writeBriefs(w, result, whole)
	}
}

// writeFull writes each host whole, after an overview if there are many.
func writeFull(w io.Writer, result shownResult, whole []Host, many bool) error {
	page := term.NewPage(w)
	if many {
		page.Text(plain(""), strong(arrange(result).verdict()))
		page.Line()
		writeLandscape(page, result)
	}
	if err := page.Flush(); err != nil {
		return err
	}
	// The end is made first, so that no summary stays in memory while the hosts are written.
	if !many {
		writeRun(page, result, len(whole) > 0)
	}
	if slices.ContainsFunc(whole, hasFixes) {
		page.Line()
		writeRunbookCommand(page, result.Again, whole)
	}
	writeRequests(page, whole)
	for i := range whole {
		whole[i].Host = whole[i].Unsummarized()
	}
	clear(result.Hosts)
	clear(result.Result.Hosts) // both lists are Write's own copies
	err := writeEach(w, len(whole), func(part *bytes.Buffer, i int) error {
		own := page.Part(part)
		if i > 0 || many {
			own.Line()
			own.Line(faint(strings.Repeat("=", term.Width)))
		}
		writeWholeHost(own, whole[i].judged())
		whole[i].Release()
		return nil
	})
	if err != nil {
		return err
	}
	return page.Flush()
}

func writeWholeHost(page *term.Page, host Host) {
	writeHeading(page, host)
	historyreport.WriteBrief(page, host.Trend)
	WriteVolumes(page, host)
	if remark := host.sections.Remark(host.Host); remark != "" {
		page.Line()
		page.Text(plain(""), faint(remark))
	}
	writeDatabases(page, host)
	if len(host.Gaps) > 0 {
		page.Line()
	}
	for _, gap := range host.Gaps {
		page.Text(term.Span{Tone: term.Caution, Text: "Not seen  "}, plain(gap))
	}
	writeFindings(page, host.Findings)
	writeSavings(page, host)
}

// writeRun follows a few hosts with what concerns them all.
func writeRun(page *term.Page, result shownResult, afterHosts bool) {
	writeBills(page, result)
	for _, history := range result.Hostless {
		historyreport.WriteBrief(page, history)
	}
	writeOutOfSight(page, result.Hosts)
	if _, aside := partMembers(result); len(aside) > 0 {
		if afterHosts {
			page.Line()
		}
		writeSetAside(page, aside)
	}
	if len(result.Hosts) > 0 && len(result.Errors)+len(result.Notes) > 0 {
		page.Line()
	}
	WriteLeftOut(page, result.Errors, result.Notes)
}

// WriteLeftOut tells what concerns no one host.
func WriteLeftOut(page *term.Page, problems []check.InputError, notes []string) {
	for _, problem := range problems {
		page.Text(term.Span{Tone: term.Bad, Text: "Left out  "}, plain(problem.Input+": "+problem.Message))
	}
	for _, note := range notes {
		page.Text(term.Span{Tone: term.Caution, Text: "Note  "}, plain(note))
	}
}

// WriteVolumes draws each database volume's tree with its ceilings.
func WriteVolumes(page *term.Page, host Host) {
	for _, volume := range shownVolumes(host) {
		page.Line()
		writeVolume(page, host, volume)
	}
	for i, shared := range host.SharedLimits() {
		if i == 0 {
			page.Line()
		}
		page.Text(plain(""), plain(shared))
	}
	if loose := host.sections.Loose(host.Host); len(loose.Children) > 0 {
		page.Line()
		page.Text(strong(loose.Name+"  "), plain(loose.About))
		writeNodes(page, "", loose.Children)
	}
}

// machineText is the platform, the size and the owner.
func machineText(host Host) string {
	about := host.sections.Title()
	if host.VM != nil {
		about += " " + cmp.Or(host.VM.Size.Value, "VM of unknown size")
		if host.VM.Size.OriginKind() == stack.OriginInferred {
			about += " (inferred)"
		}
	}
	if group, _ := host.sections.Owner(host.Host); group.Value != "" {
		about += " in " + group.Value
	}
	if host.VM != nil && host.VM.Deallocated {
		about += ", deallocated"
	}
	if host.SetAside.Known {
		about += ", set aside"
	}
	return about
}

func writeHeading(page *term.Page, host Host) {
	page.Text(plain(""), strong(host.Title()+": "+verdictOf(host)))
	page.Line()
	page.Text(plain(""), plain(host.Title()+": "+machineText(host)))
	page.Text(plain(""), plain(systemText(host)))
	for _, source := range host.Sources {
		if source.Input != "" {
			page.Text(faint("From "), faint(sourceText(source, host.Checked)))
		}
	}
	page.Line(plain(tally(host.Findings)))
}

func sourceText(source stack.Source, now time.Time) string {
	text := source.Input + ": " + source.Kind + ", " + source.Age(now)
	if source.FileTime {
		text += " by the file's time"
	}
	if source.Lacks != "" {
		text += "; it cannot show " + source.Lacks
	}
	return text
}

func tally(findings []rules.Finding) string {
	counts := map[rules.Status]int{}
	for _, finding := range findings {
		counts[finding.Status]++
	}
	var parts []string
	for _, status := range rules.Statuses {
		if counts[status] > 0 || status == rules.Fail || status == rules.Warn {
			parts = append(parts, fmt.Sprint(counts[status], " ", status))
		}
	}
	return strings.Join(parts, ", ")
}

// shownVolumes puts data and log first. A host without a database shows all its volumes.
func shownVolumes(host Host) []*stack.Volume {
	var volumes []*stack.Volume
	seen := map[*stack.Volume]bool{}
	for _, role := range stack.DatabaseRolesOn(host.DatabaseVolumes()...) {
		for _, volume := range host.DatabaseVolumes() {
			if volume.HasRole(role) && !seen[volume] {
				seen[volume], volumes = true, append(volumes, volume)
			}
		}
	}
	if len(volumes) == 0 {
		for i := range host.Volumes {
			volumes = append(volumes, &host.Volumes[i])
		}
	}
	return volumes
}
