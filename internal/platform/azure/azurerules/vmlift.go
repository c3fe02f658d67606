package azurerules

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/whatif"
)

// This file finds the cheapest ways to lift the limit that vm-limit reports.

// lift is a change with what the volumes at the limit deliver after it.
type lift struct {
	whatif.Outcome
	through  units.Rate
	doubtful bool
}

// covers reports whether w goes as far as other, and asks no more of the host.
func (w lift) covers(other lift) bool {
	return rules.Reaches(w.through, other.through) && (!w.Conditional() || other.Conditional()) && (w.Caching == "" || other.Caching != "") &&
		(w.Licences.AddedVCPUs == 0 || other.Licences.AddedVCPUs > 0)
}

// noticeable is the least gain for which a partial lift is worth naming.
const noticeable = 1.25

// trial names a change that the search has modelled.
type trial struct {
	size    string
	caching azurevm.Caching
}

func tryLift(a *rules.Audit, s vmBottleneck, change whatif.Change, enough func(units.Rate) bool) (lift, bool) {
	key := trial{change.Size, change.Caching}
	if s.tried[key] == nil {
		s.tried[key] = change.Apply(a.Model).Together(s.devices)
	}
	var w lift
	for _, ceiling := range s.tried[key] {
		if len(ceiling.MissingFigures()) > 0 {
			return lift{}, false // an unknown limit could undo the gain
		}
		w.through, w.doubtful = w.through.Plus(ceiling.Rate), w.doubtful || ceiling.Basis == limits.Doubtful
	}
	if !enough(w.through) {
		return lift{}, false
	}
	w.Change = change
	return w, true
}

// cheapestResize tries each size with the caches as they are, then, if allowed, without them.
func cheapestResize(a *rules.Audit, s vmBottleneck, resizes []whatif.Change, mayUncache bool, enough func(units.Rate) bool) (lift, bool) {
	uncaching, cached := s.uncaching, len(s.uncaching.Disks) > 0
	for _, resize := range resizes {
		size, _ := catalog.Of(a.Model).VM(resize.Size)
		if !enough(mostThrough(size)) {
			continue
		}
		if !cached || size.Cached.Known() && enough(size.Cached.Plus(s.pastCache)) {
			if w, ok := tryLift(a, s, resize, enough); ok {
				return w, true
			}
		}
		if cached && mayUncache {
			resize.Disks, resize.Caching = uncaching.Disks, uncaching.Caching
			if w, ok := tryLift(a, s, resize, enough); ok {
				return w, true
			}
		}
	}
	return lift{}, false
}

// mostThrough is an upper bound that spares modelling most sizes.
func mostThrough(size catalog.VMSize) units.Rate {
	var most units.Rate
	for _, rate := range []units.Rate{size.Remote.Uncached, size.Remote.UltraV2, size.RemoteNVMe.Uncached, size.RemoteNVMe.UltraV2} {
		most = units.Rate{IOPS: max(most.IOPS, rate.IOPS), Throughput: max(most.Throughput, rate.Throughput)}
	}
	return most
}

