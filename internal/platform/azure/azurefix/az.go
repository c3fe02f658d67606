package azurefix

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/report/emit"
)

// options quotes pairs of option and value, and keeps each pair on one line.
func options(pairs ...string) emit.Command {
	var command emit.Command
	for pair := range slices.Chunk(pairs, 2) {
		command = append(command, emit.Words(pair...).String())
	}
	return command
}

// azCommand names the subscription, since the default one may hold a VM of the same name.
func azCommand(vm *stack.VM, verb string, target emit.Command, pairs ...string) emit.Command {
	if azurevm.Of(vm).Subscription != "" {
		pairs = slices.Concat(pairs, []string{"--subscription", azurevm.Of(vm).Subscription})
	}
	return slices.Concat(emit.Command{"az " + verb}, target, options(pairs...))
}

// Shorten takes out the word that azCommand adds.
func (api) Shorten(commands []emit.Command) (account emit.Command, short []emit.Command) {
	for _, command := range commands {
		if i := slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, "--subscription ") }); i >= 0 {
			account, command = emit.Command{"az account set", command[i]}, slices.Concat(command[:i], command[i+1:])
		}
		short = append(short, command)
	}
	return account, short
}

func azVM(a *emit.Inputs, vm *stack.VM, verb string, pairs ...string) emit.Command {
	return azCommand(vm, "vm "+verb, emit.Command{"-g " + a.Sh(groupOf(vm)), "-n " + a.Sh(nameOf(vm))}, pairs...)
}

func azDisk(a *emit.Inputs, vm *stack.VM, disk azurevm.Attachment, verb string, pairs ...string) emit.Command {
	return azCommand(vm, "disk "+verb, emit.Command{"-g " + a.Sh(diskGroup(vm, disk)), "-n " + a.Sh(diskName(disk))}, pairs...)
}

func azVMDisk(a *emit.Inputs, vm *stack.VM, verb string, disk fix.Word) emit.Command {
	return azCommand(vm, "vm disk "+verb, emit.Command{"-g " + a.Sh(groupOf(vm)), "--vm-name " + a.Sh(nameOf(vm)), "--name " + a.Sh(disk)})
}

