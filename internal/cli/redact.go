package cli

import (
	"github.com/spf13/cobra"

	"sapwood/internal/probe"
)

type redactFlags struct{}

func (f *redactFlags) add(*cobra.Command) {}

func (f *redactFlags) apply(evidence *probe.Evidence) (*probe.Evidence, error) { return evidence, nil }
