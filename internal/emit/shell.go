package emit

import (
	"fmt"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sapwood/internal/fix"
	"sapwood/internal/parse/mounts"
)

const fstab = "/etc/fstab"

const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.,:/+=-"

// words quotes a command for bash and ksh.
func words(args ...string) Command {
	command := make(Command, len(args))
	for i, arg := range args {
		// After a command's name, "=" needs no quotes.
		if i > 0 && arg != "" && arg[0] != '=' && strings.Trim(arg, plainCharacters) == "" {
			command[i] = arg
			continue
		}
		// Quote fails on a NUL only, and no name on a host has one.
		command[i], _ = syntax.Quote(strings.ReplaceAll(arg, "\x00", "?"), syntax.LangBash)
	}
	return command
}

func shell(action fix.Action) []Command {
	switch a := action.(type) {
	case fix.Command:
		return []Command{words(a.Args...)}
	case fix.AddFstabLine:
		pass := "0"
		if strings.HasPrefix(a.Entry.FSType, "ext") {
			pass = "2"
		}
		// The leading newline ends a last line that lacks one.
		return []Command{append(words("printf", `\n%s %s %s %s 0 `+pass+`\n`, mounts.Escape(a.Entry.Source),
			mounts.Escape(a.Entry.Target), a.Entry.FSType, strings.Join(a.Entry.Options, ",")), ">>"+fstab)}
	case fix.WriteFile:
		return []Command{append(words(append([]string{"printf", `%s\n`}, a.Lines...)...), map[bool]string{false: ">", true: ">>"}[a.Append]+words(a.Path)[0])}
	case fix.EditFstabLine:
		return []Command{sed(append(onlyLineOf(a), edits(a)...)...)}
	case fix.MoveFstabLineDown:
		return []Command{sed(`\%^\s*[^#[:space:]]+\s+`+pattern(a.Entry.Target)+`\s%{H;$!d;z}`, `$G`)}
	default:
		return nil
	}
}

func sed(scripts ...string) Command {
	command := words("sed", "-i", "-E")
	for _, script := range scripts {
		command = append(command, "-e "+words(script)[0])
	}
	return append(command, fstab)
}

// onlyLineOf goes by content, not by line number, so that a file that changed
// since the check has no other line edited.
func onlyLineOf(edit fix.EditFstabLine) []string {
	filters := []string{`\%^\s*[^#[:space:]]\S*\s+` + pattern(edit.Entry.Target) + `\s%!b`}
	if edit.NewSource != "" {
		filters = append(filters, `\%^\s*`+pattern(edit.Entry.Source)+`\s%!b`)
	}
	return filters
}

func edits(edit fix.EditFstabLine) []string {
	switch {
	case edit.CommentOut:
		return []string{`s%^%#%`}
	case edit.DropOption != "":
		option := pattern(edit.DropOption)
		return []string{`s%,` + option + `\b%%g`, `s%(\s)` + option + `\b%\1defaults%`}
	default:
		replacement := strings.NewReplacer(`\`, `\\`, `&`, `\&`, `%`, `\%`).Replace(mounts.Escape(edit.NewSource))
		return []string{`s%\S+%` + replacement + `%`}
	}
}

// pattern matches a field of fstab literally, between % delimiters.
func pattern(field string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(mounts.Escape(field)), "%", fmt.Sprintf(`\x%x`, '%'))
}