func az(a *emit.Inputs, action fix.Action) []emit.Command {
	switch do := action.(type) {
	case ShowDisks:
		return []emit.Command{azVM(a, do.VM, "show", "-o", "table", "--query", "storageProfile.dataDisks")}
	case AddDisk:
		return []emit.Command{azCreate(a, do.VM, do.Disk), azAttach(a, do.VM, do.Disk)}
	case CreateDisk:
		return []emit.Command{azCreate(a, do.VM, do.Disk)}
	case Enlarge:
		return []emit.Command{azDisk(a, do.VM, do.Disk, "update", "--size-gb", gib(do.Disk))}
	case SpeedUp:
		if !do.Disk.SKU.Provisioned() {
			return az(a, SetPerformance{VM: do.VM, Disk: do.Disk})
		}
		ask := func(name, query string) emit.Command {
			return emit.Command{name + "=$(" + azDisk(a, do.VM, do.Disk, "show", "--query", query).String(), "-o tsv)"}
		}
		higher := func(name, least string) string { return fmt.Sprintf(`"$((%s > %s ? %[1]s : %[2]s))"`, name, least) }
		return []emit.Command{ask("iops", iopsQuery), ask("mbps", mbpsQuery), append(azDisk(a, do.VM, do.Disk, "update"),
			"--disk-iops-read-write "+higher("iops", wholeIOPS(do.Disk)), "--disk-mbps-read-write "+higher("mbps", wholeMBps(do.Disk)))}
	case Park:
		settings := fmt.Sprintf("storageProfile.dataDisks[?lun==`%d`].[writeAcceleratorEnabled, deleteOption][]", do.Disk.LUN)
		return append([]emit.Command{append(azVM(a, do.VM, "show", "--query", settings), "-o tsv >"+parkedIn(onDisk(do)))}, az(a, Detach(do))...)
	case Unpark:
		kept, plain := parkedIn(onDisk(do)), do.Disk
		plain.WriteAccelerator.Value = false
		attached, _ := holds(a, do.VM, do.Disk)
		return []emit.Command{{"[ -f " + kept + " ] || stop", emit.ShellLiteral(notParked(onDisk(do)))},
			{"now=$(grep -ix true " + kept + " || true)"},
			slices.Concat(attached, emit.Command{"||"}, azAttach(a, do.VM, plain), emit.Command{"${now:+--enable-write-accelerator}"}),
			append(emit.Command{"! grep -qix Delete " + kept + " ||"}, azVM(a, do.VM, "update", "--set", fmt.Sprintf("storageProfile.dataDisks[lun=%d].deleteOption=Delete", do.Disk.LUN))...),
			{"rm " + kept}}
	case Detach:
		return []emit.Command{azVMDisk(a, do.VM, "detach", diskName(do.Disk))}
	case Attach:
		return []emit.Command{azAttach(a, do.VM, do.Disk)}
	case Snapshot:
		target := emit.Command{"-g " + a.Sh(diskGroup(do.VM, do.Disk)), `-n "$SNAPSHOT"`}
		commands := []emit.Command{{"SNAPSHOT=" + a.Sh(do.Name()) + "$(date -u +%y%m%d%H%M%S)"},
			azCommand(do.VM, "snapshot create", append(slices.Clip(target), "--source "+a.Sh(diskName(do.Disk)), "-l "+a.Sh(regionOf(do.VM))),
				append(azClosed(do.VM), "--incremental", "true", "-o", "none")...)}
		if do.Disk.SKU.Provisioned() {
			commands = append(commands, azCommand(do.VM, "snapshot show", target, "--query", "completionPercent"))
		}
		return commands
	case Restore:
		fresh := do.Disk
		fresh.Name, fresh.ID = fmt.Sprintf("%s-lun%d-back", cmp.Or(do.VM.Name, "sapwood"), fresh.LUN), ""
		source := "--source " + a.Sh(fix.Ask("SNAPSHOT", "the snapshot's name, or its ID if it is in another resource group than the VM"))
		return []emit.Command{append(azCreate(a, do.VM, fresh), source), azVMDisk(a, do.VM, "detach", diskName(do.Disk)), azAttach(a, do.VM, fresh)}
	case SetDiskType:
		pairs := []string{"--sku", string(do.Disk.SKU)}
		if do.Disk.SKU.Provisioned() && do.Disk.Provisioned.Known() {
			pairs = append(pairs, "--disk-iops-read-write", wholeIOPS(do.Disk), "--disk-mbps-read-write", wholeMBps(do.Disk))
		}
		return []emit.Command{azDisk(a, do.VM, do.Disk, "update", pairs...)}
	case SetPerformance:
		if do.Disk.SKU.Provisioned() {
			return []emit.Command{azDisk(a, do.VM, do.Disk, "update", "--disk-iops-read-write", wholeIOPS(do.Disk), "--disk-mbps-read-write", wholeMBps(do.Disk))}
		}
		return []emit.Command{azDisk(a, do.VM, do.Disk, "update", "--set", "tier="+do.Disk.Tier)}
	case SetOSDiskCaching:
		return []emit.Command{azVM(a, do.VM, "update", "--set", setCaching("storageProfile.osDisk", do.Caching))}
	case AccelerateNetworking:
		list := azVM(a, do.VM, "show", "-o", "tsv", "--query", "networkProfile.networkInterfaces[].id")
		return []emit.Command{append(list, "| az network nic update", "--ids @-", "--accelerated-networking true")}
	case ListSizes:
		return []emit.Command{azCommand(do.VM, "vm list-skus", emit.Command{"-l " + a.Sh(regionOf(do.VM))}, "--size", do.Size, "-o", "table")}
	case Resize:
		return azResize(a, do)
	case Power:
		if do.On {
			return []emit.Command{azVM(a, do.VM, "start")}
		}
		return []emit.Command{azVM(a, do.VM, "deallocate")}
	default:
		return nil
	}
}

// The guards' complaints, which az and PowerShell share.
const (
	otherVM        = "This is another VM than the one that was checked."
	notDeallocated = "The VM is not deallocated."
	resized        = "The VM has another size now."
	nameTaken      = "A disk has that name already."
	fasterAlready  = "The disk is faster already."
	noUltra        = "The VM cannot have Ultra Disks: deallocate it, and run az vm update on it with --ultra-ssd-enabled true."
)

// Releases of az spell these fields in two ways.
const (
	sizeQuery = "diskSizeGB || diskSizeGb"
	iopsQuery = "diskIOPSReadWrite || diskIopsReadWrite"
	mbpsQuery = "diskMBpsReadWrite || diskMbpsReadWrite"
)

