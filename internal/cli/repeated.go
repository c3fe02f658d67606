package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseRepeats finds a flag of one value that was given two, of which the
// parser would keep the last. The values may be secret, so it names neither.
func refuseRepeats(command *cobra.Command, commandLine []string) error {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.AddFlagSet(command.Flags())
	given := map[*pflag.Flag]string{}
	var repeated error
	// The line has been parsed once, so nothing else can be wrong with it.
	_ = flags.ParseAll(commandLine, func(flag *pflag.Flag, value string) error {
		_, takesMany := flag.Value.(pflag.SliceValue)
		if earlier, seen := given[flag]; seen && earlier != value && !takesMany {
			repeated = misuse("--%s takes one value, and was given two: keep the one that you mean", flag.Name)
		}
		given[flag] = value
		return nil
	})
	return repeated
}
