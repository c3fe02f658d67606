package archive

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/evidence/parse/pasted"
)

// device is a block device, pieced together from whichever listings there are.
type device struct {
	name, number string
	sectors      int64
	// sysfsPath starts at /devices.
	sysfsPath      string
	dmName, dmUUID string
	content, uuid  string
	model, nsid    string
	// links and slaves repeat what several listings show.
	links, slaves []string
}

// deviceSet holds devices by their kernel names.
type deviceSet map[string]*device

func (s deviceSet) named(name string) *device {
	if s[name] == nil {
		s[name] = &device{name: name}
	}
	return s[name]
}

// fill lets the first listing that has a value stand.
func fill[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

// devices reads the exact listings before those that round.
func (c *content) devices(records []udevRecord) deviceSet {
	s := deviceSet{}
	for _, match := range partitionLine.FindAllStringSubmatch(c.Files["/proc/partitions"], -1) {
		kib, _ := strconv.ParseInt(match[3], 10, 52)
		s.named(match[4]).number, s.named(match[4]).sectors = match[1]+":"+match[2], 2*kib
	}
	for _, record := range records {
		s.addUdev(record)
	}
	for _, match := range slices.Concat(dmInfoRow.FindAllStringSubmatch(c.Commands["dmsetup_info_-c"], -1),
		dmInfoBlock.FindAllStringSubmatch(c.Commands["dmsetup_info"], -1)) {
		d := s.named("dm-" + match[3])
		fill(&d.dmName, match[1])
		fill(&d.number, match[2]+":"+match[3])
		fill(&d.dmUUID, match[4])
	}
	s.addLsblkPairs(c.Commands["lsblk_-O_-P"])
	s.addLsblkTree(c.Output("lsblk_-i"))
	s.addLsblkTree(c.Commands["lsblk"])
	for _, listing := range c.Outputs("ls_-l") {
		s.addLinks(listing)
	}
	return s
}

var (
	partitionLine = regexp.MustCompile(`(?m)^\s*(\d+)\s+(\d+)\s+(\d+)\s+([\w.-]+)\s*$`)
	dmInfoRow     = regexp.MustCompile(`(?m)^(\S+) +(\d+) +(\d+) +\S+ +\d+ +\d+ +\d+ *(\S*)`)
	dmInfoBlock   = regexp.MustCompile(`(?m)^Name: +(\S+)\n(?:.+\n)*?Major, minor: +(\d+), (\d+)\n(?:Number.*\n)?(?:UUID: +(\S+))?`)
)

// udevRecord is one device of "udevadm info".
type udevRecord struct {
	path   string
	links  []string
	values map[string]string
}

func parseUdev(text string) []udevRecord {
	var records []udevRecord
	for line := range strings.Lines(text) {
		kind, rest, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if kind == "P" {
			records = append(records, udevRecord{path: rest, values: map[string]string{}})
		}
		if len(records) == 0 {
			continue
		}
		switch record := &records[len(records)-1]; kind {
		case "N":
			record.values["DEVNAME"] = "/dev/" + rest
		case "S":
			record.links = append(record.links, "/dev/"+rest)
		case "E":
			key, value, _ := strings.Cut(rest, "=")
			record.values[key] = value
		}
	}
	return records
}

func (s deviceSet) addUdev(record udevRecord) {
	values := record.values
	if values["SUBSYSTEM"] != "block" && (values["SUBSYSTEM"] != "" || !strings.Contains(record.path, "/block/")) {
		return
	}
	d := s.named(path.Base(record.path))
	if values["MAJOR"] != "" {
		fill(&d.number, values["MAJOR"]+":"+values["MINOR"])
	}
	fill(&d.sysfsPath, record.path)
	fill(&d.dmName, values["DM_NAME"])
	fill(&d.dmUUID, values["DM_UUID"])
	fill(&d.content, values["ID_FS_TYPE"])
	fill(&d.uuid, values["ID_FS_UUID"])
	fill(&d.model, values["ID_MODEL"])
	fill(&d.nsid, values["ID_NSID"])
	if _, namespace, ok := strings.Cut(values["ID_PATH"], "-nvme-"); ok && !strings.Contains(namespace, "-") {
		fill(&d.nsid, namespace)
	}
	d.links = append(d.links, record.links...)
	for link := range strings.FieldsSeq(values["DEVLINKS"]) {
		if strings.HasPrefix(link, "/dev/") {
			d.links = append(d.links, link)
		}
	}
}

// dmOwners gives the start of the UUID that each of lsblk's types has.
var dmOwners = map[string]string{"lvm": "LVM-", "crypt": "CRYPT-", "mpath": "mpath-", "part": "part-"}

var lsblkPair = regexp.MustCompile(`([A-Z:_%-]+)="([^"]*)"`)

func (s deviceSet) addLsblkPairs(text string) {
	for line := range strings.Lines(text) {
		cells := map[string]string{}
		for _, pair := range lsblkPair.FindAllStringSubmatch(line, -1) {
			cells[pair[1]] = strings.TrimSpace(pair[2])
		}
		if cells["KNAME"] == "" {
			continue
		}
		d := s.named(cells["KNAME"])
		d.addRow(cells["NAME"], cmp.Or(cells["MAJ:MIN"], cells["MAJ_MIN"]), cells["SIZE"], cells["TYPE"], cells["PKNAME"])
		fill(&d.content, cells["FSTYPE"])
		fill(&d.uuid, cells["UUID"])
		fill(&d.model, cells["MODEL"])
	}
}

func (d *device) addRow(name, number, size, kind, parent string) {
	fill(&d.number, number)
	if bytes, ok := humanSize(size, 1); ok {
		fill(&d.sectors, bytes/512)
	}
	if strings.HasPrefix(d.name, "dm-") {
		fill(&d.dmName, name)
		fill(&d.dmUUID, dmOwners[kind])
	}
	if parent != "" {
		d.slaves = append(d.slaves, parent)
	}
}

var (
	lsblkRow  = regexp.MustCompile("^([ |`,'>├└─│┌┬┈▶┆-]*)(\\S+)\\s+(?:([a-z]\\S*)\\s+)?(\\d+):(\\d+)(.*)")
	lsblkSize = regexp.MustCompile(`\s(\d+(?:[.,]\d+)?[BKMGTP])(?:\s+[01]\s+(\w+)|\s|$)`)
)

// addLsblkTree goes by each cell's form, since empty cells and shifted columns are usual.
func (s deviceSet) addLsblkTree(text string) {
	type ancestor struct {
		indent int
		name   string
		isPV   bool
	}
	var above []ancestor
	for line := range strings.Lines(text) {
		row := lsblkRow.FindStringSubmatch(line)
		if row == nil {
			continue
		}
		size := append(lsblkSize.FindStringSubmatch(row[6]), "", "", "")
		indent, name, kind := len([]rune(row[1])), cmp.Or(row[3], row[2]), size[2]
		if row[3] == "" && dmOwners[kind] != "" && (kind != "part" || !partitionName.MatchString(name)) {
			name = "dm-" + row[5]
		}
		above = slices.DeleteFunc(above, func(other ancestor) bool { return other.indent >= indent })
		var parent ancestor
		if len(above) > 0 {
			parent = above[len(above)-1]
		}
		if kind == "" && parent.isPV && strings.Contains(row[2], "-") {
			kind = "lvm"
		}
		s.named(name).addRow(row[2], row[4]+":"+row[5], size[1], kind, parent.name)
		above = append(above, ancestor{indent, name, kind == "lvm" || strings.Contains(row[6], "LVM2_member")})
	}
}

var partitionName = regexp.MustCompile(`^(?:((?:s|v|xv|h)d[a-z]+)|((?:nvme\d+n|md|loop)\d+)p)\d+$`)

// humanSize reads a size such as 1,5T. A bare number counts in units of bare.
func humanSize(text string, bare float64) (int64, bool) {
	digits := strings.TrimRight(text, "BKMGTP")
	number, ok := pasted.Number(digits)
	if suffix := text[len(digits):]; suffix != "" {
		bare = float64(int64(1) << (10 * strings.IndexByte("BKMGTP", suffix[0])))
	}
	return int64(number * bare), ok && number >= 0 && number*bare < 1<<60
}

// addLinks reads "ls -lR" of /dev or /sys/block.
func (s deviceSet) addLinks(listing string) {
	var dir string
	for line := range strings.Lines(listing) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "/") && strings.HasSuffix(line, ":") {
			dir = path.Clean(strings.TrimSuffix(line, ":"))
		}
		before, target, isLink := strings.Cut(line, " -> ")
		d := s[path.Base(target)]
		switch {
		case !isLink || d == nil:
		case strings.HasPrefix(target, "../devices/"):
			fill(&d.sysfsPath, strings.TrimPrefix(target, ".."))
		case strings.HasPrefix(dir, "/dev/"):
			link := dir + "/" + strings.Trim(before[strings.LastIndexByte(before, ' ')+1:], "'")
			d.links = append(d.links, link)
			if dir == "/dev/disk/by-uuid" {
				fill(&d.uuid, path.Base(link))
			}
		}
	}
}
