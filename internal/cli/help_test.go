package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryHelpPageHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		if !command.Hidden && !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%q has no example", command.CommandPath())
		}
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit((&session{}).rootCommand())
}
