package rules

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/judge/limits"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/whatif"
)

var diskCaching = Rule{
	ID:    "disk-caching",
	Title: "Each disk has the host cache mode that its content needs",
	Why: "A write cache confirms a write before the disk has it, so a crash of the physical server can lose " +
		"committed transactions. A read cache speeds up ASE's data, and only slows a log.",
	Verdicts: "ReadWrite fails under data, logs, queues, system databases, archives and raw database disks. " +
		"Logs want None. ASE data wants ReadOnly, except on M v3 sizes, where None can be faster. HANA data takes " +
		"None or ReadOnly, HANA shared wants ReadOnly, and Oracle data on a file system wants None. " +
		"On a disk with several roles the log decides. Disks that cannot be cached pass. " +
		"On a likely database host (by a tag, a name or an M size), ReadWrite warns on a data disk whose role is unknown.",
	Sources: []Source{databaseGuide, aseGuide, hanaPremiumGuide, oracleGuide, cachingGuide},
	check: func(a *audit) {
		for _, disk := range a.azureDatabaseDisks() {
			finding := a.judgeCaching(disk)
			if finding.Status == Fail || finding.Status == Warn {
				finding.Fix = a.reattach(disk)
			}
			a.onDisk(disk, finding)
		}
		for i := range a.host.Disks {
			disk := &a.host.Disks[i]
			if finding, risky := a.judgeCachingWithoutRole(disk); risky {
				finding.Fix = a.reattach(disk)
				a.onDisk(disk, finding)
			} else if a.host.Inferred && disk.Kind == stack.DataDisk && len(a.carried[disk.Name]) == 0 {
				a.onDisk(disk, unknown("the disk's name gives no role"))
			}
		}
	},
}

// cacheAdvice is the wanted mode for a role, and the verdict on each mode.
type cacheAdvice struct {
	roles                     []stack.Role
	want                      stack.Caching
	none, readOnly, readWrite Status
}

// cacheTable is in order of precedence, for a disk with several roles.
var cacheTable = []cacheAdvice{
	{[]stack.Role{"ase-log", "hana-log", "oracle-log", "ase-queue", "log"}, stack.CacheNone, Pass, Warn, Fail},
	{[]stack.Role{"oracle-data"}, stack.CacheNone, Pass, Warn, Fail},
	{[]stack.Role{"hana-data", "data"}, stack.CacheNone, Pass, Pass, Fail},
	{[]stack.Role{"ase-data"}, stack.CacheReadOnly, Warn, Pass, Fail},
	{[]stack.Role{"ase-system"}, stack.CacheReadOnly, Info, Pass, Fail},
	{[]stack.Role{"oracle-archive", "archive"}, stack.CacheNone, Pass, Info, Fail},
	{[]stack.Role{"hana-shared"}, stack.CacheReadOnly, Warn, Pass, Warn},
	{[]stack.Role{"ase-temp", "hana-temp", "oracle-temp", "temp"}, stack.CacheReadOnly, Pass, Pass, Warn},
	{[]stack.Role{"ase-backup", "hana-backup", "oracle-backup", "backup"}, stack.CacheNone, Pass, Pass, Warn},
	{[]stack.Role{"ase-home"}, stack.CacheReadOnly, Info, Pass, Pass},
	{[]stack.Role{"hana-home", "oracle-home", "home"}, stack.CacheReadOnly, Pass, Pass, Pass},
}

// WantedCaching is the cache mode for a disk that holds one role and can be cached.
func WantedCaching(role stack.Role) stack.Caching {
	for _, row := range cacheTable {
		if slices.Contains(row.roles, role) {
			return row.want
		}
	}
	return stack.CacheNone
}

// rawDiskAdvice is for a disk whose role no path shows.
var rawDiskAdvice = cacheAdvice{nil, stack.CacheNone, Pass, Pass, Fail}

func (c cacheAdvice) on(mode stack.Caching) Status {
	return map[stack.Caching]Status{stack.CacheNone: c.none, stack.CacheReadOnly: c.readOnly, stack.CacheReadWrite: c.readWrite}[mode]
}

func (a *audit) cacheAdviceFor(roles []stack.Role) []cacheAdvice {
	var advice []cacheAdvice
	size := a.model.Size.Value.Name
	for _, row := range cacheTable {
		if slices.ContainsFunc(roles, func(role stack.Role) bool { return slices.Contains(row.roles, role) }) {
			if row.roles[0] == "ase-data" && strings.HasPrefix(size, "Standard_M") && strings.HasSuffix(size, "_v3") {
				row.none = Pass
			}
			advice = append(advice, row)
		}
	}
	if len(advice) == 0 {
		return []cacheAdvice{rawDiskAdvice}
	}
	return advice
}

