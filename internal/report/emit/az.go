package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// options quotes pairs of option and value, and keeps each pair on one line.
func options(pairs ...string) Command {
	var command Command
	for pair := range slices.Chunk(pairs, 2) {
		command = append(command, words(pair...).String())
	}
	return command
}

// azCommand names the subscription, since the default one may hold a VM of the same name.
func azCommand(vm *stack.VM, verb string, target Command, pairs ...string) Command {
	if vm.Subscription != "" {
		pairs = slices.Concat(pairs, []string{"--subscription", vm.Subscription})
	}
	return slices.Concat(Command{"az " + verb}, target, options(pairs...))
}

func (a *asked) azVM(vm *stack.VM, verb string, pairs ...string) Command {
	return azCommand(vm, "vm "+verb, Command{"-g " + a.sh(groupOf(vm)), "-n " + a.sh(nameOf(vm))}, pairs...)
}

func (a *asked) azDisk(vm *stack.VM, disk stack.Attachment, verb string, pairs ...string) Command {
	return azCommand(vm, "disk "+verb, Command{"-g " + a.sh(diskGroup(vm, disk)), "-n " + a.sh(diskName(disk))}, pairs...)
}

func (a *asked) azVMDisk(vm *stack.VM, verb string, disk fix.Word) Command {
	return azCommand(vm, "vm disk "+verb, Command{"-g " + a.sh(groupOf(vm)), "--vm-name " + a.sh(nameOf(vm)), "--name " + a.sh(disk)})
}

func (a *asked) az(action fix.Action) []Command {
	switch do := action.(type) {
	case fix.ShowDisks:
		return []Command{a.azVM(do.VM, "show", "-o", "table", "--query", "storageProfile.dataDisks")}
	case fix.Reattach:
		return []Command{a.azReattach(do)}
	case fix.AddDisk:
		return []Command{a.azCreate(do.VM, do.Disk), a.azAttach(do.VM, do.Disk)}
	case fix.Detach:
		return []Command{a.azVMDisk(do.VM, "detach", diskName(do.Disk))}
	case fix.Attach:
		return []Command{a.azAttach(do.VM, do.Disk)}
	case fix.SetDiskType:
		return []Command{a.azDisk(do.VM, do.Disk, "update", "--sku", string(do.Disk.SKU))}
	case fix.SetPerformance:
		if do.Disk.SKU.Provisioned() {
			return []Command{a.azDisk(do.VM, do.Disk, "update", "--disk-iops-read-write", wholeIOPS(do.Disk), "--disk-mbps-read-write", wholeMBps(do.Disk))}
		}
		return []Command{a.azDisk(do.VM, do.Disk, "update", "--set", "tier="+do.Disk.Tier)}
	case fix.SetOSDiskCaching:
		return []Command{a.azVM(do.VM, "update", "--set", setCaching("storageProfile.osDisk", do.Caching))}
	case fix.AccelerateNetworking:
		list := a.azVM(do.VM, "show", "-o", "tsv", "--query", "networkProfile.networkInterfaces[].id")
		return []Command{append(list, "| az network nic update", "--ids @-", "--accelerated-networking true")}
	case fix.ListSizes:
		return []Command{azCommand(do.VM, "vm list-skus", Command{"-l " + a.sh(regionOf(do.VM))}, "--size", do.Size, "-o", "table")}
	case fix.Resize:
		return a.azResize(do)
	case fix.Power:
		if do.On {
			return []Command{a.azVM(do.VM, "start")}
		}
		return []Command{a.azVM(do.VM, "deallocate")}
	default:
		return a.azGuard(action)
	}
}

// The guards' complaints, which az and PowerShell share.
const (
	notDeallocated = "The VM is not deallocated."
	resized        = "The VM has another size now."
	nameTaken      = "A disk has that name already."
	fasterAlready  = "The disk is faster already."
)

func otherDisk(lun int) string { return fmt.Sprintf("LUN %d does not hold that disk.", lun) }
func lunTaken(lun int) string  { return fmt.Sprintf("LUN %d is taken.", lun) }

