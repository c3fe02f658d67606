package cli

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sapwood/internal/app"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/catalog"
)

// TestContract pins the words that scripts rely on. -update adds lines to the
// file and removes none. docs/schemas pins the JSON, and the scripts the use of
// each exit code.
func TestContract(t *testing.T) {
	const file = "testdata/contract.txt"
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	pinned, current := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), contract()
	for _, line := range pinned {
		if !slices.Contains(current, line) {
			t.Errorf("scripts rely on %q, and it is gone", line)
		}
	}
	added := slices.DeleteFunc(current, func(line string) bool { return slices.Contains(pinned, line) })
	if flag.Lookup("update").Value.String() == "true" {
		if err := os.WriteFile(file, []byte(strings.Join(slices.Sorted(slices.Values(append(pinned, added...))), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(added) > 0 {
		t.Errorf("run this test with -update to promise %q", added)
	}
}

func contract() []string {
	lines := []string{fmt.Sprint("exit ran ", exitRan), fmt.Sprint("exit fail-on ", exitFailOn), fmt.Sprint("exit error ", exitError)}
	lines = slices.Concat(lines, named("rule", app.Rules.IDs()), named("status", rules.Statuses), named("limit", limits.IDs(catalog.Limits)), named("role", app.Joiner.Roles()))
	commands := slices.DeleteFunc((&session{}).rootCommand().Commands(), func(command *cobra.Command) bool { return command.Hidden })
	for _, command := range commands {
		lines = append(lines, command.CommandPath())
		command.Flags().VisitAll(func(option *pflag.Flag) {
			line := command.CommandPath() + " --" + option.Name
			if option.NoOptDefVal == "" {
				line += " VALUE"
			}
			lines = append(lines, line)
			if option.Shorthand != "" {
				lines = append(lines, command.CommandPath()+" -"+option.Shorthand+" is --"+option.Name)
			}
			if words := strings.Split(option.Value.Type(), "|"); len(words) > 1 {
				lines = append(lines, named(command.CommandPath()+" --"+option.Name, words)...)
			}
		})
	}
	return lines
}

func named[Word ~string](kind string, words []Word) (lines []string) {
	for _, word := range words {
		lines = append(lines, kind+" "+string(word))
	}
	return lines
}
