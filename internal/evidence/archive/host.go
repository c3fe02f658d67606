package archive

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"sapwood/internal/database/ase/sssd"
	"sapwood/internal/evidence/parse/cib"
	"sapwood/internal/evidence/parse/keyvalue"
	"sapwood/internal/evidence/parse/outline"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azureexport"
	"sapwood/internal/platform/azure/imds"
)

// Host is the machine in an archive. It is a probe.Source.
type Host struct {
	// Purpose, Database and Generation are what its copy of Azure's metadata says beyond the live probe.
	Purpose    stack.Fact[stack.Purpose]
	Database   stack.Fact[stack.Database]
	Generation stack.Fact[stack.Generation]

	// Kind is SOS or Supportconfig.
	Kind string
	// Collected is zero if the archive has no date.
	Collected time.Time
	evidence  *probe.Evidence
	// hasLinks is true if all of udev's links are known, so that another one is absent.
	hasLinks bool
}

// Probe implements probe.Source.
func (h *Host) Probe(id probe.ID, argument string) (string, error) {
	if id == probe.Stat && h.hasLinks && strings.HasPrefix(argument+"/", "/dev/disk/") {
		if strings.Count(argument, "/") <= 3 {
			return "dir", nil
		}
		if strings.HasPrefix(argument, "/dev/disk/by-") {
			return "", &probe.Error{Failure: probe.Absent}
		}
	}
	text, err := h.evidence.Probe(id, argument)
	if probe.Is(err, probe.NotRecorded) {
		err = &probe.Error{Failure: probe.NotRecorded, Detail: "the archive does not hold it"}
	}
	return text, err
}

func (h *Host) put(id probe.ID, argument, text string) {
	if text = strings.TrimRight(text, "\n"); strings.TrimSpace(text) != "" {
		h.evidence.Put(id, argument, probe.Reply{Text: strings.ToValidUTF8(text, "\uFFFD")})
	}
}

func (h *Host) attribute(name, text string) { h.put(probe.Attribute, name, strings.TrimSpace(text)) }

func (h *Host) putAbsent(id probe.ID, argument string) {
	h.evidence.Put(id, argument, probe.Reply{Err: &probe.Error{Failure: probe.Absent}})
}

func (c *content) host() (*Host, error) {
	if c.kind == "" && c.nested {
		return nil, errors.New("it holds other archives, and the limit of nesting is one: unpack it, and name those")
	}
	if c.kind == "" || len(c.files)+len(c.commands) == 0 {
		return nil, errors.New("it holds no supportconfig and no sos report about storage")
	}
	for place, text := range c.copies {
		if c.kind == SOS && place[0] == c.root {
			c.files[place[1]] = text
		}
	}
	if err := c.checkTables(); err != nil {
		return nil, err
	}
	h := &Host{Kind: c.kind, Collected: c.date(), evidence: probe.NewEvidence(time.Time{})}
	c.addSystem(h)
	c.addFirmware(h)
	c.addSettings(h)
	c.addPackages(h)
	c.addSecureBoot(h)
	c.addMetadata(h)
	c.addCluster(h)
	c.addNameServices(h)
	records := parseUdev(strings.Join(slices.Concat(c.outputs("udevadm_info_.dev."), c.outputs("udevadm_info_-e"), c.outputs("udevadm_info_--export-db")), "\n\n"))
	c.addInterfaces(h, records)
	devices := c.devices(records)
	if len(devices) > maxDevices {
		return nil, refusef("it lists more than the limit of %d block devices", maxDevices)
	}
	c.addGeometry(h, records)
	c.addDevices(h, devices)
	c.addMounts(h, devices)
	return h, nil
}

// date prefers what date printed. A zone's abbreviation is ambiguous, so then
// the file's own time counts, if it is of that day.
func (c *content) date() time.Time {
	text := strings.Join(strings.Fields(cmp.Or(c.commands["date_--utc"], c.commands["date"])), " ")
	for _, layout := range []string{"Mon Jan 2 15:04:05 MST 2006", "Mon Jan 2 03:04:05 PM MST 2006", "Mon 02 Jan 2006 03:04:05 PM MST"} {
		printed, err := time.ParseInLocation(layout, text, time.UTC)
		if err != nil {
			continue
		}
		if zone, _ := printed.Zone(); zone == "UTC" || printed.Sub(c.written).Abs() > 15*time.Hour {
			return printed.UTC()
		}
	}
	return c.written.UTC()
}

