package stack

import (
	"sapwood/internal/base/lists"
	"sapwood/internal/model/history"
)

// LoadOn returns the load of disks together, or nil if the history lacks one of them.
func (h *Host) LoadOn(disks ...*Disk) *history.Series {
	return history.Sum(lists.Map(disks, func(disk *Disk) *history.Series { return h.History.Of(disk.Name) })...)
}