// lifts returns the distinct answers, cheapest first: no cache, the cheapest
// size that helps more, the cheapest that lifts the limit whole, and the cheapest
// that does so, or else helps, with no condition on the VM and, if possible, the same caches.
// Where licences go by cores, it also seeks sizes that add none.
func lifts(a *rules.Audit, s vmBottleneck) []lift {
	whole := func(rate units.Rate) bool { return rules.Reaches(rate, s.disks) }
	today := s.through
	helps := func(rate units.Rate) bool {
		return whole(rate) || rules.Reaches(rate, today) &&
			(rate.IOPS >= noticeable*today.IOPS && today.IOPS < s.disks.IOPS ||
				rate.Throughput >= noticeable*today.Throughput && today.Throughput < s.disks.Throughput)
	}
	var ways []lift
	add := func(w lift, ok bool) {
		if !ok || slices.ContainsFunc(ways, func(other lift) bool { return other.covers(w) }) {
			return
		}
		w.Outcome = whatif.Try(a.Model, w.Change)
		ways = slices.DeleteFunc(ways, func(other lift) bool {
			return other.Size != "" && w.covers(other) && w.PerMonth.Known && w.PerMonth.Value.Amount <= other.PerMonth.Value.Amount
		})
		ways = append(ways, w)
	}
	var cached bool
	s.tried = map[trial][]limits.Ceiling{}
	if s.uncaching, cached = whatif.Uncaching(a.Model, s.devices...); cached {
		if add(tryLift(a, s, s.uncaching, helps)); len(ways) > 0 {
			today = ways[0].through // a resize must beat what costs nothing
		}
	}
	for _, device := range s.devices {
		if slices.ContainsFunc(device.DiskNames(), func(name string) bool { return !slices.Contains(s.uncaching.Disks, name) }) {
			s.pastCache = s.pastCache.Plus(a.Model.DisksOnly().Ceiling(device).Rate)
		}
	}
	resizes := whatif.Resizes(a.Model)
	add(cheapestResize(a, s, resizes, true, helps))
	add(cheapestResize(a, s, resizes, true, whole))
	if addsLicences := func(c whatif.Change) bool { return c.Licences.AddedVCPUs > 0 }; slices.ContainsFunc(resizes, addsLicences) {
		sameCores := slices.DeleteFunc(slices.Clone(resizes), addsLicences)
		add(cheapestResize(a, s, sameCores, true, helps))
		add(cheapestResize(a, s, sameCores, true, whole))
	}
	certain := slices.DeleteFunc(resizes, whatif.Change.Conditional)
	plain, ok := cheapestResize(a, s, certain, false, whole)
	if !ok {
		plain, ok = cheapestResize(a, s, certain, true, whole)
	}
	if !ok {
		plain, ok = cheapestResize(a, s, certain, true, helps)
	}
	add(plain, ok)
	return ways
}

const nvmePrerequisites = "On a size marked NVMe only, the host will not boot unless it first has: a generation 2 VM without Azure Disk Encryption, " +
	"the nvme driver in the initial RAM disk, nvme_core.io_timeout=240 on the kernel's command line, " +
	"and no /dev/sdX or /dev/disk/azure/scsi name in fstab, LVM filters or the cluster."

func liftVMLimit(a *rules.Audit, s vmBottleneck) *fix.Fix {
	ways := lifts(a, s)
	if len(ways) == 0 {
		return &fix.Fix{Steps: []fix.Step{fix.Do("No size in the catalog that SAP supports and this VM can take lifts this limit. Buy no faster disks for this VM.")}}
	}
	// The commands are for the cheapest of the ways that go furthest, and change least.
	chosen := 0
	for i, w := range ways {
		if !rules.Reaches(ways[chosen].through, w.through) || ways[chosen].Size != "" && rules.Reaches(w.through, ways[chosen].through) {
			chosen = i
		}
	}
	runbook := runbookFor(a, ways[chosen].Change)
	if slices.ContainsFunc(ways, func(w lift) bool { return w.ToNVMe }) {
		runbook.Notes = append(runbook.Notes, nvmePrerequisites)
	}
	if stack.Is(azurevm.GenerationOf(a.Host), azurevm.Generation1) {
		runbook.Notes = append(runbook.Notes, "This is a generation 1 VM, so sizes that need generation 2 are left out.")
	}
	for i, w := range ways {
		runbook.Notes = append(runbook.Notes, fmt.Sprintf("Way %c: %s", 'A'+i, describeLift(a, w)))
		if i != chosen && w.Size == "" {
			runbook.Asides = append(runbook.Asides, fix.Aside(fmt.Sprintf("For way %c", 'A'+i), "the same steps, with this change instead.", actionsOf(a, w.Change)...))
		}
	}
	runbook.Notes = append(runbook.Notes, fmt.Sprintf("The steps are for way %c. Act only if the load reaches the limit.", 'A'+chosen))
	return runbook
}

func describeLift(a *rules.Audit, w lift) string {
	text := w.String() + ", for " + w.through.String()
	if w.doubtful {
		text += " by a doubtful figure"
	}
	text += "; " + limits.PriceText(w.PerMonth) + ". " + limits.Downside(w.Lowered)
	if w.Caching != "" && slices.ContainsFunc(a.Host.DisksUnder(w.Disks), func(disk *stack.Disk) bool { return slices.ContainsFunc(a.RolesOn(disk), isCachedData) }) {
		text += " disk-caching will then warn."
	}
	return strings.Join(append([]string{text}, w.Cautions()...), " ")
}

