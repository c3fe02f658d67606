package rules

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/whatif"
)

// This file chooses the new disks for a volume that must be built anew.

// rebuild replaces a whole volume.
func (a *audit) rebuild(volume *stack.Volume) *fix.Fix {
	directories := a.directories(volume)
	role := a.mainRole(volume)
	main := directories[slices.IndexFunc(directories, func(d stack.Directory) bool { return d.Role == role })]
	main.RealPath, main.File = volume.Mount, false
	return a.move(volume, main)
}

func (a *audit) moveHANALog(disk *stack.Disk) *fix.Fix {
	for _, volume := range a.host.VolumesOn(disk) {
		if logs := a.directories(volume, stack.Log); len(logs) > 0 {
			return a.moveOut(volume, logs[0])
		}
	}
	return nil
}

// moveOut gives a directory disks of its own. If its volume holds nothing
// else, the whole volume is replaced.
func (a *audit) moveOut(volume *stack.Volume, directory stack.Directory) *fix.Fix {
	alone := !slices.ContainsFunc(a.directories(volume), func(other stack.Directory) bool { return other.Role != directory.Role })
	if alone && !a.misplaced(volume) {
		return a.rebuild(volume)
	}
	return a.move(volume, directory)
}

func (a *audit) move(from *stack.Volume, directory stack.Directory) *fix.Fix {
	dir := directory.RealPath
	if runbook, ok := a.moves[dir]; ok {
		return runbook
	}
	if a.host.Inferred {
		return &fix.Fix{Downtime: "The database must stop.", Steps: []fix.Step{
			fix.Do("The volume has to be built anew on other disks. Check the host itself for the steps.", fix.Run("sapwood", "check")),
		}}
	}
	if directory.File || dir == "/" {
		return &fix.Fix{Downtime: "The database must stop.", Steps: []fix.Step{
			fix.Do("Stop the database, copy " + dir + " to a data disk, and make " + directory.Path + " lead there. Keep the old copy until the next good backup."),
		}}
	}
	if runbook := a.reuse(from, directory); runbook != nil {
		return runbook
	}
	whole := dir == from.Mount && from.Device != nil && !a.misplaced(from)
	need := a.needOf(from, directory.Role, whole)
	to := fix.NewVolume{Chunk: BestStripe(directory.Role)}
	to.Group, to.LV = a.newNames(directory)
	var notes []string
	if a.host.VM == nil {
		for i := range need.width {
			to.Paths = append(to.Paths, newDiskPath(i))
		}
	} else {
		notes = a.addAzureDisks(&to, need, directory.Role)
		notes = append(notes, a.effectOf(to, from))
	}
	if !whole {
		notes = append(notes, "Choose larger disks if step 2 shows that the directory needs them.")
	}
	if from.Device.Layer(stack.Crypt) != nil {
		notes = append(notes, "The old volume is encrypted by dm-crypt, and these steps leave that out: add it.")
	}
	if slices.ContainsFunc(from.Device.Layers(), isRedundant) {
		notes = append(notes, "The old volume is mirrored or has parity; the new one relies on the disks' own redundancy.")
	}
	runbook := fix.Move(a.host, from, dir, to)
	runbook.Notes = notes
	a.moves[dir] = runbook
	return runbook
}

func isRedundant(device *stack.Device) bool {
	return slices.ContainsFunc(device.Segments, func(s stack.Segment) bool { return s.Layout == stack.Mirrored || s.Layout == stack.Parity })
}

// need is what a new volume must offer.
type need struct {
	width int
	size  units.Bytes
	rate  units.Rate
	sku   stack.SKU
}

const (
	// smallestDisk is P10: below it, Premium SSD has too few IOPS for a database.
	smallestDisk = 128 * units.GiB
	// usualLog is the P20 that Microsoft's ASE layouts give a log.
	usualLog = 512 * units.GiB
)

// HANALeast is Microsoft's minimum for a HANA volume, and zero for other roles.
func HANALeast(role stack.Role) units.Throughput {
	return map[stack.Role]units.Throughput{"hana-data": 400 * units.MBps, "hana-log": 250 * units.MBps}[role]
}

