// Package rules judges a host. One rule holds its ID, its reason, its sources,
// its test and its fix. No rule reads a host: it sees the model only.
package rules

import (
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
)

// Rule is one check.
type Rule struct {
	ID string
	// Title says what holds on a host that passes.
	Title string
	Why   string
	// Verdicts says which status goes with what.
	Verdicts string
	Sources  []Source
	check    func(*audit)
	// rank is the rule's place in its Set.
	rank int
}

// General lists the rules of this package.
var General = slices.Concat(azureRules, onlyWithMounts(layoutRules), tuningRules, vsanRules, aseRules, hanaRules, oracleRules)

var azureRules = []Rule{diskType, diskCaching, osDiskCaching, writeAccelerator, acceleratedNetworking, vmLimit, unusedDisk}

var layoutRules = []Rule{
	lvmUsed, stripeCount, stripeSize, stripeMembers, stripeSegments,
	volumeSeparation, volumeNaming, filesystemType, barrierOption, fstabDevice, fstabMissing,
	osDisk, tempDisk, volumeFull,
}

// onlyWithMounts keeps rules to hosts that were seen from inside Linux.
func onlyWithMounts(rules []Rule) []Rule {
	kept := slices.Clone(rules)
	for i, rule := range rules {
		kept[i].check = func(a *audit) {
			if a.host.SeesLinux() {
				a.withoutASM(rule.check)
			}
		}
	}
	return kept
}

// Status is a rule's verdict.
type Status string

// The statuses.
const (
	// Fail: data is at risk, a vendor's requirement is broken, or the host may not boot.
	Fail Status = "fail"
	// Warn is advice worth acting on.
	Warn Status = "warn"
	// Unknown is for what was not seen. It is never a Pass.
	Unknown Status = "unknown"
	// Info needs no action.
	Info   Status = "info"
	Waived Status = "waived"
	Pass   Status = "pass"
)

// Statuses lists them, worst first.
var Statuses = []Status{Fail, Warn, Unknown, Info, Waived, Pass}

// Compare is negative if s is worse than other.
func (s Status) Compare(other Status) int {
	return slices.Index(Statuses, s) - slices.Index(Statuses, other)
}

func worse(a, b Status) Status {
	if b.Compare(a) < 0 {
		return b
	}
	return a
}

// Finding is one rule's verdict on one subject.
type Finding struct {
	Rule *Rule
	// Subject is "host", "mount:PATH", "lun:N", "db:NAME", or "disk:NAME" without a LUN.
	Subject string
	// Where is the subject in prose.
	Where  string
	Status Status
	// Mounts are those affected.
	Mounts []string
	// Peers names the other hosts of a finding about a group.
	Peers     []string
	Got, Want string
	// Seen says where Got was seen or, for Unknown, why it was not.
	Seen string
	// Details are sentences about this case, beyond the rule's reason.
	Details []string
	// Wasted is the monthly spend on disks or performance that nothing can use.
	Wasted units.Money
	Fix    *fix.Fix
}
