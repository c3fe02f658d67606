package cli

import (
	"io"

	"github.com/spf13/cobra"

	"sapwood/internal/check"
	"sapwood/internal/diff"
	"sapwood/internal/rules"
)

func (a *app) diffCommand() *cobra.Command {
	var flags siteFlags
	var out output
	failOn := choice{allowed: []string{string(rules.Fail), string(rules.Warn), string(rules.Unknown)}}
	command := &cobra.Command{
		Use:   "diff INPUT INPUT",
		Short: "Show what changed between two dates, or how two hosts differ",
		Long: `Compare findings, the machine, volumes, disks, databases and settings. An INPUT
is a file or folder that "sapwood check" reads. If each shows one host, the two
are compared whichever they are. Otherwise each machine is compared with itself.

Exit codes: 0 it ran; 1 --fail-on was met; 2 wrong usage or a bad input.`,
		Example: `  sapwood diff healthy.json sick.json
  sapwood diff evidence/november/ evidence/december/ --fail-on warn`,
		RunE: func(_ *cobra.Command, arguments []string) error {
			if len(arguments) != 2 {
				return misuse("diff takes two inputs; put several files of one side in a folder")
			}
			if arguments[0] == "-" && arguments[1] == "-" {
				return misuse("only one input can be standard input")
			}
			site, err := flags.load()
			if err != nil {
				return err
			}
			var sides [2]check.Result
			for i := range sides {
				hosts, problems, err := a.hosts(site, arguments[i:i+1])
				if err != nil {
					return err
				}
				sides[i] = check.Run(hosts, site.catalog, site.config.Waivers, a.now())
				sides[i].Errors = problems
			}
			result := diff.Results(sides[0], sides[1])
			if failOn.value != "" && result.Reaches(rules.Status(failOn.value)) {
				a.exit = max(a.exit, exitFailOn)
			}
			if out.format.value == "json" {
				return a.write(out, func(w io.Writer) error { return diff.JSON(w, result) })
			}
			return a.write(out, func(w io.Writer) error { return diff.Text(w, result) })
		},
	}
	out.addFlags(command, "text", "json")
	command.Flags().Var(&failOn, "fail-on", "exit 1 if a finding became this bad or worse")
	flags.addConfig(command)
	flags.addCatalog(command)
	return command
}