func (a *audit) needOf(from *stack.Volume, role stack.Role, whole bool) need {
	n := need{width: 1, sku: stack.PremiumSSD, size: from.Usage.Value.Used + from.Usage.Value.Used/4}
	if role.Use() == stack.Log {
		n.size = usualLog
	}
	if whole {
		n.size, n.rate = from.Device.Size, a.model.DisksOnly().Ceiling(from.Device).Rate
		disks := a.host.DisksOf(from)
		if stripes := from.Device.Stripes(); stripes.Known {
			n.width = stripes.Value[len(stripes.Value)-1].Width
		}
		if len(disks) > 0 && disks[0].Attachment.Value.SKU.Provisioned() {
			n.sku = disks[0].Attachment.Value.SKU.Type()
		}
	}
	size := catalog.Of(a.model).Size.Value
	if role == "hana-log" && n.sku == stack.PremiumSSD && size.WriteAccelerator != catalog.SupportYes {
		n.sku, n.width = stack.PremiumSSDv2, 1
	}
	partitions := []*stack.Volume{from}
	if whole && role.Use() == stack.Data {
		partitions = a.partitionsOf(from)
	}
	least := shareOf(HANALeastOn(role, a.hanaSize(), n.sku), partitions)
	n.rate = units.Rate{IOPS: max(n.rate.IOPS, least.IOPS), Throughput: max(n.rate.Throughput, least.Throughput)}
	if n.sku == stack.PremiumSSD && len(partitions) == 1 && (role.Use() == stack.Data || role == "hana-log") {
		n.width = max(n.width, 2)
	}
	if role == "hana-log" && n.sku == stack.PremiumSSD && size.WriteAcceleratorDisks > 0 {
		n.width = min(n.width, size.WriteAcceleratorDisks)
	}
	return n
}

// diskFor returns the smallest disk of which need.width meet the need.
func (a *audit) diskFor(n need, role stack.Role) stack.Attachment {
	width := units.Bytes(n.width)
	each := units.Rate{IOPS: n.rate.IOPS / units.IOPS(n.width), Throughput: n.rate.Throughput / units.Throughput(n.width)}
	// The extra GiB is for LVM's own header.
	size := max(smallestDisk, units.Bytes(((n.size+width-1)/width).CeilIn(units.GiB))*units.GiB)
	if size*width <= n.size {
		size += units.GiB
	}
	disk := stack.Attachment{SKU: n.sku, Size: size, Caching: stack.CacheNone, WriteAccelerator: stack.Seen(false, "")}
	if n.sku.Provisioned() {
		disk.Provisioned = units.Rate{IOPS: max(catalog.FreeShare.IOPS, each.IOPS), Throughput: max(catalog.FreeShare.Throughput, each.Throughput)}
		return disk
	}
	for _, tier := range catalog.Of(a.model).Tiers(string(n.sku)) {
		if tier.Size >= size && reaches(tier.Rate, each) {
			disk.Size = tier.Size
			break
		}
	}
	if disk.Size == stack.UncachableFrom && size < stack.UncachableFrom {
		disk.Size -= units.GiB
	}
	if disk.Cachable() {
		disk.Caching = WantedCaching(role)
	}
	disk.WriteAccelerator.Value = role == "hana-log"
	return disk
}

func (a *audit) addAzureDisks(to *fix.NewVolume, n need, role stack.Role) (notes []string) {
	vm := a.host.VM
	for i := range n.width {
		disk := a.diskFor(n, role)
		disk.LUN = a.freeLUN()
		disk.Name = fmt.Sprintf("%s-%s-lun%d", cmp.Or(vm.Name, "vm"), role, disk.LUN)
		device := newDiskPath(i)
		if link := a.host.LinkForLUN(disk.LUN); link.Known {
			device = fix.Text(link.Value)
		}
		to.Disks, to.Paths = append(to.Disks, disk), append(to.Paths, device)
	}
	most := catalog.Of(a.model).Size.Value.MaxDataDisks
	if last := to.Disks[n.width-1].LUN; most > 0 && (len(vm.DataDisks.Value)+n.width > most || last >= mostLUNs) {
		notes = append(notes, fmt.Sprintf("The VM takes only %d data disks, and has %d: first detach unused ones or choose a larger size, "+
			"and check again for free LUNs.", most, len(vm.DataDisks.Value)))
	}
	if n.sku.Provisioned() {
		notes = append(notes, n.sku.Title()+" is not on offer in every region, and mostly needs a VM in a zone. Provision no less than the old disks have.")
	}
	return notes
}

