package cli

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/recognise"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/limits"
	"sapwood/internal/load/bench"
	"sapwood/internal/load/results"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/runreport"
)

const readableRuns = `  - fio's output: normal, JSON, JSON+ or terse
  - iostat -x as text or JSON, sar -d, or AIX's iostat -D
  - HANA's HWCCT fstest output, or an HCMT archive
  - a result of sapwood bench (--format json) or sapwood watch`

// readRuns lists what can be read below the error of a text that cannot.
func readRuns(text []byte) (*results.File, error) {
	file, err := recognise.Runs(text)
	if err != nil && file == nil {
		return nil, fmt.Errorf("%w\nexplain reads:\n%s", err, readableRuns)
	}
	return file, err
}

// settingFlags say where a run was made.
type settingFlags struct{ host, mount, vm, disks, caching, stripe string }

func (f *settingFlags) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.host, "host", "", "it ran on the host recorded in `EVIDENCE`")
	flags.StringVar(&f.mount, "mount", "", "on that host's volume at `DIR`")
	flags.StringVar(&f.vm, "vm", "", "it ran on a VM of this `SIZE`, such as E8s_v3")
	flags.StringVar(&f.disks, "disks", "", "on disks: `SPEC` is 3xP40 or 1xUltra:1TiB:5000:200")
	flags.StringVar(&f.caching, "caching", "", "with cache `MODE` None, ReadOnly or ReadWrite")
	flags.StringVar(&f.stripe, "stripe", "", "striped in pieces of `SIZE`")
}

func (f *settingFlags) describes() bool { return cmp.Or(f.vm, f.disks, f.caching, f.stripe) != "" }

// explained reads and judges each input. A bad one is reported, and does not
// stop the others. Without flags, a result of bench or watch brings its own host.
func (a *session) explained(s site, flags settingFlags, arguments []string) ([]explain.Verdict, []runreport.InputError, error) {
	given, err := a.setting(s, flags)
	if err != nil {
		return nil, nil, err
	}
	var verdicts []explain.Verdict
	var problems []runreport.InputError
	fail := func(in input, err error) {
		a.complain(in.problem(err))
		message, _, _ := strings.Cut(err.Error(), "\n")
		problems = append(problems, runreport.InputError{Input: in.name, Message: message})
	}
	for in := range a.inputs(arguments) {
		var file *results.File
		if in.err == nil {
			file, in.err = readRuns(in.text)
		}
		// A damaged part of a file leaves the runs of its sound parts.
		if in.err != nil {
			fail(in, in.err)
		}
		if file == nil {
			continue
		}
		setting, unused, err := s.settingOf(file, given, flags)
		if err != nil {
			fail(in, err)
			continue
		}
		for i := range file.Runs {
			file.Runs[i].Input = in.name
		}
		judged := app.Explainer.All(file.Runs, setting)
		for i := range judged {
			judged[i].Unused = slices.Concat(unused, judged[i].Unused, flags.idleFlags(&judged[i].Run, setting))
		}
		bench.Conclude(judged)
		verdicts = append(verdicts, judged...)
	}
	return verdicts, problems, nil
}

func (a *session) setting(s site, flags settingFlags) (explain.Setting, error) {
	switch {
	case flags.describes() && (flags.host != "" || flags.mount != ""):
		return explain.Setting{}, misuse("give --host and --mount, or describe the volume with --vm, --disks, --caching and --stripe, but not both")
	case flags.describes():
		return flags.described(s)
	case flags.host == "":
		return explain.Setting{}, nil
	}
	in := a.read(flags.host)
	var host *stack.Host
	if in.err == nil {
		host, in.err = s.recordedHost(in.text)
	}
	if in.err != nil {
		return explain.Setting{}, fmt.Errorf("--host %w", in.problem(in.err))
	}
	model := limits.New(host, s.catalog)
	if flags.mount == "" {
		return explain.Setting{Model: model}, nil
	}
	return onMount(model, flags.mount)
}

func onMount(model *limits.Model, directory string) (explain.Setting, error) {
	directory = path.Clean(directory)
	// Every path lies under the root, a mistyped one too.
	if volume := model.Host.Covering(directory); volume != nil && (volume.Mount != "/" || directory == "/") {
		return explain.Setting{Model: model, Volume: volume}, nil
	}
	var mounts []string
	for _, volume := range model.Host.Volumes {
		mounts = append(mounts, volume.Mount)
	}
	return explain.Setting{}, fmt.Errorf("--mount: the host has no volume at %s, only at %s", directory, strings.Join(mounts, ", "))
}

func (f *settingFlags) described(s site) (explain.Setting, error) {
	description := explain.Description{Machine: f.vm, Disks: f.disks, Caching: f.caching}
	var err error
	if f.stripe != "" {
		if description.Stripe, err = units.ParseBytes(f.stripe); err != nil {
			return explain.Setting{}, misuse("--stripe: %w", err)
		}
		if description.Stripe < 4*units.KiB || description.Stripe > units.GiB {
			return explain.Setting{}, misuse("--stripe takes 4 KiB to 1 GiB, such as 64k, not %s", description.Stripe)
		}
	}
	setting, err := app.Explainer.Described(s.catalog, description)
	if err != nil {
		return setting, misuse("%w", err)
	}
	return setting, nil
}
