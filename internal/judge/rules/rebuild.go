package rules

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// This file chooses the new disks for a volume that must be built anew.

// rebuild replaces a whole volume.
func (a *Audit) rebuild(volume *stack.Volume) *fix.Fix {
	directories := a.Directories(volume)
	role := a.mainRole(volume)
	main := directories[slices.IndexFunc(directories, func(d stack.Directory) bool { return d.Role == role })]
	main.RealPath, main.File = volume.Mount, false
	return a.move(volume, main)
}

// MoveOut gives a directory disks of its own. If its volume holds nothing
// else, the whole volume is replaced.
func (a *Audit) MoveOut(volume *stack.Volume, directory stack.Directory) *fix.Fix {
	alone := !slices.ContainsFunc(a.Directories(volume), func(other stack.Directory) bool { return other.Role != directory.Role })
	if alone && !a.Misplaced(volume) {
		return a.rebuild(volume)
	}
	return a.move(volume, directory)
}

func (a *Audit) move(from *stack.Volume, directory stack.Directory) *fix.Fix {
	dir := directory.RealPath
	if runbook, ok := a.runbooks[dir]; ok {
		return runbook
	}
	if a.Site().OnWindows() {
		return &fix.Fix{Downtime: "The database must stop.", Steps: []fix.Step{
			fix.Do("Build a new volume on other disks, in Storage Spaces if they are several: a simple space with one column for each disk."),
			fix.Do("Stop the SAP system and the database, and copy the files to it. Keep the old disks until the next good backup."),
		}}
	}
	if a.Host.Inferred {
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
	whole := dir == from.Mount && from.Device != nil && !a.Misplaced(from)
	to := fix.NewVolume{Chunk: a.need(directory.Role).Stripe.ToBuild()}
	to.Group, to.LV = a.newNames(directory)
	notes := a.findDisks(Order{From: from, Role: directory.Role, Whole: whole}, &to)
	if !whole {
		notes = append(notes, "Choose larger disks if step 2 shows that the directory needs them.")
	}
	if from.Device.Layer(stack.Crypt) != nil {
		notes = append(notes, "The old volume is encrypted by dm-crypt, and these steps leave that out: add it.")
	}
	if slices.ContainsFunc(from.Device.Layers(), isRedundant) {
		notes = append(notes, "The old volume is mirrored or has parity; the new one relies on the disks' own redundancy.")
	}
	runbook := fix.Move(a.Site(), from, dir, to)
	runbook.Notes = notes
	a.runbooks[dir] = runbook
	return runbook
}

func (a *Audit) findDisks(order Order, to *fix.NewVolume) (notes []string) {
	order.Width, order.Partitions = 1, []*stack.Volume{order.From}
	if stripes := order.From.Device.Stripes(); order.Whole && stripes.Known {
		order.Width = stripes.Value[len(stripes.Value)-1].Width
	}
	isData := order.Role.Use() == stack.Data
	if order.Whole && isData {
		order.Partitions = a.PartitionsOf(order.From)
	}
	switch {
	case a.platform.Disks != nil:
		return a.platform.Disks.Buy(a, order, to)
	case a.need(order.Role).OneDisk:
		order.Width = 1
	case isData && len(order.Partitions) == 1:
		order.Width = max(order.Width, 2)
	}
	for i := range order.Width {
		to.Paths = append(to.Paths, NewDiskPath(i))
	}
	return nil
}

func isRedundant(device *stack.Device) bool {
	return slices.ContainsFunc(device.Segments, func(s stack.Segment) bool { return s.Layout == stack.Mirrored || s.Layout == stack.Parity })
}

// NewDiskPath asks for the name of a new disk, counted from 0.
func NewDiskPath(i int) fix.Word {
	return fix.Ask(fmt.Sprint("NEW_DISK_", i+1), fmt.Sprintf("the name under /dev of new disk %d, once it is attached", i+1))
}

// FreeLUN hands out each LUN once, so that all runbooks of a report can be run.
func (a *Audit) FreeLUN() int {
	for lun := 0; ; lun++ {
		if !a.takenLUNs[lun] &&
			!slices.ContainsFunc(a.Host.VM.DataDisks.Value, func(disk stack.Attachment) bool { return disk.LUN == lun }) &&
			!slices.ContainsFunc(a.Host.Disks, func(disk stack.Disk) bool { return stack.Is(disk.LUN, lun) }) {
			a.takenLUNs[lun] = true
			return lun
		}
	}
}

var notInLVMName = regexp.MustCompile(`[^A-Za-z0-9_]`)

func (a *Audit) newNames(directory stack.Directory) (group, lv string) {
	group, lv, ok := a.Set.ConventionalNames(directory)
	if !ok {
		name := strings.ReplaceAll(string(directory.Role), "-", "_")
		group, lv = "vg_"+name, "lv_"+notInLVMName.ReplaceAllString(path.Base(directory.RealPath), "_")
	}
	taken := slices.Clone(a.newGroups)
	for _, volume := range a.Host.Volumes {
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