func newDiskPath(i int) fix.Word {
	return fix.Ask(fmt.Sprint("NEW_DISK_", i+1), fmt.Sprintf("the name under /dev of new disk %d, once it is attached", i+1))
}

const mostLUNs = 64

// freeLUN hands out each LUN once, so that all runbooks of a report can be run.
func (a *audit) freeLUN() int {
	for lun := 0; ; lun++ {
		if !a.takenLUNs[lun] &&
			!slices.ContainsFunc(a.host.VM.DataDisks.Value, func(disk stack.Attachment) bool { return disk.LUN == lun }) &&
			!slices.ContainsFunc(a.host.Disks, func(disk stack.Disk) bool { return stack.Is(disk.LUN, lun) }) {
			a.takenLUNs[lun] = true
			return lun
		}
	}
}

var notInLVMName = regexp.MustCompile(`[^A-Za-z0-9_]`)

func (a *audit) newNames(directory stack.Directory) (group, lv string) {
	group, lv, ok := ConventionalNames(directory)
	if !ok {
		name := strings.ReplaceAll(string(directory.Role), "-", "_")
		group, lv = "vg_"+name, "lv_"+notInLVMName.ReplaceAllString(path.Base(directory.RealPath), "_")
	}
	taken := slices.Clone(a.newGroups)
	for _, volume := range a.host.Volumes {
		for _, layer := range volume.Device.Layers() {
			taken = append(taken, layer.Group)
		}
	}
	for base, n := group, 2; slices.Contains(taken, group); n++ {
		group = fmt.Sprint(base, "_", n)
	}
	a.newGroups = append(a.newGroups, group)
	return group, lv
}

// effectOf gives the new volume's price, and its ceiling beside the old one.
func (a *audit) effectOf(to fix.NewVolume, from *stack.Volume) string {
	host := *a.host
	host.Disks = nil
	segment := stack.Segment{Layout: stack.Striped, Width: len(to.Disks), Chunk: to.Chunk}
	for _, attachment := range to.Disks {
		host.Disks = append(host.Disks, stack.Disk{Name: attachment.Name, Kind: stack.DataDisk, Attachment: stack.Seen(attachment, "")})
		segment.Members = append(segment.Members, &stack.Device{Name: attachment.Name, Kind: stack.WholeDisk})
	}
	model, device := a.model.For(&host), &stack.Device{Segments: []stack.Segment{segment}}
	disk := to.Disks[0]
	text := fmt.Sprintf("New: %d × %s of %s", len(to.Disks), cmp.Or(model.Rate(disk).Value.Tier, disk.SKU.Title()), disk.Size)
	if price, ok := whatif.DisksPrice(model, host.DisksUnder(device.DiskNames())); ok {
		text += fmt.Sprintf(", %s a month", price)
	}
	before, after := a.model.Ceiling(from.Device), model.Ceiling(device)
	if after.Basis == limits.AtMost {
		text += ", for at most " + after.String() + "."
	} else {
		text += ", for " + after.String() + "."
	}
	if !before.Exists() {
		return text
	}
	var drops []limits.Drop
	if !reaches(after.Rate, before.Rate) {
		drops = append(drops, limits.Drop{Mount: from.Mount, Before: before.Rate, After: after.Rate})
	}
	hitBefore, hitAfter := a.model.CacheHitCeiling(from.Device), model.CacheHitCeiling(device)
	if !disk.Cached() && !reaches(after.Rate, hitBefore.Rate) && !hitAfter.Exists() {
		drops = append(drops, limits.Drop{Mount: from.Mount, CacheHit: true, Before: hitBefore.Rate, After: after.Rate})
	}
	return text + " " + limits.Downside(drops)
}
