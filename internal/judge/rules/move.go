package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"sapwood/internal/base/lazy"
	"sapwood/internal/base/units"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// This file says what a volume that must be built anew has to offer. The platform's Planner chooses its disks.

// rebuild replaces a whole volume.
func (a *Audit) rebuild(volume *stack.Volume) (*change.Change, *fix.Fix) {
	directories := a.Directories(volume)
	role := a.mainRole(volume)
	main := directories[slices.IndexFunc(directories, func(d stack.Directory) bool { return d.Role == role })]
	main.RealPath, main.File = volume.Mount, false
	return a.move(volume, main)
}

// MoveOut gives a directory disks of its own. If its volume holds nothing
// else, the whole volume is replaced. Where no step can be given, there is advice.
func (a *Audit) MoveOut(volume *stack.Volume, directory stack.Directory) (*change.Change, *fix.Fix) {
	alone := !slices.ContainsFunc(a.Directories(volume), func(other stack.Directory) bool { return other.Role != directory.Role })
	if alone && !a.Misplaced(volume) {
		return a.rebuild(volume)
	}
	for _, other := range a.Directories(volume, stack.Data, stack.Log) {
		// Data and log do not part if one moves with the other inside.
		switch uses := []stack.Use{directory.Role.Use(), other.Role.Use()}; {
		case a.Misplaced(volume) || !slices.Contains(uses, stack.Data) || !slices.Contains(uses, stack.Log):
		case other.RealPath == directory.RealPath:
			return nil, &fix.Fix{Downtime: "The database must stop.", Steps: []fix.Step{fix.Do("Data and log lie in one directory, " + directory.Path +
				", so no mount can part them. Give the log a directory on a volume of its own, and move its files there by the database's own means.")}}
		case stack.Within(other.RealPath, directory.RealPath):
			return a.move(volume, other)
		}
	}
	return a.move(volume, directory)
}

// purchase is the disks for one move, once somebody asks.
type purchase struct {
	target change.Target
	get    func() (change.Purchase, error)
}

func (a *Audit) move(from *stack.Volume, directory stack.Directory) (*change.Change, *fix.Fix) {
	dir := directory.RealPath
	stopped := func(steps ...fix.Step) *fix.Fix { return &fix.Fix{Downtime: "The database must stop.", Steps: steps} }
	switch {
	case a.Site().OnWindows():
		return nil, stopped(
			fix.Do("Build a new volume on other disks, in Storage Spaces if they are several: a simple space with one column for each disk."),
			fix.Do("Stop the SAP system and the database, and copy the files to it. Keep the old disks until the next good backup."))
	case a.Host.Inferred:
		return nil, stopped(fix.Do("The volume has to be built anew on other disks. Check the host itself for the steps.", fix.Run("sapwood", "check")))
	case directory.File || dir == "/":
		return nil, stopped(fix.Do("Stop the database, copy " + dir + " to a data disk, and make " + directory.Path + " lead there. Keep the old copy until the next good backup."))
	case len(from.Directories) > 0 && a.standsEmpty(from, directory.Role):
		return nil, Advice("The volume is empty, and its SID has no files on this host: there is nothing to copy. " +
			"If it is needed, build it anew before a database uses it.")
	}
	if reuse := a.reuse(from, directory); reuse != nil {
		return reuse, nil
	}
	if kept := a.protectionOf(from); kept != unprotected {
		return nil, stopped(
			fix.Do(from.Mount+" is "+kept.String()+", and sapwood cannot set that up: build the new volume yourself, on other disks and in the same way."),
			fix.Do("Stop the SAP system and the database, and copy "+dir+" to it. Keep the old copy until the next good backup."))
	}
	return a.Once(dir, func() *change.Change {
		target, text := change.Target{Kind: change.OfDirectory, Name: dir}, "Move "+dir+" to a volume of its own, on new disks."
		if dir == from.Mount {
			target.Kind, text = change.OfVolume, "Build "+dir+" anew, on new disks."
		}
		buy := sync.OnceValues(func() (change.Purchase, error) { return a.buy(target, a.orderFor(from, directory)) })
		a.purchases = append(a.purchases, purchase{target, buy})
		return &change.Change{Target: target, Text: text, Outage: change.Database, Plan: func() (change.Work, error) {
			to, err := buy()
			if err != nil {
				return change.Work{}, err
			}
			return change.Move(a.Site(), from, dir, to), nil
		}}
	}), nil
}

// protection is what guards a volume's files, and would be missing from a new one.
type protection int

const (
	unprotected protection = iota
	byEncryption
	bySharing
	byMirror
)

func (p protection) String() string {
	return [...]string{"unprotected", "encrypted by dm-crypt", "on disks that several VMs share", "mirrored or has parity"}[p]
}

