// Package paste finds the output of Linux's, AIX's and the platforms' tools in a mail,
// a ticket or a terminal's log, and sorts it by host.
package paste

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"sapwood/internal/base/lazy"
	"sapwood/internal/base/lists"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/columns"
	"sapwood/internal/evidence/parse/mounts"
	"sapwood/internal/evidence/parse/pasted"
)

// Result is what a text holds.
type Result struct {
	Facts []collect.Facts
	// Taken are the ranges of bytes that were read or refused, in their order.
	Taken [][2]int
	// Err names the lines of the outputs that were refused.
	Err error
}

// These limits are far above what a landscape's hosts print together.
const (
	maxLines    = 1_000_000
	maxHosts    = 500
	maxRefusals = 5
)

// maxLoose is the most lines of fstab that people write into their prose.
const maxLoose = 3

// Read takes a text that pasted.Plain has cleaned.
func Read(text []byte, options collect.Options) Result {
	s := find(text, options)
	result := Result{Taken: s.taken}
	hosts := sortByHost(s.outputs)
	if len(hosts) > maxHosts {
		result.Err = fmt.Errorf("it shows more than the limit of %d hosts", maxHosts)
		return result
	}
	hosts = slices.DeleteFunc(hosts, func(h *host) bool {
		if h.dropOutdated(); h.rows() > maxRows {
			s.refusals = append(s.refusals, fmt.Sprintf("line %d: the host has more than the limit of %d devices and mounts", h.first, maxRows))
		}
		return h.rows() > maxRows
	})
	s.giveSizes(hosts)
	for _, h := range hosts {
		h.options, h.among = options, len(hosts) > 1
		result.Facts = append(result.Facts, h.facts())
	}
	result.Facts = append(result.Facts, s.platformFacts(hosts)...)
	if len(s.refusals) > 0 {
		result.Err = errors.New(strings.Join(s.refusals[:min(len(s.refusals), maxRefusals)], "; "))
	}
	return result
}

// Holds reports whether a text has any output that Read knows.
func Holds(text []byte, options collect.Options) bool { return len(find(text, options).taken) > 0 }

// place is where a line lies in the text.
type place struct{ number, from, to int }

// scanner passes over the lines once.
type scanner struct {
	options collect.Options
	// lines leaves out the empty ones, which mail programs add and drop.
	lines  []string
	places []place

	// host is the name that the last prompt or label gave, and named is true until an output follows it.
	host  string
	named bool
	// command is the last one typed, until its output has been read. commandLine is its line's number.
	command     string
	commandLine int
	// tried is the last commandLine whose output parseBare has seen.
	tried int
	// inReport is true within sapwood's own report, whose advice quotes sizes and lines of fstab.
	inReport bool
	passage  *passage
	file     *byte
	// sentence and clause are the prose since their last ends.
	sentence, clause string

	outputs, tables []output
	sizes           []mention
	taken           [][2]int
	refusals        []string
}

func find(text []byte, options collect.Options) *scanner {
	s := &scanner{options: options, passage: &passage{}, file: new(byte)}
	number, from := 0, 0
	for line := range bytes.Lines(text) {
		if number++; len(bytes.TrimSpace(line)) > 0 && len(line) <= pasted.MaxLine {
			s.lines, s.places = append(s.lines, strings.TrimRight(string(line), " \n")), append(s.places, place{number, from, from + len(line)})
		}
		if from += len(line); len(s.lines) == maxLines {
			break
		}
	}
	for at := 0; at < len(s.lines); {
		s.enter(at)
		used := s.readOutput(at)
		if used == 0 {
			s.readProse(at)
		}
		at += max(used, 1)
	}
	return s
}

