// Package whatif gives the gain and the price of another size or other disk settings for a host.
package whatif

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// Trial is another VM size, other settings for some disks, or both, to be tried on a model.
// Empty fields stay as they are. It has no steps: azurechange makes a change of the one that is chosen.
type Trial struct {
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

func (t Trial) String() string {
	var parts []string
	disks := "the disk"
	if len(t.Disks) > 1 {
		disks = fmt.Sprintf("the %d disks", len(t.Disks))
	}
	switch resize := "resize the VM to " + t.Size; {
	case t.ToNVMe:
		parts = append(parts, resize+" (NVMe only)")
	case t.UnsureGeneration2:
		parts = append(parts, resize+" (generation 2 only)")
	case t.Size != "":
		parts = append(parts, resize)
	}
	if t.Caching != "" {
		parts = append(parts, fmt.Sprintf("set caching %s on %s", t.Caching, disks))
	}
	if t.Tier != "" {
		parts = append(parts, fmt.Sprintf("run %s at performance tier %s", disks, t.Tier))
	}
	if t.Provisioned.Known() {
		parts = append(parts, fmt.Sprintf("provision %s and %.0f MB/s on each of %s",
			t.Provisioned.IOPS, t.Provisioned.Throughput.In(units.MBps), disks))
	}
	return strings.Join(parts, " and ")
}

// Apply models the host under the trial. The two hosts share their volumes and devices.
func (t Trial) Apply(m *limits.Model) *limits.Model {
	host := *m.Host
	if t.Size == "" || len(t.Disks) > 0 { // a resize alone shares the disks
		host.Disks = slices.Clone(host.Disks)
	}
	if t.Size != "" {
		vm := *host.VM
		size, _ := catalog.Of(m).VM(t.Size)
		vm.Size = stack.Seen(t.Size, "proposed")
		vm.NVMe = size.NVMe && (vm.NVMe || !size.SCSI)
		host.VM = &vm
	}
	for _, disk := range host.DisksUnder(t.Disks) {
		attachment := azurevm.Behind(disk)
		if t.Caching != "" {
			attachment.Caching = t.Caching
		}
		if tier, ok := catalog.Of(m).TierNamed(t.Tier); ok {
			attachment.Tier, attachment.Provisioned = tier.Name, units.Rate{}
		}
		if t.Provisioned.Known() {
			attachment.Provisioned = t.Provisioned
		}
		disk.Attachment.Value = attachment.Listed()
	}
	return m.For(&host)
}

// Outcome is a trial with its effects.
type Outcome struct {
	Trial
	After *limits.Model
	// PerMonth is the added cost; it is negative for a saving.
	PerMonth stack.Fact[units.Money]
	Lowered  []limits.Drop
}

// Try works out a trial's price and the ceilings that it lowers.
func Try(m *limits.Model, trial Trial) Outcome {
	if len(trial.Disks) > 0 {
		return try(m, trial)
	}
	type resize string
	outcome := limits.Recall(m, resize(trial.Size), func() Outcome { return try(m, trial) })
	outcome.Trial, outcome.Lowered = trial, slices.Clone(outcome.Lowered)
	return outcome
}

func try(m *limits.Model, trial Trial) Outcome {
	after := trial.Apply(m)
	lowered := limits.Lowered
	if trial.Size != "" {
		lowered = limits.LoweredByResize
	}
	return Outcome{Trial: trial, After: after, PerMonth: addedCost(m, after, trial), Lowered: lowered(m, after)}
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

func addedCost(before, after *limits.Model, trial Trial) stack.Fact[units.Money] {
	added := units.Money{Currency: catalog.Of(before).Currency()}
	if trial.Size != "" {
		was, wasKnown := catalog.Of(before).VMPrice(before.Size.Value.Name)
		now, nowKnown := catalog.Of(before).VMPrice(trial.Size)
		if !wasKnown || !nowKnown {
			return stack.Missing[units.Money]("the catalog lacks a price for one of the two sizes")
		}
		added.Amount += now.Amount - was.Amount
	}
	if trial.Tier != "" || trial.Provisioned.Known() {
		was, wasKnown := DisksPrice(before, before.Host.DisksUnder(trial.Disks))
		now, nowKnown := DisksPrice(after, after.Host.DisksUnder(trial.Disks))
		if !wasKnown || !nowKnown {
			return stack.Missing[units.Money]("the catalog lacks a price for the disks")
		}
		added.Amount += now.Amount - was.Amount
	}
	return stack.Seen(added, catalog.Of(before).PriceBasis())
}

// AddedCost is the price of a trial alone. It is negative for a saving.
func AddedCost(m *limits.Model, trial Trial) stack.Fact[units.Money] {
	return addedCost(m, trial.Apply(m), trial)
}
