//go:build lab

package lab

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// The throttle groups of the VM's two paths. Each disk has its own, too.
const (
	cachedPath   = "cached"
	uncachedPath = "uncached"
)

// Attach adds blank disks to the running guest and to its metadata.
func (g *Guest) Attach(t testing.TB, disks ...Disk) {
	t.Helper()
	g.Run(t, append([]string{"/lab/scan.sh"}, g.plug(t, disks)...)...)
}

// Offer adds blank disks to the metadata, but hides each from the guest's
// kernel until the az of layouts/stand-ins.sh attaches its LUN.
func (g *Guest) Offer(t testing.TB, disks ...Disk) {
	t.Helper()
	g.plug(t, disks)
}

// plug returns the disks' addresses, since the guest notices none by itself.
func (g *Guest) plug(t testing.TB, disks []Disk) []string {
	t.Helper()
	var scan []string
	for _, disk := range shuffled(disks) {
		disk.SKU, disk.Caching = cmp.Or(disk.SKU, "Premium_LRS"), cmp.Or(disk.Caching, "None")
		g.addBackend(t, disk)
		scan = append(scan, g.addPath(t, disk, 0))
		if disk.Multipath {
			scan = append(scan, g.addPath(t, disk, 1))
		}
		g.vm.Disks = append(g.vm.Disks, disk)
	}
	g.publish(t)
	return scan
}

// ThrottleDisk changes a disk's own limits.
func (g *Guest) ThrottleDisk(t testing.TB, lun int, limits Limits) {
	t.Helper()
	g.setThrottle(t, diskID(lun), limits)
}

// ThrottleVM changes the limits that the data disks share.
func (g *Guest) ThrottleVM(t testing.TB, cached, uncached Limits) {
	t.Helper()
	g.setThrottle(t, cachedPath, cached)
	g.setThrottle(t, uncachedPath, uncached)
}

// shuffled puts odd LUNs first and each half backwards: far from LUN order,
// yet the same on every run.
func shuffled(disks []Disk) []Disk {
	return slices.SortedFunc(slices.Values(disks), func(a, b Disk) int {
		return cmp.Or(b.LUN%2-a.LUN%2, b.LUN-a.LUN)
	})
}

func diskID(lun int) string { return fmt.Sprint("lun", lun) }

// addBackend chains a sparse file and its throttles. The guest has no host
// cache, so a cached disk's I/O is always a miss and passes both VM limits.
func (g *Guest) addBackend(t testing.TB, disk Disk) {
	t.Helper()
	id := diskID(disk.LUN)
	g.addThrottle(t, id)
	groups := []string{uncachedPath, cachedPath, id}
	if disk.Caching == "None" {
		groups = []string{uncachedPath, id}
	}
	node := object{
		"driver": "file", "filename": g.sparse(t, id, int64(disk.GiB)<<30),
		"cache": object{"no-flush": true}, "discard": "unmap", "detect-zeroes": "unmap",
	}
	for _, group := range groups {
		node = object{"driver": "throttle", "throttle-group": group, "file": node}
	}
	node["node-name"] = id
	g.monitor.execute(t, "blockdev-add", node)
}

// addPath shows a disk to the guest and returns its address for scan.sh.
func (g *Guest) addPath(t testing.TB, disk Disk, target int) string {
	t.Helper()
	g.monitor.execute(t, "device_add", object{
		"driver": "scsi-hd", "bus": "data.0", "scsi-id": target, "lun": disk.LUN,
		"drive": diskID(disk.LUN), "share-rw": true, "physical_block_size": 4096,
		"vendor": "Msft", "product": "Virtual Disk", "wwn": fmt.Sprintf("0x60022480%08x", disk.LUN),
	})
	return fmt.Sprintf("%d:%d", target, disk.LUN)
}

func (g *Guest) addThrottle(t testing.TB, group string) {
	t.Helper()
	g.monitor.execute(t, "object-add", object{"qom-type": "throttle-group", "id": group})
}

func (g *Guest) setThrottle(t testing.TB, group string, limits Limits) {
	t.Helper()
	g.monitor.execute(t, "qom-set", object{"path": "/objects/" + group, "property": "limits", "value": limits})
}

func (g *Guest) sparse(t testing.TB, name string, bytes int64) string {
	t.Helper()
	path := filepath.Join(g.scratch, name+".raw")
	must(t, os.WriteFile(path, nil, 0o600))
	must(t, os.Truncate(path, bytes))
	return path
}