func (s *scanner) readOutput(at int) int {
	lines := s.lines[at:]
	if s.inReport && strings.HasPrefix(lines[0], "   ") || isPrompt(lines[0]) {
		return 0
	}
	found, used, err := s.parse(lines, s.places[at:])
	if used == 0 {
		return 0
	}
	found.host, found.named, found.line, found.text = s.host, s.named, s.places[at].number, strings.Join(lines[:used], "\n")
	found.last, found.command, found.passage, s.sentence, s.clause = s.places[at+used-1].number, s.command, s.passage, "", ""
	found.file = s.file
	found.loose = found.kind == fstabKind && s.command == "" && len(found.fstab) <= maxLoose &&
		!slices.ContainsFunc(found.fstab, func(entry mounts.Entry) bool { return entry.Target == "/" })
	switch lost, isLost := errors.AsType[columns.LostError](err); {
	case isLost:
		s.refusals = append(s.refusals, fmt.Sprintf("line %d: the output of %s is refused, since %v: send it as an attached file", s.places[at+lost.Index].number, found.kind, lost))
	case err != nil:
		s.refusals = append(s.refusals, fmt.Sprintf("line %d: the output of %s is refused: %v", found.line, found.kind, err))
	case found.outside != nil:
		s.tables = append(s.tables, found)
	case found.rows() > 0:
		s.outputs, s.named = append(s.outputs, found), false
	case found.kind != linksKind && found.kind != dfKind:
		return used
	}
	s.taken, s.command = append(s.taken, [2]int{s.places[at].from, s.places[at+used-1].to}), ""
	return used
}

const hostPattern = `([A-Za-z][\w.-]{1,62})`

var (
	// namedPrompt is that of Red Hat, Debian, SUSE, SAP's users or AIX.
	namedPrompt = lazy.Compile(`^\s*(?:\(\S+\) )?(?:\[[\w.\\-]+@` + hostPattern + `[ :\]][^$#%>]*[$#%>]|[\w.\\-]+@` + hostPattern + `(?:[: ]\S*? ?)?[$#%>]|` +
		hostPattern + `:(?:[~/]\S*? ?[$#%>]|\w+ \d+>))\s*(.*)$`)
	barePrompt = lazy.Compile(`^\s*(?:[$#%]|PS [^>]*>|\w+ \[ .* \]\$|[\w-]*sh-[\d.]+[$#]) (.*)$`)
	// toolLine is a command without a prompt.
	toolLine  = lazy.Compile(`^\s*(?:sudo )?((?:az|aws|ls|cat|lsattr|df|dmsetup) .*|(?:[lpv][vg]s|findmnt) [-|].*|\(?Get-.*)$`)
	sshLine   = lazy.Compile(`^ssh (?:-[iplo] \S+ |-\w+ )*(?:\S+@)?([A-Za-z\d][\w.-]+) ?(.*)`)
	hostLabel = lazy.Compile(`(?i)^\s*(?:(?:host ?name|host|server|node|vm)\s*[:=] *` + hostPattern + `|[=*#-]{2,} *(?:host |server )?([a-z][\w.-]*\d[\w.-]*) *[=*#-]{2,}|` +
		`(?:(?:.* )?(?:on|from|auf|von|(?:host|server|node|knoten|primary|secondary|standby|primär|sekundär),?) \(?)?([a-z][a-z.-]{1,30}\d[\w.-]*)\)?:)\s*$`)
	unameLine  = lazy.Compile(`^(?:Linux|AIX) ` + hostPattern + ` \d[\w.+-]* `)
	onlyName   = lazy.Compile(`^` + hostPattern + `$`)
	noHostName = lazy.Compile(`(?i)^(?:(?:lun|md|dm-|hdisk|step|scsi|disk|data|log|sapdata|xfs|ext|raid)_?\d+|(?:vg|lv|standard_).*|.*vg\d*|sd[a-z]+\d+|nvme.*)$`)
	// reportTally follows the heading of sapwood's own report.
	reportTally = lazy.Compile(`^(?:By their worst finding: )?[\d,]+ fail, [\d,]+ warn|^cause: [a-z-]+`)
)

func isPrompt(line string) bool {
	return strings.ContainsAny(line, "$#%>") && namedPrompt.MatchString(line)
}

// splitPrompt takes a line that isPrompt.
func splitPrompt(line string) (host, command string) {
	match := namedPrompt.FindStringSubmatch(line)
	return match[1] + match[2] + match[3], match[4]
}

