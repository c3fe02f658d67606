package rules

import "slices"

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
			if a.host.Tuning != nil && a.host.SeesLinux() {
				a.withoutASM(rule.check)
			}
		}
	}
	return rules
}
