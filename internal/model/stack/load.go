package stack

import (
	"sapwood/internal/base/lists"
	"sapwood/internal/model/history"
)

// LoadOf returns what a volume was asked for over time, or nil. own is false
// where only its disks were recorded, and another volume shares them.
func (h *Host) LoadOf(volume *Volume) (load *history.Series, own bool) {
	if volume.Device != nil {
		if load = h.History.Of(volume.Device.Name); load != nil {
			return load, true
		}
	}
	disks := h.DisksOf(volume)
	others := lists.Filter(h.VolumesOn(disks...), func(other *Volume) bool { return other.Device.Name != volume.Device.Name })
	return h.LoadOn(disks...), len(others) == 0
}

// LoadOn returns the load of disks together, or nil if the history lacks one of them.
func (h *Host) LoadOn(disks ...*Disk) *history.Series {
	return history.Sum(lists.Map(disks, func(disk *Disk) *history.Series { return h.History.Of(disk.Name) })...)
}
