package archive

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/evidence/parse/mounts"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

func (c *content) addMounts(h *Host, devices deviceSet) {
	mountinfo := cmp.Or(c.file("/proc/self/mountinfo", "/proc/1/mountinfo"),
		mountinfoOf(c.file("/proc/mounts", "/proc/self/mounts", "/proc/1/mounts"), devices))
	h.put(probe.Mountinfo, "/proc/self/mountinfo", probe.ScrubMountinfo(mountinfo))
	for _, listing := range c.Outputs("df_") {
		if strings.Contains(listing, "Inodes") {
			continue
		}
		for _, row := range dfRow.FindAllStringSubmatch(listing, -1) {
			used, usedOK := humanSize(row[1], 1024)
			if available, ok := humanSize(row[2], 1024); ok && usedOK {
				h.put(probe.Space, row[3], fmt.Sprint(used, " ", available))
			}
		}
	}
}

var dfRow = regexp.MustCompile(`(?m)(\S+) +(\S+) +\d+% +(/.*)$`)

// mountinfoOf adds to /proc/mounts what mountinfo has besides: each mount's
// parent, and its device's number.
func mountinfoOf(procMounts string, devices deviceSet) string {
	numbers := map[string]string{}
	for _, d := range devices {
		for _, name := range append([]string{"/dev/" + d.name, "/dev/mapper/" + d.dmName}, d.links...) {
			numbers[name] = d.number
		}
	}
	entries := slices.DeleteFunc(mounts.ParseFstab(procMounts), func(entry mounts.Entry) bool { return entry.FSType == "rootfs" })
	// The kernel lists /proc and /sys before the root that they were moved to.
	if root := slices.IndexFunc(entries, func(entry mounts.Entry) bool { return entry.Target == "/" }); root > 0 {
		entries = slices.Concat(entries[root:root+1], entries[:root], entries[root+1:])
	}
	var lines []string
	for i, entry := range entries {
		parent := i - 1
		for parent >= 0 && !stack.Within(entry.Target, entries[parent].Target) {
			parent--
		}
		root := "/"
		for _, option := range entry.Options {
			if subvolume, ok := strings.CutPrefix(option, "subvol="); ok {
				root = subvolume
			}
		}
		// The first list of options is not scrubbed, since the kernel puts only flags there.
		flag := "rw"
		if slices.Contains(entry.Options, "ro") {
			flag = "ro"
		}
		lines = append(lines, fmt.Sprintf("%d %d %s %s %s %s - %s %s %s", i+1, parent+1, cmp.Or(numbers[entry.Source], fmt.Sprint("0:", i+1)),
			root, mounts.Escape(entry.Target), flag, entry.FSType, mounts.Escape(entry.Source), cmp.Or(strings.Join(entry.Options, ","), flag)))
	}
	return strings.Join(lines, "\n")
}
