package cli

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sapwood/internal/textfile"
)

// choice is a flag that takes one of a few words, in any letter case.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.allowed, "|") }

func (c *choice) Set(text string) error {
	i := slices.IndexFunc(c.allowed, func(word string) bool { return strings.EqualFold(word, text) })
	if i < 0 {
		return fmt.Errorf("choose from %s", strings.Join(c.allowed, ", "))
	}
	c.value = c.allowed[i]
	return nil
}

// output is where a command's result goes, and in which format.
type output struct {
	file   string
	format choice
}

// addFlags adds -o and, if formats are given, --format with the first as its default.
func (o *output) addFlags(command *cobra.Command, formats ...string) {
	command.Flags().StringVarP(&o.file, "output", "o", "", "write to `FILE`, not to standard output")
	if len(formats) > 0 {
		o.format = choice{formats[0], formats}
		command.Flags().Var(&o.format, "format", "form of the report")
	}
}

// write sends a result to its place. A file is replaced whole or not at all,
// and only its owner may read it.
func (a *app) write(o output, render func(io.Writer) error) error {
	if o.file == "" || o.file == "-" {
		return render(a.stdout)
	}
	if err := renderFile(o.file, render); err != nil {
		return fmt.Errorf("%s: %w", o.file, textfile.WithoutPath(err))
	}
	return nil
}

const ownerOnly = 0o600

func replaceFile(name string, content []byte) error {
	return renderFile(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func renderFile(name string, render func(io.Writer) error) error {
	if info, err := os.Stat(name); err == nil {
		switch mode := info.Mode(); {
		case mode&fs.ModeDevice != 0 && mode&fs.ModeCharDevice == 0:
			return fmt.Errorf("this is a block device: sapwood writes to none")
		case !mode.IsRegular():
			// A rename would replace /dev/null or a pipe itself.
			return renderInPlace(name, render)
		}
		// Likewise /dev/stdout, a link, when it leads to a file.
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return err
		}
	}
	return renderWhole(name, render)
}

func renderInPlace(name string, render func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(render(file), file.Close())
}
