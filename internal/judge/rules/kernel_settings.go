package rules

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// wantedSetting is one row of a table of kernel settings.
type wantedSetting struct {
	name stack.Setting
	want []uint64
	// orMore accepts a higher value.
	orMore bool
	status Status
	// applies may be nil.
	applies func(*audit) bool
}

func exactly(name stack.Setting, status Status, want ...uint64) wantedSetting {
	return wantedSetting{name: name, want: want, status: status}
}

func atLeast(name stack.Setting, status Status, want ...uint64) wantedSetting {
	return wantedSetting{name: name, want: want, orMore: true, status: status}
}

func (w wantedSetting) where(applies func(*audit) bool) wantedSetting {
	w.applies = applies
	return w
}

func numbersText(numbers []uint64) string { return strings.Trim(fmt.Sprint(numbers), "[]") }

// judgeSettings makes one finding of a table. It reports false if no row applies.
func (a *audit) judgeSettings(table []wantedSetting, name string) (Finding, bool) {
	finding := Finding{Status: Pass, Seen: "/proc/sys and /sys/module"}
	var right, got, want, sysctls, modules, unseen []string
	for _, row := range table {
		if row.applies != nil && !row.applies(a) {
			continue
		}
		value := a.host.Tuning.Settings[row.name]
		switch {
		case !value.Known:
			unseen = append(unseen, string(row.name))
		case len(value.Value) == 0: // this kernel has no such setting
		case slices.EqualFunc(value.Value, row.want, func(is, wanted uint64) bool { return is == wanted || row.orMore && is > wanted }):
			right = append(right, string(row.name))
		default:
			finding.Status = worse(finding.Status, row.status)
			got = append(got, fmt.Sprint(row.name, "=", numbersText(value.Value)))
			want = append(want, fmt.Sprint(row.name, "=", numbersText(row.want)))
			if module, parameter, ok := strings.Cut(string(row.name), ":"); ok {
				modules = append(modules, fmt.Sprintf("options %s %s=%d", module, parameter, row.want[0]))
			} else {
				sysctls = append(sysctls, want[len(want)-1])
			}
		}
	}
	if len(unseen) > 0 && finding.Status != Warn {
		return unknown("the value of " + prose.List(unseen) + " was not seen"), true
	}
	finding.Got, finding.Want = strings.Join(got, ", "), strings.Join(want, ", ")
	if finding.Status == Pass {
		finding.Got, finding.Want = count(len(right), "setting")+" as wanted", "the same"
		return finding, len(right) > 0
	}
	finding.Fix = &fix.Fix{Notes: []string{"If saptune or tuned manages this host, change it there instead."}}
	if file := "/etc/sysctl.d/99-sapwood-" + name + ".conf"; len(sysctls) > 0 {
		finding.Fix.Steps = []fix.Step{fix.Do("Set them, now and at each boot. The way back is to remove the file and set the old values.",
			fix.WriteFile{Path: file, Lines: sysctls, Append: true}, fix.Run("sysctl", "-p", file))}
	}
	if len(modules) > 0 {
		finding.Fix.Downtime = "A module's setting takes effect at the next reboot."
		finding.Fix.Steps = append(finding.Fix.Steps, moduleSteps(modules, name)...)
	}
	return finding, true
}

func runsHANA(a *audit) bool { return a.runs(stack.HANA) }

func hanaOnSLES(a *audit) bool { return a.onSLES() && a.runs(stack.HANA) }

func storvscLocksUp(a *audit) bool {
	return hanaOnSLES(a) && a.host.VM != nil && a.host.OS.Version == "12.4"
}

var storageSettings = []wantedSetting{
	atLeast("fs.aio-max-nr", Warn, math.MaxUint64).where(runsHANA),
	atLeast("fs.file-max", Warn, 20_000_000).where(runsHANA),
	exactly("vm.dirty_bytes", Info, 629_145_600).where((*audit).onSLES),
	exactly("vm.dirty_background_bytes", Info, 314_572_800).where((*audit).onSLES),
	exactly("vm.pagecache_limit_mb", Info, 0).where((*audit).onSLES),
	exactly("hv_storvsc:storvsc_ringbuffer_size", Warn, 131_072).where(storvscLocksUp),
	exactly("hv_storvsc:storvsc_vcpus_per_sub_channel", Warn, 1024).where(storvscLocksUp),
}

var kernelSettings = Rule{
	ID:    "kernel-settings",
	Title: "The kernel's limits on I/O are set for a database",
	Why:   "HANA fails when it runs out of asynchronous requests or files, and a large backlog of dirty pages stalls every writer.",
	Verdicts: "Under HANA, a low fs.aio-max-nr or fs.file-max warns, as does the Hyper-V storage queue's default on SLES 12 SP4. " +
		"On SLES, other limits for dirty pages or the page cache inform.",
	Sources: []Source{sapNote("1868829"), sapNote("2578899"), suseKB("000020248"), saptune},
	check: func(a *audit) {
		if finding, applies := a.judgeSettings(storageSettings, "storage"); applies && a.runsAny() {
			a.onHost(nil, finding)
		}
	},
}