func recached(a *rules.Audit, change whatif.Change) (disks []*stack.Disk, wanted []azurevm.Attachment) {
	for _, disk := range a.Host.DisksUnder(change.Disks) {
		attachment := azurevm.Behind(disk)
		attachment.Caching = change.Caching
		disks, wanted = append(disks, disk), append(wanted, attachment)
	}
	return disks, wanted
}

func actionsOf(a *rules.Audit, change whatif.Change) []fix.Action {
	var actions []fix.Action
	_, wanted := recached(a, change)
	for _, attachment := range wanted {
		actions = append(actions, azurefix.Reattach{VM: a.Host.VM, Disk: attachment})
	}
	if change.Size != "" {
		actions = append(actions, azurefix.Resize{VM: a.Host.VM, Size: change.Size, Controller: map[bool]string{true: "NVMe"}[change.ToNVMe]})
	}
	return actions
}

func runbookFor(a *rules.Audit, change whatif.Change) *fix.Fix {
	disks, wanted := recached(a, change)
	if change.Size == "" {
		return azurefix.Reattachment(a.Site(), disks, wanted)
	}
	prepare := beforeResize(a, change)
	back := "size " + a.Model.Size.Value.Name
	if change.ToNVMe {
		back += ", controller SCSI"
	}
	if change.TempDisk != whatif.TempDiskKept {
		back += ", the temp disk in use as it was"
	}
	if len(disks) > 0 {
		back += " and " + azurefix.SettingsOf(disks)
		prepare = append(prepare, azurefix.ConfirmDisks(a.Host, disks))
	}
	return azurefix.WithVMStopped(a.Site(), prepare, fix.Do("Make the change.", actionsOf(a, change)...), back)
}

// beforeResize checks what could bar the new size, and then prepares the host for it.
func beforeResize(a *rules.Audit, change whatif.Change) []fix.Step {
	var steps []fix.Step
	if change.UnsureGeneration2 {
		const say = "Go on only if the VM is of generation 2: its OS disk's hyperVGeneration is V2, and it boots through UEFI."
		step := fix.Do(say, fix.Run("ls", "-d", "/sys/firmware/efi"))
		if a.Site().OnWindows() || a.Host.VM.Deallocated {
			step = fix.ByHand(say)
		}
		steps = append(steps, step)
	}
	offered := "Confirm that the size is on offer in this zone, and within the quota."
	if size, _ := catalog.Of(a.Model).VM(change.Size); size.Generation1 == catalog.SupportUnknown {
		offered = "Confirm that the size is on offer in this zone, and suits the VM's generation and quota."
	}
	steps = append(steps, fix.Do(offered, azurefix.ListSizes{VM: a.Host.VM, Size: change.Size}))
	if change.TempDisk == whatif.TempDiskTurnsRaw {
		steps = append(steps, fix.ByHand("Ask Microsoft whether this VM can be resized in place: from a SCSI temp disk, it names the preview feature VMTempDiskResizePreview or a new VM."))
	}
	if change.TempDisk != whatif.TempDiskKept {
		steps = append(steps, leaveTempDisk(a, change.TempDisk)...)
	}
	if change.ToNVMe {
		steps = append(steps, fix.ByHand("Make the host ready for NVMe, as listed above, and prove it with a reboot."))
	}
	return steps
}

func leaveTempDisk(a *rules.Audit, fate whatif.TempDiskFate) []fix.Step {
	steps := []fix.Step{fix.ByHand(fate.Caution() + " Have neither waagent (ResourceDisk.Format, ResourceDisk.EnableSwap) nor cloud-init set it up.")}
	var edits []fix.Action
	for _, entry := range whatif.FstabOnTempDisk(a.Host) {
		// An edit goes by the target, which all lines for swap share.
		if !slices.ContainsFunc(a.Host.Fstab.Value, func(other stack.FstabEntry) bool { return other.Target == entry.Target && other.Line != entry.Line }) {
			edits = append(edits, fix.EditFstabLine{Entry: entry, CommentOut: true})
		}
	}
	if len(edits) > 0 {
		steps = append(steps, fix.Do("Comment out the temp disk's lines in fstab.", edits...))
	}
	return steps
}

func isCachedData(role stack.Role) bool {
	return role.Use() == stack.Data && cacheAdviceOf(role).none == rules.Warn
}