func placeOf(vm *stack.VM) fix.Word {
	return slices.Concat(regionOf(vm), fix.Text("/"+vm.Zone+"/"+vm.Size.Value))
}

func elsewhere(vm *stack.VM) string {
	return "The plan is for another region/zone/size: " + placeOf(vm).String() + "."
}

func notParked(a onDisk) string {
	return fmt.Sprintf("The disk is not at LUN %d, and %s is not here: attach it as it was.", a.Disk.LUN, parkedIn(a))
}

func otherDisk(lun int) string { return fmt.Sprintf("LUN %d does not hold that disk.", lun) }
func lunTaken(lun int) string  { return fmt.Sprintf("LUN %d is taken.", lun) }

// azGuard asks Azure, and tests the answer. A question that fails ends the step too.
func azGuard(a *emit.Inputs, action fix.Action) []emit.Line {
	expect := func(question emit.Command, test, problem string) []emit.Line {
		question = append(question, "-o tsv)")
		question[0] = "now=$(" + question[0]
		return []emit.Line{{Command: question, Guard: true}, emit.Test(emit.Command{test}, problem)}
	}
	hasLine := func(word fix.Word) string { return `echo "$now" | grep -qixF -- ` + a.Sh(word) }
	shown := func(question emit.Command, line, problem string) []emit.Line {
		short := slices.Concat(question, emit.Command{"-o tsv", "| grep -ix " + a.Sh(fix.Text(line))})
		lines := expect(question, hasLine(fix.Text(line)), problem)
		lines[0].Short = short
		return lines
	}
	switch guard := action.(type) {
	case ExpectDeallocated:
		return shown(azVM(a, guard.VM, "get-instance-view", "--query", "instanceView.statuses[].code"), "PowerState/deallocated", notDeallocated)
	case expectVM:
		if guard.ID == "" {
			return expect(azVM(a, guard.VM, "show", "--query", "name"), hasLine(nameOf(guard.VM)), otherVM)
		}
		return expect(azVM(a, guard.VM, "show", "--query", "vmId"), hasLine(fix.Text(guard.ID)), otherVM)
	case ExpectSize:
		return shown(azVM(a, guard.VM, "show", "--query", "hardwareProfile.vmSize"), guard.VM.Size.Value, resized)
	case ExpectPlace:
		return expect(azVM(a, guard.VM, "show", "--query", "join('/', [location, zones[0] || '', hardwareProfile.vmSize])"), hasLine(placeOf(guard.VM)), elsewhere(guard.VM))
	case ExpectUltra:
		return expect(azVM(a, guard.VM, "show", "--query", "additionalCapabilities.ultraSSDEnabled || additionalCapabilities.ultraSsdEnabled"), hasLine(fix.Text("true")), noUltra)
	case ExpectDisk:
		name := diskName(azurevm.Attachment{LUN: guard.LUN, Name: guard.Name})
		lines := expect(atLUN(a, guard.VM, guard.LUN), hasLine(name), otherDisk(guard.LUN))
		lines[0].Expected = fmt.Sprint(name, " at LUN ", guard.LUN)
		return lines
	case ExpectFreeLUN:
		return expect(atLUN(a, guard.VM, guard.LUN), `[ -z "$now" ]`, lunTaken(guard.LUN))
	case ExpectFreeName:
		lines := expect(azCommand(guard.VM, "disk list", emit.Command{"-g " + a.Sh(groupOf(guard.VM))}, "--query", "[].name"), "! "+hasLine(fix.Text(guard.Name)), nameTaken)
		lines[0].Short = append(azDisk(a, guard.VM, azurevm.Attachment{Name: guard.Name}, "show"), "2>/dev/null")
		lines[0].Short[0] = "! " + lines[0].Short[0]
		return lines
	case ExpectNoFaster:
		show := func(query string) emit.Command { return azDisk(a, guard.VM, guard.Disk, "show", "--query", query) }
		if !guard.Disk.SKU.Provisioned() {
			return expect(show("tier"), `[ "${now#P}" -le `+tierNumber(guard.Disk)+" ]", fasterAlready)
		}
		return slices.Concat(
			expect(show(iopsQuery), `[ "$now" -le `+wholeIOPS(guard.Disk)+" ]", fasterAlready),
			expect(show(mbpsQuery), `[ "$now" -le `+wholeMBps(guard.Disk)+" ]", fasterAlready))
	default:
		return nil
	}
}

