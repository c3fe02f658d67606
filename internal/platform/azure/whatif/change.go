// Package whatif gives the gain and the price of one change to a host.
package whatif

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// Change is another VM size, other settings for some disks, or both.
// Empty fields stay as they are.
type Change struct {
	Size string
	// ToNVMe is true if Size has no SCSI controller and the VM uses one now.
	ToNVMe bool
	// UnsureGeneration2 is true if Size needs generation 2, and the VM's generation is unknown.
	UnsureGeneration2 bool
	// Unlisted is true if the catalog does not know whether SAP supports Size for the host.
	Unlisted bool
	TempDisk TempDiskFate
	Licences Licences
	// Disks are the kernel names of the disks that the fields below apply to.
	Disks   []string
	Caching azurevm.Caching
	// Tier is a higher performance tier of Premium SSD.
	Tier string
	// Provisioned is a new rate for each Premium SSD v2 or Ultra Disk.
	Provisioned units.Rate
}

func (c Change) String() string {
	var parts []string
	disks := "the disk"
	if len(c.Disks) > 1 {
		disks = fmt.Sprintf("the %d disks", len(c.Disks))
	}
	switch resize := "resize the VM to " + c.Size; {
	case c.ToNVMe:
		parts = append(parts, resize+" (NVMe only)")
	case c.UnsureGeneration2:
		parts = append(parts, resize+" (generation 2 only)")
	case c.Size != "":
		parts = append(parts, resize)
	}
	if c.Caching != "" {
		parts = append(parts, fmt.Sprintf("set caching %s on %s", c.Caching, disks))
	}
	if c.Tier != "" {
		parts = append(parts, fmt.Sprintf("run %s at performance tier %s", disks, c.Tier))
	}
	if c.Provisioned.Known() {
		parts = append(parts, fmt.Sprintf("provision %s and %.0f MB/s on each of %s",
			c.Provisioned.IOPS, c.Provisioned.Throughput.In(units.MBps), disks))
	}
	return strings.Join(parts, " and ")
}

// Apply models the host after the change. The two hosts share their volumes and devices.
func (c Change) Apply(m *limits.Model) *limits.Model {
	host := *m.Host
	if c.Size == "" || len(c.Disks) > 0 { // a resize alone shares the disks
		host.Disks = slices.Clone(host.Disks)
	}
	if c.Size != "" {
		vm := *host.VM
		size, _ := catalog.Of(m).VM(c.Size)
		vm.Size = stack.Seen(c.Size, "proposed")
		vm.NVMe = size.NVMe && (vm.NVMe || !size.SCSI)
		host.VM = &vm
	}
	for _, disk := range host.DisksUnder(c.Disks) {
		attachment := azurevm.Behind(disk)
		if c.Caching != "" {
			attachment.Caching = c.Caching
		}
		if tier, ok := catalog.Of(m).TierNamed(c.Tier); ok {
			attachment.Tier, attachment.Provisioned = tier.Name, units.Rate{}
		}
		if c.Provisioned.Known() {
			attachment.Provisioned = c.Provisioned
		}
		disk.Attachment.Value = attachment.Listed()
	}
	return m.For(&host)
}

// Outcome is a change with its effects.
type Outcome struct {
	Change
	After *limits.Model
	// PerMonth is the added cost; it is negative for a saving.
	PerMonth stack.Fact[units.Money]
	Lowered  []limits.Drop
}

// Try works out a change's price and the ceilings that it lowers.
func Try(m *limits.Model, change Change) Outcome {
	after := change.Apply(m)
	lowered := limits.Lowered(m, after)
	if change.Size != "" && !slices.ContainsFunc(lowered, func(drop limits.Drop) bool { return !drop.CacheHit }) {
		// A VM's limit that no volume reaches alone may still hold them back together.
		if was, is := allBusy(m), allBusy(after); is.Known() && limits.Falls(was, is) {
			lowered = append(lowered, limits.Drop{Mount: "all volumes together", Before: was, After: is})
		}
	}
	return Outcome{Change: change, After: after, PerMonth: addedCost(m, after, change), Lowered: lowered}
}

// allBusy is what the database's volumes sustain at once.
func allBusy(m *limits.Model) (sum units.Rate) {
	var devices []*stack.Device
	for _, volume := range m.Host.DatabaseVolumes() {
		if volume.Device != nil {
			devices = lists.AppendNew(devices, volume.Device)
		}
	}
	for _, ceiling := range m.Together(devices) {
		sum = sum.Plus(ceiling.Rate)
	}
	return sum
}

// DiskPrice is what a managed disk costs a month.
func DiskPrice(m *limits.Model, attachment azurevm.Attachment) (units.Money, bool) {
	return catalog.Of(m).DiskPrice(attachment.Listed())
}

// DisksPrice adds up DiskPrice. It is unknown if any disk's is.
func DisksPrice(m *limits.Model, disks []*stack.Disk) (units.Money, bool) {
	total := units.Money{Currency: catalog.Of(m).Currency()}
	for _, disk := range disks {
		price, ok := DiskPrice(m, azurevm.Behind(disk))
		if !ok {
			return units.Money{}, false
		}
		total.Amount += price.Amount
	}
	return total, true
}

func addedCost(before, after *limits.Model, change Change) stack.Fact[units.Money] {
	added := units.Money{Currency: catalog.Of(before).Currency()}
	if change.Size != "" {
		was, wasKnown := catalog.Of(before).VMPrice(before.Size.Value.Name)
		now, nowKnown := catalog.Of(before).VMPrice(change.Size)
		if !wasKnown || !nowKnown {
			return stack.Missing[units.Money]("the catalog lacks a price for one of the two sizes")
		}
		added.Amount += now.Amount - was.Amount
	}
	if change.Tier != "" || change.Provisioned.Known() {
		was, wasKnown := DisksPrice(before, before.Host.DisksUnder(change.Disks))
		now, nowKnown := DisksPrice(after, after.Host.DisksUnder(change.Disks))
		if !wasKnown || !nowKnown {
			return stack.Missing[units.Money]("the catalog lacks a price for the disks")
		}
		added.Amount += now.Amount - was.Amount
	}
	return stack.Seen(added, catalog.Of(before).PriceBasis())
}

// AddedCost is the price of a change alone. It is negative for a saving.
func AddedCost(m *limits.Model, change Change) stack.Fact[units.Money] {
	return addedCost(m, change.Apply(m), change)
}
