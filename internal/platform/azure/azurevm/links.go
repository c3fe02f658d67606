package azurevm

import (
	"strconv"
	"strings"

	"sapwood/internal/model/stack"
)

// FirstDataNamespace is the NVMe namespace of LUN 0 on Azure. Namespace 1 is the OS disk.
const FirstDataNamespace = 2

// LinkForLUN is the link that udev will make for a data disk at the LUN, by the
// pattern of the links that the host's data disks have. Azure's own go first.
func LinkForLUN(h *stack.Host, lun int) stack.Fact[string] {
	stem := func(link string) string { return strings.TrimRight(link, "0123456789") }
	found := stack.Missing[string]("no data disk of the host has a link that shows its LUN")
	for _, disk := range h.Disks {
		switch {
		case !disk.LUN.Known:
		case strings.HasPrefix(disk.Link, "/dev/disk/azure/"):
			return stack.Seen(stem(disk.Link)+strconv.Itoa(lun), disk.Link)
		case disk.PathLink != "" && disk.NVMe:
			found = stack.Seen(stem(disk.PathLink)+strconv.Itoa(lun+FirstDataNamespace), disk.PathLink)
		case disk.PathLink != "":
			found = stack.Seen(stem(disk.PathLink)+strconv.Itoa(lun), disk.PathLink)
		}
	}
	return found
}
