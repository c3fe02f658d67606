package archive

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/evidence/parse/dmtable"
	"sapwood/internal/evidence/probe"
)

const sysBlock = "/sys/class/block/"

// addDevices answers as sysfs, udev and dmsetup would.
func (c *content) addDevices(h *Host, devices deviceSet) {
	table := probe.ScrubDMTable(c.Commands["dmsetup_table"])
	h.put(probe.DMTable, "", table)
	h.put(probe.DMPools, "", strings.Join(poolLine.FindAllString(c.Commands["dmsetup_status"], -1), "\n"))
	devices.addTableSlaves(dmtable.Parse(table))
	addArrays(h, devices, c.Files["/proc/mdstat"])

	names := slices.Sorted(maps.Keys(devices))
	h.put(probe.SysfsEntries, path.Clean(sysBlock), strings.Join(names, "\n"))
	var links []string
	for _, name := range names {
		d := devices[name]
		d.answer(h)
		if match := queueDepth.FindStringSubmatch(c.Commands["udevadm_info_-a_.dev."+name]); match != nil {
			h.attribute(sysBlock+name+"/device/queue_depth", match[1])
		}
		for _, link := range d.links {
			if strings.HasPrefix(link, "/dev/disk/") || strings.HasPrefix(link, "/dev/md/") {
				links = append(links, link+" "+name)
			}
		}
	}
	slices.Sort(links)
	h.put(probe.DeviceLinks, "/dev/disk", strings.Join(slices.Compact(links), "\n"))
	// The records of single devices leave out partitions.
	h.hasLinks = c.Output("ls_-lanR_.dev")+c.Output("ls_-lR")+c.Output("udevadm_info_-e")+c.Output("udevadm_info_--export-db") != ""
	for name, text := range c.Files {
		if dir, attribute, ok := strings.Cut(name, "/queue/"); ok {
			h.attribute(sysBlock+path.Base(dir)+"/queue/"+attribute, text)
		}
	}
}

var (
	poolLine   = regexp.MustCompile(`(?m)^\S+: \d+ \d+ thin-pool .*$`)
	queueDepth = regexp.MustCompile(`ATTRS\{queue_depth\}=="(\d+)"`)
	// A VMBus device's directory is named after its ID.
	controllerDir = regexp.MustCompile(`^(.*/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))/host\d+/`)
)

func (d *device) answer(h *Host) {
	dir := sysBlock + d.name
	h.attribute(dir+"/dev", d.number)
	h.attribute(dir+"/size", strconv.FormatInt(d.sectors, 10))
	h.attribute(dir+"/dm/name", d.dmName)
	h.attribute(dir+"/dm/uuid", d.dmUUID)
	h.attribute(dir+"/device/model", d.model)
	h.attribute(dir+"/nsid", d.nsid)
	h.put(probe.Udev, d.number, "E:ID_FS_TYPE="+d.content+"\nE:ID_FS_UUID="+d.uuid)
	if match := partitionName.FindStringSubmatch(d.name); match != nil {
		fill(&d.sysfsPath, "/devices/block/"+match[1]+match[2]+"/"+d.name)
	} else if slices.Sort(d.slaves); len(d.slaves) > 0 {
		fill(&d.sysfsPath, "/devices/virtual/block/"+d.name)
		h.put(probe.SysfsEntries, dir+"/slaves", strings.Join(slices.Compact(d.slaves), "\n"))
	}
	if d.sysfsPath != "" {
		h.put(probe.SysfsLink, dir, "../.."+d.sysfsPath)
	}
	if match := controllerDir.FindStringSubmatch(d.sysfsPath); match != nil {
		h.attribute("/sys"+match[1]+"/device_id", "{"+match[2]+"}")
	}
}

func (s deviceSet) addTableSlaves(tables map[string][]dmtable.Target) {
	byNumber := map[string]string{}
	for _, d := range s {
		byNumber[d.number] = d.name
	}
	for _, d := range s {
		for _, target := range tables[d.dmName] {
			for _, number := range target.Members {
				if name := byNumber[number]; name != "" {
					d.slaves = append(d.slaves, name)
				}
			}
		}
	}
}

var (
	arrayLines  = regexp.MustCompile(`(?m)^(md\w+) : active (?:\(\S+\) )?(\S+) (.*)\n(.*)`)
	arrayMember = regexp.MustCompile(`(\S+)\[\d+\](?:\(W\))?(\([SFJR]\))?`)
	arrayChunk  = regexp.MustCompile(`(\d+)[kK] chunk`)
	arraySlots  = regexp.MustCompile(`\[(\d+)/\d+\]`)
	arrayNear   = regexp.MustCompile(`(\d+) near-copies`)
	arrayFar    = regexp.MustCompile(`(\d+) (?:far|offset)-copies`)
)

// addArrays gives md's attributes from /proc/mdstat.
func addArrays(h *Host, devices deviceSet, mdstat string) {
	for _, array := range arrayLines.FindAllStringSubmatch(mdstat, -1) {
		d, dir := devices.named(array[1]), sysBlock+array[1]+"/md/"
		members := arrayMember.FindAllStringSubmatch(array[3], -1)
		for _, member := range members {
			if d.slaves = append(d.slaves, member[1]); member[2] != "" {
				h.attribute(dir+"dev-"+member[1]+"/slot", "none")
			}
		}
		number := func(pattern *regexp.Regexp) (found int) {
			if match := pattern.FindStringSubmatch(array[4]); match != nil {
				found, _ = strconv.Atoi(match[1])
			}
			return found
		}
		h.attribute(dir+"level", array[2])
		h.attribute(dir+"chunk_size", fmt.Sprint(number(arrayChunk)*1024))
		h.attribute(dir+"raid_disks", fmt.Sprint(cmp.Or(number(arraySlots), len(members))))
		h.attribute(dir+"layout", fmt.Sprint(max(number(arrayNear), 1)|max(number(arrayFar), 1)<<8))
	}
}