func (c *content) addSystem(h *Host) {
	uname := strings.Fields(c.commands["uname_-a"])
	if len(uname) < 3 || uname[0] != "Linux" {
		uname = make([]string, 3)
	}
	name, _, _ := strings.Cut(cmp.Or(uname[1], c.commands["hostname"], c.files["/etc/hostname"]), "\n")
	h.attribute("/proc/sys/kernel/hostname", name)
	h.attribute("/proc/sys/kernel/osrelease", uname[2])
	h.put(probe.Memory, "/proc/meminfo", memoryTotal.FindString(c.files["/proc/meminfo"]))
	h.attribute("/proc/swaps", c.files["/proc/swaps"])
	h.put(probe.Settings, "/etc/os-release", settings(c.file("/etc/os-release", "/usr/lib/os-release"), "ID", "VERSION_ID"))
	if fstab, ok := c.files["/etc/fstab"]; ok {
		h.evidence.Put(probe.Fstab, "/etc/fstab", probe.Reply{Text: strings.ToValidUTF8(probe.ScrubFstab(fstab), "\uFFFD")})
	}
	if units := c.output("systemctl_"); strings.Contains(units, ".service") {
		h.put(probe.Stat, "/run/systemd/system", "dir")
		h.putAbsent(probe.MountUnits, "/lib/systemd/system")
		h.putAbsent(probe.MountUnits, "/usr/lib/systemd/system")
		var names []string
		for _, match := range lastingUnit.FindAllStringSubmatch(units, -1) {
			names = append(names, match[1])
		}
		h.evidence.Put(probe.MountUnits, "/etc/systemd/system", probe.Reply{Text: strings.Join(names, "\n")})
	}
}

// lastingUnit leaves out the units that are made from fstab, or are gone after a reboot.
var lastingUnit = regexp.MustCompile(`(?m)^(\S+\.mount) +(?:enabled|static|disabled|linked)(?: |$)`)

// settings keeps only the named keys of a file.
func settings(text string, keys ...string) string {
	var lines []string
	for _, key := range keys {
		if value := keyvalue.Lookup(text, key); value != "" {
			lines = append(lines, key+`="`+value+`"`)
		}
	}
	return strings.Join(lines, "\n")
}

var dmidecodeFields = map[string]*regexp.Regexp{
	"sys_vendor":        regexp.MustCompile(`System Information\n(?:[ \t].*\n)*?\s+Manufacturer: (.*)`),
	"product_uuid":      regexp.MustCompile(`System Information\n(?:[ \t].*\n)*?\s+UUID: ([0-9a-fA-F-]{36})`),
	"chassis_asset_tag": regexp.MustCompile(`Chassis Information\n(?:[ \t].*\n)*?\s+Asset Tag: (.*)`),
}

func (c *content) addFirmware(h *Host) {
	for name, field := range dmidecodeFields {
		value := c.file("/sys/class/dmi/id/"+name, "/sys/devices/virtual/dmi/id/"+name)
		if match := field.FindStringSubmatch(c.commands["dmidecode"]); value == "" && match != nil {
			value = match[1]
		}
		h.attribute("/sys/class/dmi/id/"+name, value)
	}
}

// addMetadata passes the document through imds.Compute, the live probe's allow-list.
func (c *content) addMetadata(h *Host) {
	documents := outline.JSON(c.output("azuremetadata"))
	if text, ok := c.commands["instance_metadata.json"]; ok {
		documents = append(documents, []byte(text))
	}
	for _, document := range documents {
		compute, err := imds.Parse(document)
		if err != nil {
			h.evidence.Put(probe.Metadata, "compute", probe.Reply{Err: &probe.Error{
				Failure: probe.Failed, Detail: "the archive's copy of its answer is unusable: " + err.Error(),
			}})
			continue
		}
		text, _ := json.Marshal(compute) // strings cannot fail
		h.put(probe.Metadata, "compute", string(text))
		if export, err := azureexport.Parse(document); err == nil && len(export.VMs) == 1 {
			h.Purpose, h.Database, h.Generation = export.VMs[0].Purpose, export.VMs[0].Database, export.VMs[0].Generation
		}
		return
	}
}