func (a *audit) judgeCaching(disk *stack.Disk) Finding {
	attachment, roles := disk.Attachment.Value, a.rolesOn(disk)
	switch {
	case !disk.Attachment.Known:
		return unknown(disk.Attachment.Origin)
	case attachment.Caching == "":
		return unknown(cmp.Or(attachment.Conflict, "Azure gives no cache mode for the disk"))
	}
	advice := a.cacheAdviceFor(roles)
	finding := Finding{Status: Pass, Got: string(attachment.Caching), Want: string(advice[0].want), Seen: disk.Attachment.Origin}
	if (!attachment.Cachable() || attachment.Shared) && attachment.Caching == stack.CacheNone {
		finding.Want = string(stack.CacheNone)
		return finding
	}
	if attachment.Caching != advice[0].want {
		for _, row := range advice {
			if status := row.on(attachment.Caching); row.on(advice[0].want) == Pass || status == Fail {
				finding.Status = worse(finding.Status, status)
			}
		}
	}
	if finding.Status != Pass && len(roles) > 0 {
		finding.Details = []string{"The disk holds " + roleTitles(roles) + map[bool]string{true: ", as inferred from its name"}[a.host.Inferred] + "."}
	}
	return finding
}

// reattach is the one runbook for cache mode and Write Accelerator, so that
// the fix of one never undoes that of the other.
func (a *audit) reattach(disk *stack.Disk) *fix.Fix {
	peers := a.peers(disk)
	if _, risky := a.judgeCachingWithoutRole(disk); risky {
		peers = a.riskyWithoutRole() // nothing shows which of them form a stripe
	}
	key := strings.Join(diskNames(peers), " ")
	if runbook, ok := a.reattachments[key]; ok {
		return runbook
	}
	var disks []*stack.Disk
	var wanted []stack.Attachment
	for _, peer := range peers {
		attachment := peer.Attachment.Value
		if caching := a.judgeCaching(peer); caching.Status == Fail || caching.Status == Warn {
			attachment.Caching = stack.Caching(caching.Want)
		}
		if on, change := a.wantedAccelerator(peer); change {
			attachment.WriteAccelerator.Value = on
		}
		if attachment != peer.Attachment.Value {
			disks, wanted = append(disks, peer), append(wanted, attachment)
		}
	}
	after := whatif.Change{}.Apply(a.model)
	for i, disk := range disks {
		after.Host.Disk(disk.Name).Attachment.Value = wanted[i]
	}
	runbook := fix.Reattachment(a.host, disks, wanted)
	runbook.Notes = []string{limits.Downside(limits.Lowered(a.model, after))}
	a.reattachments[key] = runbook
	return runbook
}

// alignCaching gives the disks of one stripe the same cache mode.
func (a *audit) alignCaching(disks []*stack.Disk) *fix.Fix {
	mode := a.cacheAdviceFor(a.rolesOn(disks[0]))[0].want
	if slices.ContainsFunc(disks, func(disk *stack.Disk) bool { return !disk.Attachment.Value.Cachable() }) {
		mode = stack.CacheNone
	}
	odd := slices.DeleteFunc(slices.Clone(disks), func(disk *stack.Disk) bool { return disk.Attachment.Value.Caching == mode })
	change := whatif.Change{Disks: diskNames(odd), Caching: mode}
	runbook := a.runbookFor(change)
	runbook.Notes = []string{limits.Downside(whatif.Try(a.model, change).Lowered)}
	return runbook
}

var osDiskCaching = Rule{
	ID:       "os-disk-caching",
	Title:    "The OS disk has a ReadWrite host cache",
	Why:      "The OS disk is small and slow, and the cache hides that from booting, logging and paging.",
	Verdicts: "Another mode warns. An ephemeral OS disk passes, since it can only be ReadOnly.",
	Sources:  []Source{cachingGuide},
	check: func(a *audit) {
		vm := a.host.VM
		if vm == nil {
			return
		}
		disk := vm.OSDisk.Value
		if !vm.OSDisk.Known || disk.Caching == "" {
			a.onHost(nil, unknown(cmp.Or(disk.Conflict, vm.OSDisk.Origin)))
			return
		}
		finding := Finding{Status: Pass, Got: string(disk.Caching), Want: string(stack.CacheReadWrite), Seen: vm.OSDisk.Origin}
		if disk.Caching != stack.CacheReadWrite && !disk.Ephemeral && disk.Cachable() {
			finding.Status = Warn
			finding.Fix = fix.WithVMStopped(a.host, nil,
				fix.Do("Change the setting.", fix.SetOSDiskCaching{VM: vm, Caching: stack.CacheReadWrite}),
				"caching "+string(disk.Caching))
			finding.Fix.Notes = []string{"The OS disk then counts against the VM's cached limit, with every other cached disk."}
			if slices.ContainsFunc(a.host.DatabaseVolumes(stack.Data, stack.Log), func(v *stack.Volume) bool { return a.host.Lies(v, stack.OSDisk) }) {
				finding.Fix.Notes = append(finding.Fix.Notes, "First apply the fix of os-disk: no database file may lie under a write cache.")
			}
		}
		a.onHost(nil, finding)
	},
}
