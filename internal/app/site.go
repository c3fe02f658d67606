package app

import (
	"errors"
	"runtime"

	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// Live probes this machine, and returns it with the recording of the probes.
// With a metadataURL, the service is asked on any machine.
func (l Loader) Live(metadataURL string, queryDatabases bool) (*stack.Host, *probe.Evidence, error) {
	if runtime.GOOS != "linux" && runtime.GOOS != "aix" {
		return nil, nil, errors.New(`only a Linux or AIX host can be probed: run "sapwood collect -o FILE" there, and name that file here`)
	}
	live := &probe.Live{Vendors: Collectors.Probes(), MetadataURL: metadataURL}
	defer live.Close()
	recorder, options := probe.NewRecorder(live, l.Now()), l.options()
	options.AskMetadata, options.QueryDatabases, options.SkipHistory = metadataURL != "", queryDatabases, l.SkipHistory
	facts := collect.Host(recorder, options)
	facts.Host.Collected = recorder.Evidence.Collected
	input.Describe(&facts, "live host")
	return l.hostOf(facts), recorder.Evidence, nil
}

// Recorded is the host that a stored result holds.
func (l Loader) Recorded(evidence *probe.Evidence) *stack.Host {
	return l.hostOf(input.Replay(evidence, l.options()))
}

func (l Loader) hostOf(facts collect.Facts) *stack.Host {
	host := l.joiner().Host(facts)
	l.configure(host)
	return host
}

func (l Loader) joiner() assemble.Vendors {
	joiner := Joiner
	joiner.Tags = l.Config.Tags
	if l.Size != "" {
		joiner.Size = stack.Given(stack.OriginConfigured, l.Size, "--vm")
	}
	return joiner
}

// SpelledSize is a machine's size as its platform spells it, or empty if none knows it.
func SpelledSize(name string) string {
	for _, platform := range Collectors.Platforms {
		if platform.Pasted.Sizes != nil && len(platform.Pasted.Sizes(name)) == 1 {
			return platform.Pasted.Sizes(name)[0]
		}
	}
	return ""
}

// options are those for reading a file.
func (l Loader) options() collect.Options {
	return collect.Options{Vendors: Collectors, AskMetadata: true, QueryDatabases: true, Roles: l.Config.Roles, DiskRoles: l.Config.DiskRoles}
}

func (l Loader) configure(hosts ...*stack.Host) {
	for _, host := range hosts {
		switch configured := l.Config.Production; {
		case !configured.Known:
		case !host.Production.Known:
			host.Production = configured
		case host.Production.Value != configured.Value:
			host.Production.Origin += ", which outranks " + configured.Origin
		}
		if host.Tuning != nil {
			host.Tuning.Shares = l.Config.Shares
		}
	}
}