func (a *Audit) protectionOf(volume *stack.Volume) protection {
	switch {
	case volume.Encrypted():
		return byEncryption
	case a.Host.AnyDiskUnder(volume.Device, func(disk *stack.Disk) bool { return disk.Attachment.Value.Shared }):
		return bySharing
	case a.platform.Planner == nil && slices.ContainsFunc(volume.Device.Layers(), isRedundant): // only a cloud's disks are known to have copies
		return byMirror
	}
	return unprotected
}

// usualLog is what Microsoft's layouts for ASE give a log, and the most that SAP asks for HANA's.
const usualLog = 512 * units.GiB

func (a *Audit) orderFor(from *stack.Volume, directory stack.Directory) Order {
	role, used := directory.Role, from.Usage.Value.Used
	order := Order{From: from, Directory: directory, Size: used + used/4, Width: 1, Stripe: a.need(role).Stripe.ToBuild(), Partitions: []*stack.Volume{from}}
	order.Whole = directory.RealPath == from.Mount && from.Device != nil && !a.Misplaced(from)
	switch memory := a.Set.NeedsOf(role.Database()).Memory; {
	case order.Whole:
		order.Size = max(from.Device.Size, used+used/50)
		if stripes := from.Device.Stripes(); stripes.Known {
			order.Width = stripes.Value[len(stripes.Value)-1].Width
		}
		if role.Use() == stack.Data {
			order.Partitions = a.PartitionsOf(from)
		}
	case role.Use() == stack.Log:
		order.Size = usualLog
	case role.Use() == stack.Data && memory != nil:
		order.Size = max(order.Size, memory(a.Host))
	}
	return order
}

// buy leaves alone the LUNs and names of the moves that are planned before it, so that all fixes of a report can be run.
func (a *Audit) buy(target change.Target, order Order) (to change.Purchase, err error) {
	var groups []string
	for _, other := range a.purchases {
		if other.target.Compare(target) < 0 {
			earlier, _ := other.get()
			groups, order.Taken = append(groups, earlier.Group), append(order.Taken, earlier.Disks...)
		}
	}
	if a.platform.Planner == nil {
		to = a.anyDisks(order)
	} else if to, err = a.platform.Planner.Disks(a, order); err != nil {
		return to, err
	}
	to.Chunk = order.Stripe
	to.Group, to.LV = a.newNames(order.Directory, groups)
	if !order.Whole {
		to.Notes = append(to.Notes, "Choose larger disks if du shows that "+order.Directory.RealPath+" needs them.")
	}
	if slices.ContainsFunc(order.From.Device.Layers(), isRedundant) {
		to.Notes = append(to.Notes, order.From.Mount+" is mirrored or has parity; the new volume relies on the disks' own redundancy.")
	}
	return to, nil
}

// anyDisks are those that a person adds, where sapwood knows no offers.
func (a *Audit) anyDisks(order Order) (to change.Purchase) {
	role := order.Directory.Role
	switch {
	case a.need(role).OneDisk:
		order.Width = 1
	case role.Use() == stack.Data && len(order.Partitions) == 1:
		order.Width = max(order.Width, 2)
	}
	for range order.Width {
		name, path := order.NextDisk(a.Host, len(to.Disks))
		to.Paths, to.Disks = append(to.Paths, path), append(to.Disks, stack.Disk{Name: name, Size: order.Size / units.Bytes(order.Width)})
	}
	return to
}

// NextDisk names one of the order's disks, counted from 0, and asks for its name under /dev.
func (o Order) NextDisk(host *stack.Host, i int) (name string, path fix.Word) {
	number := len(o.Taken) + i + 1
	for _, disk := range host.Disks {
		if disk.Claim.OriginKind() == stack.OriginPlanned && strings.HasPrefix(disk.Name, "new") {
			number++
		}
	}
	return fmt.Sprint("new", number), fix.Ask(fmt.Sprint("NEW_DISK_", number),
		fmt.Sprintf("the name under /dev of new disk %d for %s, once it is attached", i+1, o.Directory.RealPath))
}

func isRedundant(device *stack.Device) bool {
	return slices.ContainsFunc(device.Segments, func(s stack.Segment) bool { return s.Layout == stack.Mirrored || s.Layout == stack.Parity })
}

var notInLVMName = lazy.Compile(`[^A-Za-z0-9_]`)

func (a *Audit) newNames(directory stack.Directory, taken []string) (group, lv string) {
	group, lv, ok := a.Set.ConventionalNames(directory)
	if !ok {
		name := strings.ReplaceAll(string(directory.Role), "-", "_")
		group, lv = "vg_"+name, "lv_"+notInLVMName.ReplaceAllString(path.Base(directory.RealPath), "_")
	}
	for _, disk := range a.Host.Disks {
		taken = append(taken, disk.Claim.Value.Group)
	}
	for _, volume := range a.Host.Volumes {
		for _, layer := range volume.Device.Layers() {
			taken = append(taken, layer.Group)
		}
	}
	for base, n := group, 2; slices.Contains(taken, group); n++ {
		group = fmt.Sprint(base, "_", n)
	}
	return group, lv
}