// PromptedHost is the name in a text's prompts, or "" unless all have the same and none runs ssh.
func PromptedHost(text string) string {
	var names []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); isPrompt(line) {
			host, command := splitPrompt(line)
			if names = lists.AppendNew(names, host); sshLine.MatchString(command) {
				return ""
			}
		}
	}
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// readProse notes what a line says of the outputs after it. It keeps no command beyond that, since one may hold a secret.
func (s *scanner) readProse(at int) {
	line, number := s.lines[at], s.places[at].number
	if len(line) > 2000 || !strings.ContainsFunc(line, unicode.IsLetter) {
		return
	}
	command, typed := "", false
	if isPrompt(line) {
		s.host, command = splitPrompt(line)
		s.named, typed = true, true
	} else if match := barePrompt.FindStringSubmatch(line); match != nil && (!s.inReport || line[0] != ' ') {
		command, typed = match[1], true
	} else if match := toolLine.FindStringSubmatch(line); match != nil && !s.inReport {
		command, typed = match[1], true
	}
	switch {
	case typed:
		// A comment at the top of fstab is no command.
		if strings.HasPrefix(line, "#") && strings.Contains(s.command, "fstab") && !strings.HasPrefix(command, "cat ") && number-s.commandLine < 20 && !toolWord.MatchString(command) {
			return
		}
		if remote := sshLine.FindStringSubmatch(command); remote != nil {
			s.host, s.named, command = remote[1], true, strings.Trim(remote[2], `"'`)
		}
		// A line without a prompt, or a comment, may be prose.
		if s.sentence, s.clause = "", ""; !isPrompt(line) && (!barePrompt.MatchString(line) || !toolWord.MatchString(command) && !strings.HasPrefix(command, "cat ")) {
			s.passage = new(*s.passage)
		}
		s.command, s.commandLine = strings.TrimPrefix(command, "sudo "), number
		s.inReport = strings.HasPrefix(path.Base(strings.Split(s.command, " ")[0]), "sapwood")
	case reportTally.MatchString(line):
		const heading = 12 // lines
		s.inReport = true
		for len(s.sizes) > 0 && number-s.sizes[len(s.sizes)-1].line < heading && strings.Contains(s.sizes[len(s.sizes)-1].clause, ": ") {
			s.sizes = s.sizes[:len(s.sizes)-1]
		}
	case s.inReport:
	case strings.HasSuffix(s.command, `\`) || strings.HasSuffix(s.command, "`"):
		s.command = s.command[:min(len(s.command)-1, 2000)] + " " + strings.TrimSpace(line)
	default:
		s.readName(line)
		s.readSizes(line, number)
		// What follows a command is its output.
		if word := strings.ToLower(strings.Trim(line, " :=*-")); s.command == "" || labels[word] != unlabelled {
			s.passage = &passage{replies: s.passage.replies, label: labels[word]}
		}
	}
}

var labels = map[string]label{"before": before, "vorher": before, "after": after, "nachher": after}

// enter starts a passage after an empty line, and in another mail. A label holds until the next prose.
func (s *scanner) enter(at int) {
	number, replies := s.places[at].number, 0
	if number <= len(s.options.Replies) {
		replies = s.options.Replies[number-1]
	}
	if replies != s.passage.replies {
		s.passage, s.sentence, s.clause = &passage{replies: replies}, "", ""
	} else if at > 0 && number > s.places[at-1].number+1 {
		s.passage, s.sentence, s.clause = new(*s.passage), "", ""
	}
}

var toolWord = lazy.Compile(`^(?:sudo )?(?:ls\w*|[lpv][vg]s|df|mount|findmnt|az|aws|nvme|ssh|hostname)\b`)

func (s *scanner) readName(line string) {
	var match []string
	switch {
	case s.command == "hostname" || s.command == "uname -n":
		match, s.command = onlyName.FindStringSubmatch(strings.TrimSpace(line)), ""
	case strings.HasPrefix(line, "Linux ") || strings.HasPrefix(line, "AIX "):
		match = unameLine.FindStringSubmatch(line)
	case len(line) < 100 && strings.ContainsAny(line, ":=*#-"):
		match = hostLabel.FindStringSubmatch(line)
	}
	if match == nil {
		return
	}
	// A label such as "PR1:" names a system.
	if name := strings.Join(match[1:], ""); !noHostName.MatchString(name) && !collect.IsSID(name) && !strings.EqualFold(strings.Split(name, ".")[0], s.host) {
		s.host, s.named = name, true
	}
}
