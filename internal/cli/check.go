package cli

import (
	"io"

	"github.com/spf13/cobra"

	"sapwood/internal/check"
	"sapwood/internal/collect"
	"sapwood/internal/recognise"
	"sapwood/internal/report"
	"sapwood/internal/rules"
	"sapwood/internal/stack"
)

func (a *app) checkCommand() *cobra.Command {
	var flags siteFlags
	var out output
	failOn := choice{allowed: []string{string(rules.Fail), string(rules.Warn), string(rules.Unknown)}}
	command := &cobra.Command{
		Use:   "check [INPUT...]",
		Short: "Judge this host or recorded ones, and show each volume's ceiling",
		Long: `Follow each database directory down to its disks and VM, show the most that it
can deliver, and print what is wrong with the commands that fix it. Nothing is
changed.

With no INPUT it checks this host; run it as root to see everything. An INPUT
is a file made by "sapwood collect", a folder of them, or - for standard input.

Exit codes: 0 it ran; 1 --fail-on was met; 2 wrong usage or a bad input.`,
		Example: `  sudo sapwood check
  sapwood check dbhost.json
  sapwood check evidence/ --format json --fail-on warn -o findings.json`,
		RunE: func(_ *cobra.Command, arguments []string) error {
			site, err := flags.load()
			if err != nil {
				return err
			}
			hosts, problems, err := a.hosts(site, arguments)
			if err != nil {
				return err
			}
			result := check.Run(hosts, site.catalog, site.config.Waivers, a.now())
			result.Errors = problems
			if failOn.value != "" && result.Reaches(rules.Status(failOn.value)) {
				a.exit = max(a.exit, exitFailOn)
			}
			if len(hosts) == 0 && out.format.value == "text" {
				return nil
			}
			return a.write(out, func(w io.Writer) error { return report.Write(w, out.format.value, result) })
		},
	}
	out.addFlags(command, report.Formats...)
	command.Flags().Var(&failOn, "fail-on", "exit 1 on a finding this bad or worse")
	flags.addConfig(command)
	flags.addCatalog(command)
	flags.addMetadataURL(command)
	return command
}

// hosts loads each input, or this machine if there is none. A bad input is
// reported, and does not stop the others.
func (a *app) hosts(s site, arguments []string) ([]*stack.Host, []check.InputError, error) {
	if len(arguments) == 0 {
		host, _, err := a.liveHost(s)
		return []*stack.Host{host}, nil, err
	}
	var all []collect.Facts
	var problems []check.InputError
	for in := range a.inputs(arguments) {
		var facts []collect.Facts
		if in.err == nil {
			facts, in.err = recognise.Read(in.text, s.options())
		}
		if in.err != nil {
			a.complain(in.problem(in.err))
			problems = append(problems, check.InputError{Input: in.name, Message: in.err.Error()})
			continue
		}
		for i := range facts {
			facts[i].Source.Input = in.name
		}
		all = append(all, facts...)
	}
	return s.join(all), problems, nil
}
