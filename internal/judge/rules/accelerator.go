package rules

import (
	"fmt"
	"slices"

	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

var writeAccelerator = Rule{
	ID:    "write-accelerator",
	Title: "A HANA log on Premium SSD has Write Accelerator, on every disk",
	Why: "Premium SSD alone misses HANA's log latency of under 1 ms. A stripe is as slow as its slowest disk, " +
		"and data would use up the accelerator's IOPS, which the whole VM shares.",
	Verdicts: "A HANA log on Premium SSD without it fails in production, and informs elsewhere; Premium SSD v2 and " +
		"Ultra need none. It warns under HANA data, and where only a part of any other volume has it.",
	Sources: []Source{hanaPremiumGuide, acceleratorGuide},
	check: func(a *audit) {
		for _, disk := range a.azureDatabaseDisks() {
			finding, applies := a.judgeAccelerator(disk)
			if !applies {
				continue
			}
			if _, change := a.wantedAccelerator(disk); change {
				finding.Fix = a.reattach(disk)
			} else if finding.Status == Fail {
				finding.Details = append(finding.Details, a.acceleratorObstacle(disk))
				finding.Fix = a.moveHANALog(disk)
			}
			a.onDisk(disk, finding)
		}
	},
}

var onOff = map[bool]string{true: "on", false: "off"}

func (a *audit) judgeAccelerator(disk *stack.Disk) (finding Finding, applies bool) {
	attachment, roles := disk.Attachment.Value, a.rolesOn(disk)
	on := attachment.WriteAccelerator.Value
	finding = Finding{Status: Pass, Got: onOff[on], Want: "on", Seen: disk.Attachment.Origin}
	anyOn := slices.ContainsFunc(a.peers(disk), func(peer *stack.Disk) bool { return peer.Attachment.Value.WriteAccelerator.Value })
	hanaLog := slices.Contains(roles, "hana-log")
	switch {
	case !hanaLog && !anyOn:
		return finding, false
	case !disk.Attachment.Known:
		return unknown(disk.Attachment.Origin), true
	case attachment.SKU.Provisioned():
		finding.Want = "off: " + attachment.SKU.Title() + " needs none"
	case attachment.SKU.Type() != stack.PremiumSSD:
		return finding, false
	case !attachment.WriteAccelerator.Known:
		return unknown(attachment.WriteAccelerator.Origin), true
	case hanaLog && !on && !a.host.Production:
		finding.Status, finding.Details = Info, []string{"This is allowed outside production only."}
	case hanaLog && !on:
		finding.Status = Fail
	case !hanaLog && slices.Contains(roles, "hana-data"):
		if finding.Want = "off"; on {
			finding.Status, finding.Details = Warn, []string{"The disk holds HANA data."}
		}
	case !on:
		finding.Status, finding.Details = Warn, []string{"Other disks of the same volume have it."}
	}
	return finding, true
}

// wantedAccelerator reports whether the setting should and can change, and to what.
func (a *audit) wantedAccelerator(disk *stack.Disk) (on, change bool) {
	finding, applies := a.judgeAccelerator(disk)
	if !applies || finding.Status != Fail && finding.Status != Warn {
		return false, false
	}
	on = finding.Want == "on"
	return on, !on || a.acceleratorObstacle(disk) == ""
}

// acceleratorObstacle says why the disk and its peers cannot all have it, or returns "".
func (a *audit) acceleratorObstacle(disk *stack.Disk) string {
	size := catalog.Of(a.model).Size.Value
	if size.WriteAccelerator == catalog.SupportNo {
		return size.Name + " offers no Write Accelerator: the log needs Premium SSD v2 or Ultra."
	}
	if slices.Contains(a.rolesOn(disk), "hana-data") {
		return "The disk holds HANA data too: the log needs disks of its own first."
	}
	peers, needed := a.peers(disk), 0
	for i := range a.host.Disks {
		if other := &a.host.Disks[i]; other.Attachment.Value.WriteAccelerator.Value || slices.Contains(peers, other) {
			needed++
		}
	}
	if size.WriteAcceleratorDisks > 0 && needed > size.WriteAcceleratorDisks {
		return fmt.Sprintf("%s accelerates only %s, and this takes %d.", size.Name, count(size.WriteAcceleratorDisks, "disk"), needed)
	}
	return ""
}
