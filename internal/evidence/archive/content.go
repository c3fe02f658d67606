package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/units"
)

// The kinds of archive.
const (
	SOS           = "sos archive"
	Supportconfig = "supportconfig"
)

// content is the allow-listed part of an archive. Both kinds come down to
// files by their path on the host, and to commands' output by sos's file name.
type content struct {
	kind     string
	root     string
	files    map[string]string
	commands map[string]string
	// copies are sos's files by folder and path. Only those in root are the
	// host's own, and not a container's.
	copies map[[2]string]string
	// absent are the files that supportconfig looked for in vain.
	absent map[string]bool
	// written is when the archive's first command ran.
	written time.Time
	// nested is true if it holds another archive.
	nested bool
	size   units.Bytes
	lines  int
}

func newContent() *content {
	return &content{files: map[string]string{}, commands: map[string]string{}, copies: map[[2]string]string{}, absent: map[string]bool{}}
}

// The allow-lists.
var (
	keptFile = regexp.MustCompile(`^/(?:etc/(?:fstab|os-release|hostname|(?:sysconfig|default)/sbd|nsswitch\.conf|sssd/(?:sssd|conf\.d/[^/]+)\.conf)|` +
		`usr/lib/os-release|etc/tuned/active_profile|installed-(?:rpms|debs)|sys/module/(?:hv_storvsc|nfs|nvme_core)/parameters/\w+|` +
		`proc/(?:partitions|meminfo|mdstat|swaps|(?:self/|1/)?mount(?:s|info))|var/lib/pacemaker/cib/cib\.xml|` +
		`sys/(?:class|devices/virtual)/dmi/id/(?:product_uuid|sys_vendor|chassis_asset_tag)|` +
		`sys/(?:devices/.*/)?(?:block|nvme\d+)/[^/]+/queue/(?:logical_block_size|io_timeout|nr_requests|scheduler))$`)
	keptCommand = regexp.MustCompile(`^(?:date(?:_--utc)?|hostname|uname_-a|dmidecode|lsblk|lsblk_-O_-P|lsblk_-i_-o.*|` +
		`dmsetup_(?:table|status|info|info_-c)|udevadm_info_(?:--export-db|-e|(?:-a_)?\.dev\.[\w-]+)|` +
		`ls_-l\w*_(?:--time-style_long-iso_)?\.(?:dev|dev\.disk|sys\.block)|df_-(?:al|al_-x_autofs|aliT_-x_autofs|Th|hT|h)|` +
		`rpm_-qa_--queryformat_-35_NAME.*|package-data|sh_-c_rpm_.*-qa_.*|dpkg_-l|mokutil_--sb-state|blockdev_--report|parted_-s_.*_unit_s_print|` +
		`ip_(?:-d_)?addr(?:ess)?|systemctl_(?:--[\w-]+_)*list-unit-files.*|sysctl_-a|cibadmin_(?:-Q|--query)|instance_metadata\.json|azuremetadata.*)$`)
	supportconfigFile = regexp.MustCompile(`(?:^|/)(?:basic-environment|basic-health-check|fs-diskio|fs-softraid|lvm|mpio|udev|hardware|` +
		`network|sssd|ha|systemd|proc|env|memory|rpm|boot|modules|tuned|public_cloud/metadata)\.txt$`)
	// reportedCIB is where crm_report puts the CIB, in a folder for each node or in none.
	reportedCIB = regexp.MustCompile(`^sos_commands/(?:pacemaker|cluster)/crm_report/(?:[^/]+/)?cib\.xml(?:\.live)?$`)
	packedName  = regexp.MustCompile(`\.(?:tar(?:\.\w+)?|t[xgb]z|zip)$`)
)

// maxRootDepth is how many folders deep a report may lie in its archive.
const maxRootDepth = 4

// split parts the name of a file that sos's lists keep into the report's folder and the rest.
func split(name string) (root, rest string, ok bool) {
	rest = name
	for range maxRootDepth + 1 {
		if isSOSCommand(rest) || reportedCIB.MatchString(rest) || keptFile.MatchString("/"+rest) {
			return strings.TrimSuffix(name, rest), rest, true
		}
		if _, rest, ok = strings.Cut(rest, "/"); !ok {
			break
		}
	}
	return "", "", false
}

// maxName is Linux's longest path.
const maxName = 4096

func wanted(name string) bool {
	if len(name) > maxName {
		return false
	}
	_, _, ok := split(name)
	return ok || supportconfigFile.MatchString(name) && !strings.Contains(name, "sos_commands/")
}

func isSOSCommand(name string) bool {
	return strings.HasPrefix(name, "sos_commands/") && strings.Count(name, "/") == 2 && keptCommand.MatchString(path.Base(name))
}

func (c *content) add(name string, written time.Time, member io.Reader) error {
	if !wanted(name) {
		c.nested = c.nested || packedName.MatchString(name[max(0, len(name)-16):])
		return nil
	}
	if err := c.count(name); err != nil {
		return err
	}
	root, rest, ofSOS := split(name)
	if !ofSOS {
		if err := c.claim(Supportconfig, name[:supportconfigFile.FindStringIndex(name)[0]], written); err != nil {
			return err
		}
		return c.addSections(member)
	}
	var text strings.Builder
	_, err := io.Copy(&text, io.LimitReader(member, int64(maxKept-c.size)+1))
	if err == nil {
		err = c.count(text.String())
	}
	if err != nil {
		return err
	}
	if !isSOSCommand(rest) {
		c.copies[[2]string{root, "/" + rest}] = text.String()
		return nil
	}
	c.commands[path.Base(name)] = text.String()
	return c.claim(SOS, root, written)
}