var tunedProfile = Rule{
	ID:       "tuned-profile",
	Title:    "HANA on Red Hat runs with the sap-hana profile",
	Why:      "On Red Hat this profile sets the I/O scheduler and the kernel's limits for HANA.",
	Verdicts: "Any other profile, or none, warns.",
	Sources:  []Source{sapNote("2777782"), hanaGuide},
	check: func(a *audit) {
		profile := a.host.Tuning.TunedProfile
		finding := Finding{Status: Pass, Got: cmp.Or(profile.Value, "none"), Want: "sap-hana", Seen: profile.Origin}
		switch {
		case a.host.OS.ID != "rhel" || !a.runs(stack.HANA):
			return
		case !profile.Known:
			finding = unknown(profile.Origin)
		case !strings.Contains(profile.Value, "sap-hana"):
			finding.Status = Warn
			finding.Fix = advice("Unless the active profile includes it, install tuned-profiles-sap-hana and switch.", fix.Run("tuned-adm", "profile", "sap-hana"))
		}
		a.onHost(nil, finding)
	},
}

// judgeSwitch reports a yes or no about the host.
func (a *audit) judgeSwitch(fact stack.Fact[bool], want bool, words map[bool]string, otherwise Finding) {
	switch {
	case !fact.Known:
		otherwise = unknown(fact.Origin)
	case fact.Value == want:
		otherwise = Finding{Status: Pass}
		fallthrough
	default:
		otherwise.Got, otherwise.Want, otherwise.Seen = words[fact.Value], words[want], fact.Origin
	}
	a.onHost(nil, otherwise)
}

var periodicTrim = Rule{
	ID:       "periodic-trim",
	Title:    "No weekly fstrim runs under HANA on Azure",
	Why:      "Trimming a large file system can hold up its I/O for long enough to stall HANA.",
	Verdicts: "An enabled fstrim.timer warns on SLES, and informs elsewhere, where Microsoft's checks disagree.",
	Sources:  []Source{suseKB("000019447"), qualityCheck},
	check: func(a *audit) {
		if a.host.VM != nil && len(a.hanaOnAzureDisks()) > 0 {
			a.judgeSwitch(a.host.Tuning.PeriodicTrim, false, map[bool]string{true: "fstrim.timer enabled", false: "fstrim.timer disabled"}, Finding{
				Status: map[bool]Status{true: Warn, false: Info}[a.onSLES()],
				Fix:    advice(`Switch it off. The way back is "enable".`, fix.Run("systemctl", "disable", "--now", "fstrim.timer")),
			})
		}
	},
}

var ioHistory = Rule{
	ID:       "io-history",
	Title:    "sysstat keeps a history of HANA's I/O",
	Why:      `Without one, nobody can tell afterwards whether storage was slow. "sapwood explain" reads it through sar -d.`,
	Verdicts: "A HANA host without sysstat's files informs.",
	Sources:  []Source{sapNote("2376233"), healthChecks},
	check: func(a *audit) {
		if a.runs(stack.HANA) {
			a.judgeSwitch(a.host.Tuning.IOHistory, true, map[bool]string{true: "files of sysstat", false: "no files of sysstat"}, Finding{
				Status: Info, Fix: advice("Install sysstat, then start it.", fix.Run("systemctl", "enable", "--now", "sysstat")),
			})
		}
	},
}

var antivirus = Rule{
	ID:       "antivirus",
	Title:    "A virus scanner leaves the database's files alone",
	Why:      "A scanner that opens data and log files adds its own reads and delays to every write.",
	Verdicts: "It informs where Microsoft Defender is installed. Its exclusions are not read, and other scanners are not looked for.",
	Sources:  []Source{{"Microsoft, Defender for SAP on Linux", "https://learn.microsoft.com/defender-endpoint/mde-linux-deployment-on-sap"}},
	check: func(a *audit) {
		if defender := a.host.Tuning.Defender; defender.Value && a.runsAny() {
			a.onHost(a.host.DatabaseVolumes(stack.Data, stack.Log), Finding{Status: Info, Got: "Microsoft Defender", Want: "exclusions for data and log",
				Seen: defender.Origin, Fix: advice("See whether the volumes are excluded.", fix.Run("mdatp", "exclusion", "list"))})
		}
	},
}

func moduleFix(lines []string, name string) *fix.Fix {
	return &fix.Fix{Downtime: "It takes effect at the next reboot.", Steps: moduleSteps(lines, name)}
}

func moduleSteps(lines []string, name string) []fix.Step {
	return []fix.Step{fix.Do("Set it for the module, and rebuild the initial RAM disk. A value on the kernel's command line wins over "+
		"this file. The way back is to remove the file and rebuild again.",
		fix.WriteFile{Path: "/etc/modprobe.d/99-sapwood-" + name + ".conf", Lines: lines, Append: true}, fix.Run("dracut", "--force"))}
}
