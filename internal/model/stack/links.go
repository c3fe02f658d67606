package stack

import (
	"strconv"
	"strings"
)

// FirstDataNamespace is the NVMe namespace of LUN 0 on Azure. Namespace 1 is the OS disk.
const FirstDataNamespace = 2

// LinkForLUN is the link that udev will make for a data disk at the LUN, by the
// pattern of the links that the host's data disks have. Azure's own go first.
func (h *Host) LinkForLUN(lun int) Fact[string] {
	stem := func(link string) string { return strings.TrimRight(link, "0123456789") }
	found := Missing[string]("no data disk of the host has a link that shows its LUN")
	for _, disk := range h.Disks {
		switch {
		case !disk.LUN.Known:
		case strings.HasPrefix(disk.Link, "/dev/disk/azure/"):
			return Seen(stem(disk.Link)+strconv.Itoa(lun), disk.Link)
		case disk.PathLink != "" && disk.NVMe:
			found = Seen(stem(disk.PathLink)+strconv.Itoa(lun+FirstDataNamespace), disk.PathLink)
		case disk.PathLink != "":
			found = Seen(stem(disk.PathLink)+strconv.Itoa(lun), disk.PathLink)
		}
	}
	return found
}
