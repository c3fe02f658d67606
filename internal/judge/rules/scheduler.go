package rules

import (
	"slices"
	"strings"

	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

var ioScheduler = Rule{
	ID:      "io-scheduler",
	Title:   "Virtual disks under the database bypass the I/O scheduler",
	Problem: "An I/O scheduler delays the disk's requests",
	Task:    "Switch off the I/O scheduler",
	Why:     "The storage behind a virtual disk orders requests itself. Ordering them again in the guest only delays log writes.",
	Verdicts: "none and noop pass. deadline and mq-deadline inform, since SAP's checks accept them. " +
		"Any other scheduler warns. Physical hosts get no finding.",
	Sources: []Source{slesNote, {Name: "SAP note 2161991", URL: SAPNote("2161991").URL, On: "vmware"}, Saptune},
	Check: func(a *Audit) {
		if a.platform.Hosts == nil && !a.foreign() {
			return
		}
		for _, volume := range a.OnDataDisks(stack.Data, stack.Log) {
			var finding Finding
			for i, disk := range a.Host.DisksOf(volume) {
				if next := a.judgeScheduler(volume, a.Host.Tuning.Schedulers[disk.Name]); i == 0 || next.Status.Compare(finding.Status) < 0 {
					finding = next
				}
			}
			// Under multipath the map's scheduler counts, and the paths' are left alone.
			if finding.Status != "" && volume.Device.Layer(stack.Multipath) == nil {
				a.OnMount(volume.Mount, finding)
			}
		}
	},
}

func (a *Audit) judgeScheduler(volume *stack.Volume, scheduler stack.Fact[string]) Finding {
	want := "none"
	strict := a.need(a.mainRole(volume)).NoScheduler
	if version, ok := stack.ReleaseNumber(a.Host.OS.Kernel); ok && version < 500 && !slices.Contains([]string{"mq-deadline", "bfq", "kyber"}, scheduler.Value) {
		want = "noop" // its name before blk-mq
	}
	finding := Finding{Status: Warn, Got: scheduler.Value, Want: want, Seen: scheduler.Origin}
	switch {
	case !scheduler.Known:
		return NotSeen("the scheduler of a disk was not seen")
	case scheduler.Value == "none" || scheduler.Value == "noop":
		finding.Status, finding.Want = Pass, scheduler.Value
		return finding
	case strings.HasSuffix(scheduler.Value, "deadline") && !strict:
		finding.Status = Info
		return finding
	}
	finding.Problem = "The I/O scheduler is " + scheduler.Value + ", not " + want
	const file = "/etc/udev/rules.d/99-sapwood-scheduler.rules"
	reload := []fix.Action{fix.Run("udevadm", "control", "--reload"), fix.Run("udevadm", "trigger", "--subsystem-match=block", "--action=change")}
	rule := fix.WriteFile{Path: file, Lines: []string{`KERNEL=="sd*|nvme*", TEST=="queue", ATTR{queue/scheduler}="` + want + `"`}}
	finding.Change = change.Setting(change.Target{Kind: change.OfSystem, Name: "scheduler"}, "Set the I/O scheduler "+want+".", change.None,
		[]fix.Step{fix.Do("Set the scheduler for every disk, now and at each boot.", append([]fix.Action{rule}, reload...)...)},
		fix.Do("Remove "+file+". The old scheduler returns at the next boot.", fix.Run("rm", "-f", file)), func(host *stack.Host) {
			for _, disk := range host.Disks {
				host.Tuning.Schedulers[disk.Name] = change.Will(want)
			}
		}, ifManaged)
	return finding
}
