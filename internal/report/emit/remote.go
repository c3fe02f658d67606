package emit

import (
	"io"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/fix"
	"sapwood/internal/report/view/term"
)

// WriteRemote writes a script of a platform's steps alone, for its module or else its tool. It needs no journal: it asks what is done.
func WriteRemote(w io.Writer, title, preface string, steps []fix.Step, module bool) error {
	s, head, strict := &script{shell: bash}, []string{"#!/bin/bash"}, []string{"set -eu", `stop() { printf 'Stopped: %s\n' "$*" >&2; exit 1; }`}
	if module {
		s.shell = powerShell
	}
	for _, step := range steps {
		s.add("", "# "+term.Clean(step.Say))
		s.add(s.remote(apiOf(step), step.Do)...)
	}
	checks := s.Inputs.shellCheck()
	if module {
		head, strict, checks = nil, []string{"$ErrorActionPreference = 'Stop'"}, s.Inputs.powerShellChecks()
	}
	head = append(head, "# "+term.Clean(title), "# "+preface, "# The script stops at the first error, deletes no disk, and can be run again.")
	for _, input := range s.Inputs {
		head = append(head, "# Set "+input.Name+" first: "+term.Clean(input.Means)+".")
	}
	lines := slices.Concat(head, strict, lists.Map(checks, Command.String), s.Body, []string{"", s.shell.command(s.shell.say, "All steps are done."), ""})
	_, err := io.WriteString(w, s.shell.encode(strings.Join(lines, "\n")))
	return err
}