const cibFile = "/var/lib/pacemaker/cib/cib.xml"

// cib finds the cluster's configuration: the file, crm_report's copy, or what
// a command printed. Every node holds the same.
func (c *content) cib() ([]cib.Parameter, bool) {
	copies := []string{c.files[cibFile]}
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		if reportedCIB.MatchString(name[1:]) {
			copies = append(copies, c.files[name])
		}
	}
	for _, text := range append(copies, c.outputs("cibadmin_")...) {
		if parameters, err := cib.Parse(strings.NewReader(text)); err == nil && strings.Contains(text, "<cib") {
			return parameters, true
		}
	}
	return nil, false
}

func (c *content) addCluster(h *Host) {
	for _, name := range []string{"/etc/sysconfig/sbd", "/etc/default/sbd"} {
		h.put(probe.Settings, name, settings(c.files[name], "SBD_DEVICE"))
	}
	units := c.output("systemctl_")
	if parameters, ok := c.cib(); ok {
		text, _ := json.Marshal(parameters) // strings cannot fail
		h.put(probe.Cluster, cibFile, string(text))
	} else if c.absent[cibFile] || strings.Contains(units, ".service") && !strings.Contains(units, "pacemaker.service") {
		h.putAbsent(probe.Cluster, cibFile)
	}
}

var (
	passwdSources = regexp.MustCompile(`(?m)^[ \t]*passwd:[\w \t\[\]=!-]*`)
	memoryTotal   = regexp.MustCompile(`MemTotal:\s+\d+ kB`)
)

// addNameServices scrubs SSSD's files, in which supportconfig leaves the bind password.
func (c *content) addNameServices(h *Host) {
	const main, dir = "/etc/sssd/sssd.conf", "/etc/sssd/conf.d"
	var snippets []string
	for name, text := range c.files {
		if strings.HasPrefix(name, "/etc/sssd/") {
			h.evidence.Put(probe.SSSDConfig, name, probe.Reply{Text: sssd.Scrub(text)})
		}
		if path.Dir(name) == dir {
			snippets = append(snippets, path.Base(name))
		}
	}
	if c.absent[main] {
		h.putAbsent(probe.SSSDConfig, main)
	}
	if _, copied := c.files[main]; copied || c.absent[main] {
		h.evidence.Put(probe.SSSDSnippets, dir, probe.Reply{Text: strings.Join(snippets, "\n")})
	}
	h.put(probe.NameServices, "/etc/nsswitch.conf", passwdSources.FindString(c.files["/etc/nsswitch.conf"]))
}

var ipAddress = regexp.MustCompile(`(?m)^\d+: ([^:@\s]+).*\n\s+link/ether (\S+)`)

// addInterfaces needs udev's whole database, or a hardware twin could go unseen.
func (c *content) addInterfaces(h *Host, records []udevRecord) {
	addresses := map[string]string{}
	for _, match := range ipAddress.FindAllStringSubmatch(c.output("ip_"), -1) {
		addresses[match[1]] = match[2]
	}
	var names []string
	for _, record := range records {
		name := record.values["INTERFACE"]
		if record.values["SUBSYSTEM"] != "net" || name == "" {
			continue
		}
		names = append(names, name)
		dir := path.Join("/sys/class/net", name)
		h.put(probe.SysfsLink, dir+"/device/driver", record.values["ID_NET_DRIVER"])
		if strings.HasPrefix(record.path, "/devices/virtual/") {
			h.putAbsent(probe.SysfsLink, dir+"/device/driver")
		}
		h.attribute(dir+"/address", addresses[name])
	}
	h.put(probe.SysfsEntries, "/sys/class/net", strings.Join(names, "\n"))
}
