package rules

import (
	"slices"
	"strings"

	"sapwood/internal/stack"
)

// tuningRules cover the storage checks of other tools; docs/peers.md maps them.
// A value that rests only on such a tool never fails a host.
var tuningRules = slices.Concat(
	[]Rule{vmSupport, hanaDiskType, hanaPerformance},
	withTuning(osSupport, sectorSize, ioScheduler, nvmeTimeout, nvmeReadiness, partitionAlignment, xfsGeometry,
		kernelDefects, kernelSettings, tunedProfile, periodicTrim, ioHistory, antivirus, nfsOptions, netappSettings, bootHole),
	[]Rule{hanaRevision, samlCertificate})

// withTuning keeps rules to hosts whose Linux was read.
func withTuning(rules ...Rule) []Rule {
	for i, rule := range rules {
		rules[i].check = func(a *audit) {
			if a.host.Tuning != nil && a.seesLinux() {
				a.withoutASM(rule.check)
			}
		}
	}
	return rules
}

var (
	healthChecks = Source{"SAP's HANA OS checks", "https://github.com/SAP/arp142-hana"}
	qualityCheck = Source{"Microsoft's SAP configuration checks", "https://github.com/Azure/sap-automation-qa"}
	saptune      = Source{"SUSE's saptune", "https://github.com/SUSE/saptune"}
)

func suseKB(id string) Source {
	return Source{"SUSE KB " + id, "https://www.suse.com/support/kb/doc/?id=" + id}
}

func (a *audit) onSLES() bool { return strings.HasPrefix(a.host.OS.ID, "sles") }

// runs is Host.Runs without the directories that wait for a mount.
func (a *audit) runs(database stack.Database) bool { return len(a.volumesOf(database)) > 0 }

// volumesOf returns those with a database's data or log.
func (a *audit) volumesOf(database stack.Database) []*stack.Volume {
	return slices.DeleteFunc(a.host.DatabaseVolumes(stack.Data, stack.Log), func(volume *stack.Volume) bool {
		return !slices.ContainsFunc(a.directories(volume, stack.Data, stack.Log), func(d stack.Directory) bool { return d.Role.Database() == database })
	})
}

func (a *audit) runsAny() bool { return len(a.host.DatabaseVolumes(stack.Data, stack.Log)) > 0 }
