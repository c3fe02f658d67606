package collect

import (
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

func (in *Inspection) addTuning(host *stack.Host) {
	tuning := &stack.Tuning{
		Settings: map[stack.Setting]stack.Fact[[]uint64]{}, Schedulers: map[string]stack.Fact[string]{},
		PartitionStarts: map[string]stack.Fact[units.Bytes]{}, NVMeTimeouts: map[string]stack.Fact[int]{},
		TunedProfile: in.tunedProfile(), IOHistory: in.ioHistory(), Boot: in.bootState(host.OS),
		PeriodicTrim: in.exists("/etc/systemd/system/timers.target.wants/fstrim.timer"),
		Defender:     in.exists("/opt/microsoft/mdatp"),
	}
	settings := stack.StorageSettings
	if slices.ContainsFunc(host.Volumes, func(volume stack.Volume) bool { return volume.IsNFS() }) {
		settings = slices.Concat(settings, stack.NFSSettings)
	}
	for _, platform := range in.options.Vendors.Platforms {
		settings = slices.Concat(settings, platform.Settings)
	}
	for _, setting := range settings {
		tuning.Settings[setting] = in.Setting(setting)
	}
	for _, disk := range host.Disks {
		tuning.Schedulers[disk.Name] = in.scheduler(disk.Name)
		if disk.NVMe {
			tuning.NVMeTimeouts[disk.Name] = in.nvmeTimeout(disk.Name)
		}
	}
	for _, device := range in.devices.all {
		if device.Kind == stack.Partition && !strings.HasPrefix(device.Name, "dm-") {
			start := in.Number(SysBlock + device.Name + "/start")
			tuning.PartitionStarts[device.Name] = stack.Fact[units.Bytes]{Value: units.Bytes(start.Value) * units.Sector, Known: start.Known, Origin: start.Origin}
		}
	}
	host.Tuning = tuning
}

// SettingFile is where the kernel shows a setting.
func SettingFile(setting stack.Setting) string {
	if module, parameter, ok := strings.Cut(string(setting), ":"); ok {
		return "/sys/module/" + module + "/parameters/" + parameter
	}
	return "/proc/sys/" + strings.ReplaceAll(string(setting), ".", "/")
}

// Setting reads a setting of the kernel.
func (in *Inspection) Setting(setting stack.Setting) stack.Fact[[]uint64] {
	file := SettingFile(setting)
	text, err := in.Probe(probe.Attribute, file)
	if err != nil && !probe.Is(err, probe.Absent) {
		return stack.Missing[[]uint64](Unreadable(file, err))
	}
	var numbers []uint64
	for field := range strings.FieldsSeq(text) {
		number, err := strconv.ParseUint(field, 10, 64)
		if err != nil {
			return stack.Missing[[]uint64](file + " holds no number")
		}
		numbers = append(numbers, number)
	}
	return stack.Seen(numbers, file)
}

// scheduler takes "bfq" from "none [bfq]". A device without a choice shows "none".
func (in *Inspection) scheduler(device string) stack.Fact[string] {
	file := SysBlock + device + "/queue/scheduler"
	text, err := in.Probe(probe.Attribute, file)
	if err != nil {
		return stack.Missing[string](Unreadable(file, err))
	}
	if _, chosen, ok := strings.Cut(text, "["); ok {
		text, _, _ = strings.Cut(chosen, "]")
	}
	if len(strings.Fields(text)) != 1 {
		return stack.Missing[string](file + " marks no scheduler as active")
	}
	return stack.Seen(text, "/sys/block")
}

// nvmeTimeout prefers the disk's own, which a udev rule may have raised.
func (in *Inspection) nvmeTimeout(disk string) stack.Fact[int] {
	if own := in.Number(SysBlock + disk + "/queue/io_timeout"); own.Known {
		return own
	}
	timeout := in.Number("/sys/module/nvme_core/parameters/io_timeout")
	timeout.Value *= 1000
	return timeout
}

func (in *Inspection) exists(name string) stack.Fact[bool] {
	_, err := in.Touch(probe.Stat, name)
	if err != nil && !probe.Is(err, probe.Absent) {
		return stack.Missing[bool](Unreadable(name, err))
	}
	return stack.Seen(err == nil, name)
}

func (in *Inspection) tunedProfile() stack.Fact[string] {
	const file = "/etc/tuned/active_profile"
	text, err := in.Probe(probe.TunedProfile, file)
	if err != nil && !probe.Is(err, probe.Absent) {
		return stack.Missing[string](Unreadable(file, err))
	}
	return stack.Seen(text, file)
}

func (in *Inspection) ioHistory() stack.Fact[bool] {
	history := stack.Seen(false, "/var/log/sa and /var/log/sysstat")
	for _, dir := range []string{"/var/log/sa", "/var/log/sysstat"} {
		switch entries, err := in.Touch(probe.Entries, dir); {
		case err == nil && entries != "":
			return stack.Seen(true, dir)
		case err != nil && !probe.Is(err, probe.Absent):
			history = stack.Missing[bool](Unreadable(dir, err))
		}
	}
	return history
}
