package vsphere

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/vsphere/vspherevm"
)

// Join gives a host the newest view of vSphere, whole, and finds the
// virtual disk behind each of the guest's. The inputs come newest first.
func (*inventories) Join(joined *collect.Facts, inputs []*collect.Facts, r *assemble.Referee) {
	host := &joined.Host
	views := lists.Filter(inputs, func(facts *collect.Facts) bool {
		return vspherevm.Of(&facts.Host) != nil && vspherevm.Of(&facts.Host).Disks.Known
	})
	if len(views) == 0 {
		return
	}
	r.OverruleAlike(views, func(*stack.Host) bool { return true })
	vm := *vspherevm.Of(&views[0].Host)
	vm.Disks.Value = slices.Clone(vm.Disks.Value)
	for _, other := range views[1:] {
		if assemble.SameAge(views[0].Source, other.Source) {
			reconcilePolicies(vm.Disks.Value, views[0].Source, other)
		}
	}
	if vspherevm.Of(host) != nil {
		vm.Guest = vspherevm.Of(host).Guest
	}
	host.Own = &vm
	if unmatched := matchVirtualDisks(host); len(unmatched) > 0 {
		host.Gaps = append(host.Gaps, fmt.Sprintf("No virtual disk was matched to %s. Set disk.EnableUUID to TRUE on the VM if it is not, "+
			"power it off and on, and collect both sides on one day.", strings.Join(unmatched, ", ")))
	}
}

func reconcilePolicies(disks []vspherevm.VirtualDisk, source stack.Source, other *collect.Facts) {
	for i := range disks {
		for _, rival := range vspherevm.Of(&other.Host).Disks.Value {
			if disk := &disks[i]; disk.Label == rival.Label && disk.Policy.Known && rival.Policy.Known && disk.Policy.Value != rival.Policy.Value {
				disk.Policy = stack.Missing[vspherevm.Policy](fmt.Sprintf("%s and %s disagree on the policy of %s", source.Label(), other.Source.Label(), disk.Label))
			}
		}
	}
}

// diskMatcher pairs a guest's disks with virtual ones.
type diskMatcher struct {
	host *stack.Host
	// controllers maps the kernel's names to vSphere's, as pairs show them.
	controllers map[string]string
}

// matchVirtualDisks goes by UUID, and otherwise by size and unit where only one
// pair fits. It never goes by a controller's number, which Linux gives in its
// own order. It returns the disks that are left over.
func matchVirtualDisks(host *stack.Host) (unmatched []string) {
	m := diskMatcher{host, map[string]string{}}
	m.pair(func(disk *stack.Disk, virtual *vspherevm.VirtualDisk) bool {
		return virtual.UUID != "" && virtual.UUID == vspherevm.Of(host).Guest[disk.Name].WWN
	})
	for m.pair(m.fits) { // each pair can reveal a controller, and so more pairs
		continue
	}
	return lists.Map(m.open(), func(disk *stack.Disk) string { return disk.Name })
}

func (m diskMatcher) open() []*stack.Disk {
	var disks []*stack.Disk
	for i := range m.host.Disks {
		disk := &m.host.Disks[i]
		if _, seen := vspherevm.Of(m.host).Guest[disk.Name]; seen && vspherevm.Of(m.host).VirtualDisk(disk.Name) == nil {
			disks = append(disks, disk)
		}
	}
	return disks
}

func (m diskMatcher) fits(disk *stack.Disk, virtual *vspherevm.VirtualDisk) bool {
	guest := vspherevm.Of(m.host).Guest[disk.Name]
	if disk.Size != virtual.Size || guest.WWN != "" && virtual.UUID != "" || guest.Target.Known && guest.Target.Value != virtual.Unit ||
		assemble.Differ(string(guest.Controller.Kind), string(virtual.Controller.Kind)) {
		return false
	}
	for kernelName, name := range m.controllers {
		// Linux makes a host of every ATA port, so only a disk with a target shows its controller.
		if guest.Target.Known && (kernelName == guest.Controller.Name) != (name == virtual.Controller.Name) {
			return false
		}
	}
	return true
}

// pair joins the disks that fit only each other, and reports whether it found any.
func (m diskMatcher) pair(fit func(*stack.Disk, *vspherevm.VirtualDisk) bool) (found bool) {
	vm := vspherevm.Of(m.host)
	options, suitors := map[string][]*vspherevm.VirtualDisk{}, map[*vspherevm.VirtualDisk]int{}
	open := m.open()
	for _, disk := range open {
		for i := range vm.Disks.Value {
			if virtual := &vm.Disks.Value[i]; virtual.Device == "" && fit(disk, virtual) {
				options[disk.Name] = append(options[disk.Name], virtual)
				suitors[virtual]++
			}
		}
	}
	for _, disk := range open {
		if fitting := options[disk.Name]; len(fitting) == 1 && suitors[fitting[0]] == 1 {
			fitting[0].Device, found = disk.Name, true
			if guest := vm.Guest[disk.Name]; guest.Target.Known {
				m.controllers[guest.Controller.Name] = fitting[0].Controller.Name
			}
		}
	}
	return found
}
