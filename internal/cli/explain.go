package cli

import (
	"io"

	"github.com/spf13/cobra"

	"sapwood/internal/report/historyreport"
	"sapwood/internal/report/runreport"
)

func (a *session) explainCommand() *cobra.Command {
	var flags siteFlags
	var where settingFlags
	var figures figureFlags
	var out output
	command := &cobra.Command{
		Use:   "explain RUN...",
		Short: "Say which limit bound a measured run, and what would lift it",
		Long: `Hold a measurement against the limits of the disks and the VM that it was made
on. Where the evidence fits two causes, both are named, with the test that
tells them apart. Of a history, say since when and at which hours a limit was
reached, who put the load there, who paid, and what changed.

A RUN is a file, a folder of files, or - for standard input. It holds:
` + readableRuns + `
Without a RUN, give the figures as flags.

Say where it ran with --host, or with --vm and --disks. What you leave out
counts as unknown.

Exit codes: 0 it ran; 2 wrong usage or a bad input.`,
		Example: `  sapwood explain fio.txt --disks 3xP40 --caching ReadOnly
  sapwood explain fio.json --host dbhost.json --mount /sybase/AS1/sapdata_1
  sapwood explain /var/log/sa --host dbhost.json
  iostat -x -t 1 60 | sapwood explain - --host dbhost.json
  sapwood explain --iops 5100 --bs 4k --depth 64 --rw randread --disks 1xP30`,
		RunE: func(command *cobra.Command, arguments []string) error {
			site, err := flags.load()
			if err != nil {
				return err
			}
			var page runreport.Page
			switch given := figures.given(command); {
			case given != "" && len(arguments) > 0:
				return misuse("--%s is for figures without a file: give one or the other", given)
			case given != "":
				page.Verdicts, err = a.explainedFigures(site, where, figures, command.Flags().Changed("rwmixread"))
			case len(arguments) == 0:
				return misuse("name a file to explain, or give figures with --iops or --mibps")
			default:
				page, err = a.explained(site, where, arguments, out.format.Value == "json")
			}
			if err != nil || len(page.Verdicts)+len(page.Histories) == 0 && out.format.Value != "json" {
				return err
			}
			page.Command, page.Notes = "explain", a.inputNotes(site, where, arguments, flags.config)
			return a.write(out, func(w io.Writer) error { return renderRuns(w, out.format.Value, page) })
		},
	}
	command.Flags().SortFlags = false
	where.addFlags(command)
	figures.addFlags(command)
	out.addFlags(command, "text", "json", "html")
	flags.addCatalog(command)
	flags.addZone(command)
	flags.addConfig(command)
	return command
}

func renderRuns(w io.Writer, format string, page runreport.Page) error {
	switch format {
	case "json":
		document := runreport.NewDocument(page.Verdicts)
		document.Errors, document.Notes, document.Histories = page.Errors, page.Notes, historyreport.JSON(page.Histories)
		return runreport.WriteJSON(w, document)
	case "html":
		return runreport.HTML(w, page)
	}
	return runreport.ExplainText(w, page)
}