func atLUN(a *emit.Inputs, vm *stack.VM, lun int) emit.Command {
	return azVM(a, vm, "show", "--query", fmt.Sprintf("storageProfile.dataDisks[?lun==`%d`].name", lun))
}

// tierNumber rises with a Premium SSD tier's speed.
func tierNumber(disk azurevm.Attachment) string {
	number, _ := strconv.Atoi(strings.TrimPrefix(disk.Tier, "P"))
	return strconv.Itoa(number)
}

// azReattach has az read the VM and write it back with only the named settings
// changed. Detaching and attaching would reset the others, and --disk-caching
// rejects valid LUNs in some versions.
func azReattach(a *emit.Inputs, changes []Reattach) emit.Command {
	pairs := []string{"-o", "none"}
	for _, change := range changes {
		disk := fmt.Sprintf("storageProfile.dataDisks[lun=%d]", change.Disk.LUN)
		if change.Disk.Caching != "" {
			pairs = append(pairs, "--set", setCaching(disk, change.Disk.Caching))
		}
		if change.SetAccelerator {
			pairs = append(pairs, "--set", fmt.Sprint(disk, ".writeAcceleratorEnabled=", change.Disk.WriteAccelerator.Value))
		}
	}
	return azVM(a, changes[0].VM, "update", pairs...)
}

// setCaching quotes the mode as JSON: az reads a bare None as Python's, and sends no mode at all.
func setCaching(disk string, mode azurevm.Caching) string {
	return fmt.Sprintf("%s.caching=%q", disk, mode)
}

func azAttach(a *emit.Inputs, vm *stack.VM, disk azurevm.Attachment) emit.Command {
	name := diskName(disk)
	if inOtherGroup(vm, disk) != "" {
		name = fix.Text(disk.ID)
	}
	command := append(azVMDisk(a, vm, "attach", name), fmt.Sprint("--lun ", disk.LUN), "--caching "+a.Sh(cachingOf(disk)))
	if disk.WriteAccelerator.Value {
		command = append(command, "--enable-write-accelerator")
	}
	return command
}

func azCreate(a *emit.Inputs, vm *stack.VM, disk azurevm.Attachment) emit.Command {
	pairs := []string{"--size-gb", gib(disk), "--sku", string(disk.SKU)}
	if zone := zoneOf(vm, disk); zone != "" {
		pairs = append(pairs, "--zone", zone)
	}
	pairs = append(pairs, azClosed(vm)...)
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
	command := append(azDisk(a, vm, disk, "create", pairs...), "-l "+a.Sh(regionOf(vm)))
	if set, kind := keyOf(vm); set != nil {
		command = append(command, "--disk-encryption-set "+a.Sh(set), "--encryption-type "+kind)
	}
	return command
}

func azClosed(vm *stack.VM) []string {
	if !isClosed(vm) {
		return nil
	}
	return []string{"--network-access-policy", "DenyAll", "--public-network-access", "Disabled"}
}

// sectorSize defaults to 512, which every database takes, and not to Azure's 4,096.
func sectorSize(disk azurevm.Attachment) string {
	return fmt.Sprint(int64(cmp.Or(disk.SectorSize, units.Sector)))
}

func gib(disk azurevm.Attachment) string { return fmt.Sprint(disk.Size.CeilIn(units.GiB)) }

func wholeIOPS(disk azurevm.Attachment) string {
	return fmt.Sprintf("%.0f", float64(disk.Provisioned.IOPS))
}

func wholeMBps(disk azurevm.Attachment) string {
	return fmt.Sprintf("%.0f", disk.Provisioned.Throughput.In(units.MBps))
}

const bothControllers = "SCSI, NVMe"

func azResize(a *emit.Inputs, resize Resize) []emit.Command {
	vm := resize.VM
	if resize.Controller == "" {
		return []emit.Command{azVM(a, vm, "resize", "--size", resize.Size)}
	}
	osDisk := emit.Command{"-g " + a.Sh(diskGroup(vm, azurevm.DiskOf(vm.OSDisk.Value))), "-n " + a.Sh(osDiskName(vm))}
	return []emit.Command{
		azCommand(vm, "disk update", osDisk, "--set", "supportedCapabilities.diskControllerTypes="+bothControllers),
		azVM(a, vm, "update", "--size", resize.Size, "--disk-controller-type", resize.Controller),
	}
}