// claim keeps two hosts' files from being taken for one's.
func (c *content) claim(kind, root string, written time.Time) error {
	if c.kind != "" && (c.kind != kind || c.root != root) {
		return refusef("it holds the reports of several hosts: unpack it, and name each one's folder")
	}
	if c.kind, c.root = kind, root; written.Unix() > 0 && (c.written.IsZero() || written.Before(c.written)) {
		c.written = written
	}
	return nil
}

const sectionMark = "#==["

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// commandName spells a command line as sos names its file.
func commandName(line string) string {
	program, arguments, _ := strings.Cut(line, " ")
	return strings.Trim(unsafeInName.ReplaceAllString(strings.ReplaceAll(path.Base(program)+" "+arguments, "/", "."), "_"), "._")
}

// addSections reads one of supportconfig's text files line by line, since the
// sections that are passed over can be huge.
func (c *content) addSections(member io.Reader) error {
	var body strings.Builder
	var into map[string]string
	var key string
	finish := func() {
		if text := body.String(); into != nil && into[key] == "" && !strings.HasPrefix(text, "ERROR: Command not found") {
			into[key] = strings.TrimRight(text, "\n")
		}
		into = nil
		body.Reset()
	}
	lines := bufio.NewReaderSize(member, 64<<10)
	for titleNext := false; ; {
		line, err := lines.ReadSlice('\n')
		line = bytes.TrimRight(line, " \t\r\n")
		switch {
		case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
			return err
		case bytes.HasPrefix(line, []byte(sectionMark)):
			finish()
			titleNext = true
		case titleNext && len(line) > 0:
			into, key = c.section(strings.TrimSpace(strings.TrimPrefix(string(line), "#")))
			if titleNext = false; into != nil {
				if err := c.count(key); err != nil {
					return err
				}
			}
		case into != nil:
			body.Write(line)
			body.WriteByte('\n')
			if err := c.count(string(line) + "\n"); err != nil {
				return err
			}
		case bytes.HasPrefix(line, []byte("/sys/")):
			if err := c.addSysfsLine(string(line)); err != nil {
				return err
			}
		case bytes.HasPrefix(line, []byte("# ")) && bytes.Contains(line, []byte("/azuremetadata")): // the plugin may write no mark
			into, key = c.section(string(line[2:]))
		}
		if errors.Is(err, io.EOF) {
			finish()
			return nil
		}
	}
}

// addSysfsLine keeps "FILE=VALUE" of a module's parameters, and grep's "FILE:VALUE".
func (c *content) addSysfsLine(line string) error {
	at := strings.IndexAny(line, "=:")
	if at < 0 || !keptFile.MatchString(line[:at]) {
		return nil
	}
	c.files[line[:at]] = line[at+1:]
	return c.count(line)
}

// section says where a section is kept, or nil.
func (c *content) section(title string) (map[string]string, string) {
	if name, missing := strings.CutSuffix(title, " - File not found"); missing && len(c.absent) < maxDevices && keptFile.MatchString(name) {
		c.absent[name] = true
	}
	switch name := commandName(title); {
	case keptFile.MatchString(title):
		return c.files, title
	case keptCommand.MatchString(name):
		return c.commands, name
	default:
		return nil, ""
	}
}

// HasSections reports whether a text is one of supportconfig's files.
func HasSections(text []byte) bool {
	head := text[:min(len(text), 8<<10)]
	return bytes.Contains(head, []byte(sectionMark+" Command ]==")) || bytes.Contains(head, []byte(sectionMark+" Configuration File ]=="))
}

// FirstSection is where supportconfig's text starts within another, or -1.
func FirstSection(text []byte) int {
	at := bytes.Index(text, []byte(sectionMark))
	if at < 0 || !HasSections(text[at:]) {
		return -1
	}
	if banner := bytes.Index(text[:at], []byte("Support Utilities - Supportconfig")); banner >= 0 {
		return banner
	}
	return at
}

// ReadSections reads one of supportconfig's files, or several in a row.
func ReadSections(text []byte) (*Host, error) {
	kept := newContent()
	kept.kind = Supportconfig
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if err := kept.addSections(bytes.NewReader(text)); err != nil {
		return nil, err
	}
	return kept.host()
}

// file returns the first of the files that has text.
func (c *content) file(names ...string) string {
	for _, name := range names {
		if text := c.files[name]; text != "" {
			return text
		}
	}
	return ""
}

// outputs returns the output of all commands whose names start with a prefix, in a fixed order.
func (c *content) outputs(prefix string) []string {
	var names []string
	for name := range c.commands {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for i, name := range names {
		names[i] = c.commands[name]
	}
	return names
}

func (c *content) output(prefix string) string { return cmp.Or(c.outputs(prefix)...) }
