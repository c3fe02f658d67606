package rules

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// WantedSetting is one row of a table of kernel settings.
type WantedSetting struct {
	name stack.Setting
	want []uint64
	// orMore accepts a higher value.
	orMore bool
	status Status
	// applies may be nil.
	applies func(*Audit) bool
}

// SettingIs wants exactly these numbers.
func SettingIs(name stack.Setting, status Status, want ...uint64) WantedSetting {
	return WantedSetting{name: name, want: want, status: status}
}

// SettingAtLeast wants these numbers, or higher ones.
func SettingAtLeast(name stack.Setting, status Status, want ...uint64) WantedSetting {
	return WantedSetting{name: name, want: want, orMore: true, status: status}
}

// Where keeps a row to some hosts.
func (w WantedSetting) Where(applies func(*Audit) bool) WantedSetting {
	w.applies = applies
	return w
}

// displaced names the setting that is in force while another is 0. The kernel refuses a 0, so only that setting undoes a change.
var displaced = map[stack.Setting]string{"vm.dirty_bytes": "vm.dirty_ratio", "vm.dirty_background_bytes": "vm.dirty_background_ratio"}

func numbersText(numbers []uint64) string { return strings.Trim(fmt.Sprint(numbers), "[]") }

// JudgeSettings makes one finding of a table. It reports false if no row applies.
func (a *Audit) JudgeSettings(table []WantedSetting, name string) (Finding, bool) {
	finding := Finding{Status: Pass, Seen: "/proc/sys and /sys/module"}
	var right, got, want, sysctls, modules, unseen, were, ratios []string
	var wrong []WantedSetting
	for _, row := range table {
		if row.applies != nil && !row.applies(a) {
			continue
		}
		value := a.Host.Tuning.Settings[row.name]
		switch {
		case !value.Known:
			unseen = append(unseen, string(row.name))
		case len(value.Value) == 0: // this kernel has no such setting
		case slices.EqualFunc(value.Value, row.want, func(is, wanted uint64) bool { return is == wanted || row.orMore && is > wanted }):
			right = append(right, string(row.name))
		default:
			finding.Status, wrong = Worse(finding.Status, row.status), append(wrong, row)
			got = append(got, fmt.Sprint(row.name, "=", numbersText(value.Value)))
			want = append(want, fmt.Sprint(row.name, "=", numbersText(row.want)))
			if module, parameter, ok := strings.Cut(string(row.name), ":"); ok {
				modules = append(modules, fmt.Sprintf("options %s %s=%d", module, parameter, row.want[0]))
				break
			}
			sysctls = append(sysctls, want[len(want)-1])
			if ratio, displaces := displaced[row.name]; displaces && value.Value[0] == 0 {
				ratios, were = append(ratios, ratio), append(were, ratio+" as you noted it")
			} else {
				were = append(were, got[len(got)-1])
			}
		}
	}
	if len(unseen) > 0 && finding.Status != Warn {
		return NotSeen("the value of " + prose.List(unseen) + " was not seen"), true
	}
	finding.Got, finding.Want = strings.Join(got, ", "), strings.Join(want, ", ")
	if finding.Status == Pass {
		finding.Got, finding.Want = Count(len(right), "setting")+" as wanted", "the same"
		return finding, len(right) > 0
	}
	if finding.Problem = Count(len(wrong), "kernel setting") + " are not as recommended"; len(wrong) == 1 {
		finding.Problem = "The kernel setting " + string(wrong[0].name) + " is not as recommended"
	}
	var steps []fix.Step
	outage, back := change.None, fix.Step{}
	if file := "/etc/sysctl.d/99-sapwood-" + name + ".conf"; len(sysctls) > 0 {
		if len(ratios) > 0 {
			steps = []fix.Step{{Say: "Note these ratios for the way back, since the next step clears them.", Do: []fix.Action{fix.Run("sysctl").And(ratios...)}, Review: true}}
		}
		steps = append(steps, fix.Do("Set "+prose.List(sysctls)+", now and at each boot.", fix.WriteFile{Path: file, Lines: sysctls, Append: true}, fix.Run("sysctl", "-p", file)))
		back = fix.ByHand("Take the new lines out of " + file + ", and set " + prose.List(were) + " with sysctl -w.")
	}
	if len(modules) > 0 {
		step, undo := moduleSteps(modules, name)
		outage, steps, back = change.Machine, append(steps, step), fix.ByHand(prose.Join(" ", back.Say, undo.Say))
	}
	finding.Change = change.Setting(change.Target{Kind: change.OfSystem, Name: name}, "Set "+prose.List(want)+".", outage, steps, back, func(host *stack.Host) {
		for _, row := range wrong {
			host.Tuning.Settings[row.name] = change.Will(row.want)
		}
	}, ifManaged)
	return finding, true
}

func onSLES(a *Audit) bool { return OnSLES(a.Host) }

var slesSettings = []WantedSetting{
	SettingIs("vm.dirty_bytes", Info, 629_145_600).Where(onSLES),
	SettingIs("vm.dirty_background_bytes", Info, 314_572_800).Where(onSLES),
	SettingIs("vm.pagecache_limit_mb", Info, 0).Where(onSLES),
}