// azGuard asks Azure, and tests the answer. A question that fails ends the step too.
func (a *asked) azGuard(action fix.Action) []Command {
	expect := func(question Command, test, problem string) []Command {
		question = append(question, "-o tsv)")
		question[0] = "now=$(" + question[0]
		return []Command{question, orRefuse(Command{test}, problem)}
	}
	hasLine := func(word fix.Word) string { return `echo "$now" | grep -qixF -- ` + a.sh(word) }
	atLUN := func(vm *stack.VM, lun int) Command {
		return a.azVM(vm, "show", "--query", fmt.Sprintf("storageProfile.dataDisks[?lun==`%d`].name", lun))
	}
	switch guard := action.(type) {
	case fix.ExpectDeallocated:
		return expect(a.azVM(guard.VM, "get-instance-view", "--query", "instanceView.statuses[].code"), hasLine(fix.Text("PowerState/deallocated")), notDeallocated)
	case fix.ExpectSize:
		return expect(a.azVM(guard.VM, "show", "--query", "hardwareProfile.vmSize"), hasLine(fix.Text(guard.VM.Size.Value)), resized)
	case fix.ExpectDisk:
		return expect(atLUN(guard.VM, guard.LUN), hasLine(diskName(stack.Attachment{LUN: guard.LUN, Name: guard.Name})), otherDisk(guard.LUN))
	case fix.ExpectFreeLUN:
		return expect(atLUN(guard.VM, guard.LUN), `[ -z "$now" ]`, lunTaken(guard.LUN))
	case fix.ExpectFreeName:
		return expect(azCommand(guard.VM, "disk list", Command{"-g " + a.sh(groupOf(guard.VM))}, "--query", "[].name"), "! "+hasLine(fix.Text(guard.Name)), nameTaken)
	case fix.ExpectNoFaster:
		show := func(query string) Command { return a.azDisk(guard.VM, guard.Disk, "show", "--query", query) }
		if !guard.Disk.SKU.Provisioned() {
			return expect(show("tier"), `[ "${now#P}" -le `+tierNumber(guard.Disk)+" ]", fasterAlready)
		}
		return slices.Concat(
			expect(show("diskIOPSReadWrite || diskIopsReadWrite"), `[ "$now" -le `+wholeIOPS(guard.Disk)+" ]", fasterAlready),
			expect(show("diskMBpsReadWrite || diskMbpsReadWrite"), `[ "$now" -le `+wholeMBps(guard.Disk)+" ]", fasterAlready))
	default:
		return nil
	}
}

// tierNumber rises with a Premium SSD tier's speed.
func tierNumber(disk stack.Attachment) string {
	number, _ := strconv.Atoi(strings.TrimPrefix(disk.Tier, "P"))
	return strconv.Itoa(number)
}

// azReattach has az read the VM and write it back with only the named settings
// changed. Detaching and attaching would reset the others, and --disk-caching
// rejects valid LUNs in some versions.
func (a *asked) azReattach(change fix.Reattach) Command {
	disk, pairs := fmt.Sprintf("storageProfile.dataDisks[lun=%d]", change.Disk.LUN), []string{"-o", "none"}
	if change.Disk.Caching != "" {
		pairs = append(pairs, "--set", setCaching(disk, change.Disk.Caching))
	}
	if change.SetAccelerator {
		pairs = append(pairs, "--set", fmt.Sprint(disk, ".writeAcceleratorEnabled=", change.Disk.WriteAccelerator.Value))
	}
	return a.azVM(change.VM, "update", pairs...)
}

// setCaching quotes the mode as JSON: az reads a bare None as Python's, and sends no mode at all.
func setCaching(disk string, mode stack.Caching) string {
	return fmt.Sprintf("%s.caching=%q", disk, mode)
}

func (a *asked) azAttach(vm *stack.VM, disk stack.Attachment) Command {
	name := diskName(disk)
	if inOtherGroup(vm, disk) != "" {
		name = fix.Text(disk.ID)
	}
	command := append(a.azVMDisk(vm, "attach", name), fmt.Sprint("--lun ", disk.LUN), "--caching "+a.sh(cachingOf(disk)))
	if disk.WriteAccelerator.Value {
		command = append(command, "--enable-write-accelerator")
	}
	return command
}

func (a *asked) azCreate(vm *stack.VM, disk stack.Attachment) Command {
	pairs := []string{"--size-gb", fmt.Sprint(disk.Size.CeilIn(units.GiB)), "--sku", string(disk.SKU)}
	if vm.Zone != "" {
		pairs = append(pairs, "--zone", vm.Zone)
	}
	if disk.SKU.Provisioned() {
		pairs = append(pairs, "--disk-iops-read-write", wholeIOPS(disk), "--disk-mbps-read-write", wholeMBps(disk),
			"--logical-sector-size", sectorSize(disk))
	}
	if disk.Tier != "" {
		pairs = append(pairs, "--tier", disk.Tier)
	}
	if disk.PerformancePlus {
		pairs = append(pairs, "--performance-plus", "true")
	}
	return append(a.azDisk(vm, disk, "create", pairs...), "-l "+a.sh(regionOf(vm)))
}

// sectorSize defaults to 512, which every database takes, and not to Azure's 4,096.
func sectorSize(disk stack.Attachment) string {
	return fmt.Sprint(int64(cmp.Or(disk.SectorSize, units.Sector)))
}

func wholeIOPS(disk stack.Attachment) string {
	return fmt.Sprintf("%.0f", float64(disk.Provisioned.IOPS))
}

func wholeMBps(disk stack.Attachment) string {
	return fmt.Sprintf("%.0f", disk.Provisioned.Throughput.In(units.MBps))
}

const bothControllers = "SCSI, NVMe"

func (a *asked) azResize(resize fix.Resize) []Command {
	vm := resize.VM
	if resize.Controller == "" {
		return []Command{a.azVM(vm, "resize", "--size", resize.Size)}
	}
	osDisk := Command{"-g " + a.sh(diskGroup(vm, vm.OSDisk.Value)), "-n " + a.sh(osDiskName(vm))}
	return []Command{
		azCommand(vm, "disk update", osDisk, "--set", "supportedCapabilities.diskControllerTypes="+bothControllers),
		a.azVM(vm, "update", "--size", resize.Size, "--disk-controller-type", resize.Controller),
	}
}
