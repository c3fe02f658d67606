package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"sapwood/internal/judge/compare"
	"sapwood/internal/report/runreport"
)

func (a *session) compareCommand() *cobra.Command {
	var flags siteFlags
	var where settingFlags
	var out output
	var baseline string
	command := &cobra.Command{
		Use:   "compare RUN RUN...",
		Short: "Set runs beside the first, and tell a change from noise",
		Long: `Compare each RUN with the first, workload by workload. A difference within the
noise is no change. Hosts that ran HANA's tests at the same time also get one
verdict on SAP's KPIs for all of them. Days of a history are compared hour by
hour and volume by volume.

A RUN is anything that explain reads. A folder holds the repeats of one setup,
whose spread then gives the noise; a folder alone stands for its files.

Exit codes: 0 it ran; 2 wrong usage or a bad input.`,
		Example: `  sapwood compare stripe-64k.json stripe-256k.json
  sapwood compare raid1/ raid5/ --format html -o policies.html
  sapwood compare runs/* --baseline thin`,
		RunE: func(_ *cobra.Command, arguments []string) error {
			given := arguments
			if len(arguments) == 1 {
				files, err := a.files().Measurements(arguments[0])
				if err != nil {
					return fmt.Errorf("%s: %w", arguments[0], err)
				}
				arguments = files
			}
			if len(arguments) < 2 {
				return misuse("name at least two runs, the baseline first")
			}
			if baseline != "" {
				i := slices.IndexFunc(arguments, func(name string) bool {
					return filepath.Clean(name) == filepath.Clean(baseline) || compare.ShortName(name) == baseline
				})
				if i < 0 {
					return misuse("--baseline: %q is none of the runs", baseline)
				}
				arguments = slices.Concat(arguments[i:i+1], arguments[:i], arguments[i+1:])
			}
			site, err := flags.load()
			if err != nil {
				return err
			}
			return a.compare(site, where, out, arguments, func() []string { return a.inputNotes(site, where, given, flags.config) })
		},
	}
	command.Flags().SortFlags = false
	command.Flags().StringVar(&baseline, "baseline", "", "the run `NAME` is 100%, and not the first")
	out.addFlags(command, "text", "json", "html")
	where.addFlags(command)
	flags.addCatalog(command)
	flags.addZone(command)
	flags.addConfig(command)
	return command
}

func (a *session) compare(s site, where settingFlags, out output, arguments []string, notes func() []string) error {
	page := runreport.Page{Command: "compare"}
	explained := make([]runreport.Page, len(arguments))
	for i := range arguments {
		side, err := a.explained(s, where, arguments[i:i+1], true)
		if err != nil {
			return err
		}
		explained[i], page.Errors = side, append(page.Errors, side.Errors...)
		page.Verdicts, page.Histories = append(page.Verdicts, side.Verdicts...), append(page.Histories, side.Histories...)
	}
	page.Notes = notes()
	var sides []compare.Side
	next := 0
	for i, own := range explained {
		side, verdicts := compare.Side{Name: arguments[i]}, own.Verdicts
		if len(own.Histories) == 1 {
			side.History = own.Histories[0]
		}
		for range verdicts {
			side.Runs, next = append(side.Runs, &page.Verdicts[next].Run), next+1
		}
		// An unreadable baseline keeps its place, or another run would pass for it.
		if i == 0 || len(verdicts) > 0 {
			sides = append(sides, side)
		}
	}
	if page.Comparisons = compare.Sides(sides); len(page.Verdicts) == 0 && out.format.Value != "json" {
		return errors.New("nothing is left to compare")
	}
	return a.write(out, func(w io.Writer) error {
		switch out.format.Value {
		case "json":
			document := runreport.NewCompareDocument(page.Verdicts, page.Comparisons)
			document.Errors, document.Notes, document.Histories = page.Errors, page.Notes, runreport.ComparedHistories(page)
			return runreport.WriteJSON(w, document)
		case "html":
			return runreport.HTML(w, page)
		}
		return runreport.CompareText(w, page)
	})
}