var slesNote = Source{Name: "SAP note 2578899", URL: SAPNote("2578899").URL, Distribution: "sles"}

var kernelSettings = Rule{
	ID:      "kernel-settings",
	Title:   "The kernel's limits on I/O are set for a database",
	Problem: "A kernel limit on I/O is too low for the database",
	Task:    "Set the kernel's I/O limits for the database",
	Why:     "HANA fails when it runs out of asynchronous requests or files, and a large backlog of dirty pages stalls every writer.",
	Verdicts: "Under HANA, a low fs.aio-max-nr or fs.file-max warns. " +
		"On SLES, other limits for dirty pages or the page cache inform.",
	Sources: []Source{SAPNote("1868829").Of("hana"), slesNote, SUSEKB("000020248").Of("hana"), Saptune},
	Check: func(a *Audit) {
		var wanted []WantedSetting
		for _, needs := range a.running() {
			wanted = append(wanted, needs.Settings...)
		}
		if finding, applies := a.JudgeSettings(slices.Concat(wanted, slesSettings, a.platform.Settings), "storage"); applies && a.RunsAny() {
			if finding.Status == Info {
				finding.Why = "If too much unwritten data gathers in the page cache, every program that writes must wait until it is flushed."
			}
			a.OnHost(nil, finding)
		}
	},
}

// JudgeSwitch reports a yes or no about the host.
func (a *Audit) JudgeSwitch(fact stack.Fact[bool], want bool, words map[bool]string, otherwise Finding) {
	switch {
	case !fact.Known:
		otherwise = NotSeen(fact.Origin)
	case fact.Value == want:
		otherwise = Finding{Status: Pass}
		fallthrough
	default:
		otherwise.Got, otherwise.Want, otherwise.Seen = words[fact.Value], words[want], fact.Origin
	}
	a.OnHost(nil, otherwise)
}

var antivirus = Rule{
	ID:       "antivirus",
	Title:    "A virus scanner leaves the database's files alone",
	Why:      "A scanner that opens data and log files adds its own reads and delays to every write.",
	Verdicts: "It informs where Microsoft Defender is installed. Its exclusions are not read, and other scanners are not looked for.",
	Sources:  []Source{{Name: "Microsoft, Defender for SAP on Linux", URL: "https://learn.microsoft.com/defender-endpoint/mde-linux-deployment-on-sap"}},
	Check: func(a *Audit) {
		if defender := a.Host.Tuning.Defender; defender.Value && a.RunsAny() {
			a.OnHost(a.Host.DatabaseVolumes(stack.Data, stack.Log), Finding{Status: Info, Got: "Microsoft Defender", Want: "exclusions for data and log",
				Seen: defender.Origin, Advice: Advice("See whether the volumes are excluded.", fix.Run("mdatp", "exclusion", "list"))})
		}
	},
}

const ifManaged = "If saptune or tuned manages this host, change the kernel's settings there instead."

// ModuleOptions sets those of a kernel module.
func ModuleOptions(name, line string, apply func(*stack.Host)) *change.Change {
	step, back := moduleSteps([]string{line}, name)
	return change.Setting(change.Target{Kind: change.OfSystem, Name: name}, "Set "+line+".", change.Machine, []fix.Step{step}, back, apply)
}

func moduleSteps(lines []string, name string) (step, back fix.Step) {
	file := "/etc/modprobe.d/99-sapwood-" + name + ".conf"
	return fix.Do("Set it for the module, and rebuild the initial RAM disk. A value on the kernel's command line wins over this file.",
			fix.WriteFile{Path: file, Lines: lines, Append: true}, fix.Run("dracut", "--force")),
		fix.ByHand("Take the new lines out of " + file + ", and run dracut --force.")
}

// JudgeNVMeTimeout warns of a disk that waits for fewer seconds than least. The fix sets them to set.
func (a *Audit) JudgeNVMeTimeout(least int, set uint32) {
	var finding Finding
	for _, disk := range a.Host.Disks {
		if !disk.NVMe || disk.Kind == stack.TempDisk {
			continue
		}
		timeout := a.Host.Tuning.NVMeTimeouts[disk.Name]
		next := Finding{Status: Pass, Got: fmt.Sprint(timeout.Value/1000, " s"), Want: fmt.Sprint(least, " s or more"), Seen: timeout.Origin}
		if !timeout.Known {
			next = NotSeen(timeout.Origin)
		} else if timeout.Value < 1000*least {
			next.Status, next.Change = Warn, ModuleOptions("nvme", fmt.Sprint("options nvme_core io_timeout=", set), func(host *stack.Host) {
				for _, disk := range host.Disks {
					host.Tuning.NVMeTimeouts[disk.Name] = change.Will(1000 * least)
				}
			})
		}
		if finding.Status == "" || next.Status.Compare(finding.Status) < 0 {
			finding = next
		}
	}
	if finding.Status != "" {
		a.OnHost(a.Host.DatabaseVolumes(), finding)
	}
}
