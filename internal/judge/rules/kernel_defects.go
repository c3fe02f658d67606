package rules

import (
	"regexp"
	"slices"
	"strings"

	rpmversion "github.com/knqyf263/go-rpm-version"

	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// defect is a span of versions, both ends included. An empty first has no lower end.
type defect struct {
	// release is os-release's VERSION_ID.
	release, first, last, harm string
	applies                    func(*audit) bool
}

func hanaOnNFS(a *audit) bool {
	return slices.ContainsFunc(a.volumesOf(stack.HANA), (*stack.Volume).IsNFS)
}

const (
	backupsFail = "HANA backups fail with checksum errors (SAP note 2814271)"
	clockSwitch = "the clock source changes under heavy I/O (SUSE KB 000021035)"
	slowNFS     = "NFS is slow"
)

// The versions are as uname shows them, without the package's last ".1".
var slesDefects = []defect{
	{"12.4", "", "4.12.14-95.37", backupsFail, runsHANA},
	{"12.5", "", "4.12.14-122.7", backupsFail, runsHANA},
	{"15", "", "4.12.14-150.38", backupsFail, runsHANA},
	{"15.1", "", "4.12.14-197.21", backupsFail, runsHANA},
	{"12.5", "4.12.14-122.144", "4.12.14-122.147", clockSwitch, (*audit).runsAny},
	{"15.3", "5.3.18-150300.59.101", "5.3.18-150300.59.106", clockSwitch, (*audit).runsAny},
	{"15.4", "5.14.21-150400.24.33", "5.14.21-150400.24.38", clockSwitch, (*audit).runsAny},
	{"12.5", "4.12.14-122.212", "4.12.14-122.212", "the database can be corrupted (SUSE KB 000021453)", runsHANA},
	{"15.5", "5.14.21-150500.55.19", "5.14.21-150500.55.87", "block I/O is slow", runsHANA},
	{"15.4", "", "5.14.21-150400.24.149", slowNFS, hanaOnNFS},
	{"15.5", "", "5.14.21-150500.55.93", slowNFS, hanaOnNFS},
	{"12.5", "", "4.12.14-122.22", "NFS locks fail", hanaOnNFS},
	{"15.7", "6.4.0-150700.53.3", "6.4.0-150700.53.52", "Backint is slow (SAP note 3577518)", runsHANA},
}

func (d defect) covers(version string) bool {
	at := rpmversion.NewVersion(version)
	return (d.first == "" || !at.LessThan(rpmversion.NewVersion(d.first))) && !at.GreaterThan(rpmversion.NewVersion(d.last))
}

var slesKernel = regexp.MustCompile(`^(\d+\.\d+\.\d+-[\d.]+)-(\w+)$`)

var kernelDefects = Rule{
	ID:    "kernel-defects",
	Title: "The SLES kernel has no known storage defect",
	Why:   "Some kernels corrupt backups or slow down I/O, and nothing else in the stack can make up for that.",
	Verdicts: "A kernel in a listed span warns. The list is that of SAP's and Microsoft's checks in July 2026, for the default " +
		"kernel; kernel-azure is numbered differently, and is unknown. Other distributions get no finding.",
	Sources: []Source{healthChecks, qualityCheck},
	check: func(a *audit) {
		if !a.onSLES() || !a.runsAny() {
			return
		}
		os := a.host.OS
		kernel := slesKernel.FindStringSubmatch(os.Kernel)
		if kernel == nil || kernel[2] != "default" {
			a.onHost(nil, unknown("the list of defects does not cover the kernel "+os.Kernel))
			return
		}
		finding := Finding{Status: Pass, Got: os.Kernel, Want: "a kernel with no known defect", Seen: "/proc/sys/kernel/osrelease"}
		for _, d := range slesDefects {
			if d.release == strings.TrimSuffix(os.Version, ".0") && d.covers(kernel[1]) && d.applies(a) {
				finding.Status, finding.Details = Warn, append(finding.Details, "Up to "+d.last+", "+d.harm+".")
				finding.Fix = &fix.Fix{Downtime: "The host must reboot.", Steps: []fix.Step{
					fix.Do("Update the kernel, stop the database and reboot. The old kernel stays in the boot menu.", fix.Run("zypper", "update", "kernel-default")),
				}}
			}
		}
		a.onHost(nil, finding)
	},
}

const (
	pollingHangs = "disk polling can hang (SAP note 3434285)"
	limitIgnored = "a limit on I/O throughput is not enforced (SAP note 3689045)"
)

var hanaDefects = []defect{
	{first: "2.00.050.00", last: "2.00.059.14", harm: pollingHangs}, {first: "2.00.070.00", last: "2.00.079.01", harm: pollingHangs},
	{first: "2.00.070.00", last: "2.00.079.07", harm: limitIgnored}, {first: "2.00.080.00", last: "2.00.088.00", harm: limitIgnored},
}

var hanaRevisionNumber = regexp.MustCompile(`^\d\.\d\d\.\d{3}\.\d\d`)

var hanaRevision = Rule{
	ID:       "hana-revision",
	Title:    "The HANA revision has no known storage defect",
	Why:      "A hang in HANA's own I/O layer looks like slow storage, and no change of disks cures it.",
	Verdicts: `A revision in a span that SAP's checks list warns. It needs the output of "sapwood sql hana".`,
	Sources:  []Source{healthChecks},
	check: func(a *audit) {
		for _, instance := range a.host.Instances {
			if instance.HANA == nil || instance.HANA.Version == "" {
				continue
			}
			revision := hanaRevisionNumber.FindString(instance.HANA.Version)
			finding := Finding{Status: Pass, Got: revision, Want: "a revision with no known defect", Seen: "the database"}
			for _, d := range hanaDefects {
				if revision != "" && d.covers(revision) {
					finding.Status, finding.Details = Warn, append(finding.Details, "Up to "+d.last+", "+d.harm+".")
					finding.Fix = advice("Read the note, and plan an update to a later revision.")
				}
			}
			if revision == "" {
				finding = unknown(instance.HANA.Version + " is no revision of HANA")
			}
			a.onInstance(instance, finding)
		}
	},
}
