package rules

import (
	"cmp"
	"fmt"
	"slices"

	"sapwood/internal/model/stack"
)

var vsanPolicy = Rule{
	ID:    "vsan-policy",
	Title: "Database disks on vSAN have a storage policy that suits their datastore",
	Why: "The policy decides how safe and how fast a disk is, and the guest cannot see it. A default policy is shared " +
		"with every other VM, so it cannot be tuned for HANA.",
	Verdicts: "A disk on vSAN without vSAN rules warns, as do vSAN rules on another kind of datastore, and HANA's data or log " +
		"under one of vSphere's default policies; that informs where the disk's use was not seen. A VMware guest without vSphere's side is unknown.",
	Sources: []Source{vsanPolicyGuide, vxRailGuide, hciBench},
	check: func(a *audit) {
		if vm := a.host.VSphere; vm != nil && !vm.Disks.Known {
			if volumes := slices.DeleteFunc(a.host.DatabaseVolumes(), func(v *stack.Volume) bool { return v.Device == nil }); len(volumes) > 0 {
				a.onHost(volumes, unknown(vm.Disks.Origin))
			}
		}
		a.judgeVirtual(anySet, judgeAssignment)
	},
}

func judgeAssignment(set virtualSet, disk *stack.VirtualDisk) Finding {
	policy := disk.Policy.Value
	finding := Finding{Status: Warn, Got: cmp.Or(policy.Name, "no policy"), Want: "a policy with vSAN rules", Seen: disk.Policy.Origin}
	switch {
	case stack.Is(disk.OnVSAN, false) && policy.ForVSAN:
		finding.Got, finding.Want = fmt.Sprintf("%s on a %s datastore", policy.Name, disk.Datastore.Type), "a vSAN datastore for vSAN rules"
		finding.Fix = byHand("The rules have no effect there. Migrate the disks to vSAN, or give them a policy for their datastore.")
	case stack.Is(disk.OnVSAN, false):
		return Finding{}
	case !disk.Policy.Known:
		return unknown(disk.Policy.Origin)
	case !disk.OnVSAN.Known:
		return unknown(disk.OnVSAN.Origin)
	case !policy.ForVSAN:
		finding.Fix = byHand("In the vSphere Client, give the disks a vSAN policy under VM Policies, Edit VM Storage Policies.")
	case policy.Default && (slices.Contains(set.roles, "hana-data") || slices.Contains(set.roles, "hana-log")):
		finding.Want, finding.Fix = "a policy for HANA alone", policyFix(policy, "make the changes that the other findings name")
	case policy.Default && disk.Device == "":
		finding.Status, finding.Want = Info, "a policy for HANA alone, if the disk holds its data or log"
		finding.Details = []string{"This is one of vSphere's default policies. The guest's recording shows what the disk holds."}
	default:
		finding.Status = Pass
	}
	return finding
}

var vsanCompliance = Rule{
	ID:       "vsan-compliance",
	Title:    "Disks on vSAN are stored as their policy says",
	Why:      "After a failure, forced provisioning or an edit of the policy, a disk can have fewer copies than its policy promises.",
	Verdicts: "A disk that vCenter calls non-compliant or out of date warns.",
	Sources:  []Source{vsanPolicyGuide},
	check: func(a *audit) {
		if a.host.VSphere == nil || a.host.VSphere.Planned {
			return
		}
		byPolicy(anySet, func(_ virtualSet, disk *stack.VirtualDisk, _ stack.Policy) Finding {
			state := disk.Compliance
			finding := Finding{Status: Warn, Got: state.Value, Want: "compliant", Seen: state.Origin}
			switch state.Value {
			case "compliant":
				finding.Status = Pass
			case "nonCompliant":
				finding.Fix = byHand("Look up the disks in the cluster's Monitor tab, under vSAN, Virtual Objects, and mend what Skyline Health names.")
			case "outOfDate":
				finding.Fix = byHand("The policy has changed since it was applied. Choose VM Policies, Reapply VM Storage Policy at a quiet time.")
			case "":
				return unknown(state.Origin)
			default:
				return unknown(fmt.Sprintf("vCenter gives the compliance as %q", state.Value))
			}
			return finding
		})(a)
	},
}

var vsanFailures = Rule{
	ID:       "vsan-failures",
	Title:    "Disks on vSAN survive the loss of a host",
	Why:      "With no failure to tolerate, vSAN keeps one copy. One broken device loses it, and a host in maintenance takes it offline.",
	Verdicts: "A policy that tolerates no failure, neither of a site nor within one, fails.",
	Sources:  []Source{vsanPolicyGuide},
	check: byPolicy(anySet, func(_ virtualSet, _ *stack.VirtualDisk, policy stack.Policy) Finding {
		failures, inSite := policy.Failures, policy.SiteFailures
		finding := Finding{Status: Pass, Got: count(failures.Value, "failure") + " to tolerate", Want: "1 or more", Seen: failures.Origin}
		switch {
		case !failures.Known:
			return unknown(failures.Origin)
		case !inSite.Known:
			return unknown(inSite.Origin)
		case inSite.Value > 0:
			finding.Got = fmt.Sprintf("%s to tolerate, and %d within a site", count(failures.Value, "site failure"), inSite.Value)
		case failures.Value == 0:
			finding.Status, finding.Fix = Fail, policyFix(policy, `set "Failures to tolerate" to 1 or more`)
		}
		return finding
	}),
}

var vsanRAID = Rule{
	ID:    "vsan-raid",
	Title: "The RAID level on vSAN suits what the disk holds",
	Why: "On OSA, a small write to RAID 5 or 6 first reads old data and parity, and each commit waits for that. " +
		"ESA writes whole stripes, so there mirroring only costs capacity.",
	Verdicts: "On OSA, RAID 5 or 6 warns under a log and informs under data or backups. On ESA, RAID 1 informs where " +
		"erasure coding tolerates as many failures.",
	Sources: []Source{vsanPolicyGuide, vsanStudy, hciBench},
	check:   byPolicy(holding(stack.Data, stack.Log, stack.Backup), judgeRAID),
}

func judgeRAID(set virtualSet, disk *stack.VirtualDisk, policy stack.Policy) Finding {
	level := policy.Level()
	if !level.Known {
		return unknown(level.Origin)
	}
	osa := Finding{Status: Pass, Got: level.Value.String(), Want: level.Value.String(), Seen: level.Origin}
	esa := osa
	switch failures := cmp.Or(policy.SiteFailures.Value, policy.Failures.Value); {
	case level.Value == stack.RAID0:
		return Finding{} // vsan-failures speaks of it
	case level.Value == stack.RAID1:
		coded := map[int]stack.RAID{1: stack.RAID5, 2: stack.RAID6}[failures]
		if hosts := disk.Cluster.Hosts; coded != stack.RAID0 && (!hosts.Known || hosts.Value >= coded.LeastHosts(failures, stack.ESA)) {
			esa.Status, esa.Want = Info, coded.String()+", which on ESA is as fast and takes less space"
		}
	case set.holds(stack.Log):
		osa.Status, osa.Want, osa.Fix = Warn, "RAID 1 on OSA", policyFix(policy, `choose RAID-1 (Mirroring) under "Failures to tolerate"`)
	case set.holds(stack.Data):
		osa.Status, osa.Want = Info, "RAID 1 on OSA, if writes are too slow"
		osa.Details = []string{"On vSAN 6.2, RAID 5 slowed HANA's data writes but not its reads, and still met SAP's KPIs."}
	default:
		osa.Status, osa.Want = Info, "RAID 1 on OSA, if the backup takes too long"
		osa.Details = []string{"On vSAN 6.2, a backup to RAID 1 ran about 2.5 times as fast as one to RAID 5. Recovery took equally long."}
	}
	return byArchitecture(disk, osa, esa)
}

var vsanChecksum = Rule{
	ID:       "vsan-checksum",
	Title:    "vSAN keeps checksums of the disks",
	Why:      "With checksums vSAN notices a corrupt block and repairs it from another copy. Without them it hands the block to the database.",
	Verdicts: "A disabled checksum warns.",
	Sources:  []Source{vsanPolicyGuide, vsanStudy},
	check: byPolicy(anySet, func(_ virtualSet, disk *stack.VirtualDisk, policy stack.Policy) Finding {
		finding := Finding{Status: Pass, Got: "on", Want: "on", Seen: policy.Checksum.Origin}
		if !policy.Checksum.Known {
			return unknown(policy.Checksum.Origin)
		}
		if !policy.Checksum.Value {
			finding.Status, finding.Got, finding.Fix = Warn, "off", policyFix(policy, `switch off "Disable object checksum"`)
			if stack.Is(disk.Cluster.Architecture, stack.OSA) {
				finding.Details = []string{"On vSAN 6.2, checksums cost HANA's log about 10%, and it still met SAP's KPIs."}
			}
		}
		return finding
	}),
}

var vsanIOPSLimit = Rule{
	ID:    "vsan-iops-limit",
	Title: "No IOPS limit holds back data or log on vSAN",
	Why: "vSAN delays what exceeds the limit, and counts a request once for each 32 KiB, so a database's large " +
		"requests reach it early. The guest sees only a slow disk.",
	Verdicts: "A limit in the policy or on the disk itself warns. It informs on a volume with neither data nor log, " +
		"where it may be meant to shield them.",
	Sources: []Source{vsanPolicyGuide},
	check: func(a *audit) {
		byPolicy(anySet, func(set virtualSet, disk *stack.VirtualDisk, policy stack.Policy) Finding {
			limit := policy.IOPSLimit
			finding := Finding{Status: Warn, Want: "no limit", Seen: limit.Origin}
			switch {
			case limit.Value > 0:
				finding.Got, finding.Fix = limit.Value.String()+" for each disk", policyFix(policy, `set "IOPS limit for object" to 0`)
			case disk.IOPSLimit > 0:
				finding.Got, finding.Seen = disk.IOPSLimit.String()+" on the disk itself", a.host.VSphere.Disks.Origin
				finding.Fix = byHand(`In the VM's settings, set the disks' "Limit - IOPs" to Unlimited.`)
			case !limit.Known:
				return unknown(limit.Origin)
			default:
				finding.Status, finding.Got = Pass, "no limit"
				return finding
			}
			if len(set.roles) > 0 && !set.holds(stack.Data, stack.Log) {
				finding.Status, finding.Fix = Info, nil
			}
			return finding
		})(a)
	},
}

var vsanReservation = Rule{
	ID:       "vsan-reservation",
	Title:    "Data and log on vSAN reserve their space where that helps",
	Why:      "On vSAN 6.2, thick disks were the fastest of five policies under HANA. On ESA they only set capacity aside.",
	Verdicts: "On OSA, less than 100% warns under a log and informs under data. On ESA, a reservation informs.",
	Sources:  []Source{vsanPolicyGuide, vsanStudy},
	check: byPolicy(holding(stack.Data, stack.Log), func(set virtualSet, disk *stack.VirtualDisk, policy stack.Policy) Finding {
		reserved := policy.ReservedPercent
		if !reserved.Known {
			return unknown(reserved.Origin)
		}
		osa := Finding{Status: Pass, Got: fmt.Sprint(reserved.Value, "% reserved"), Want: "100% (thick) on OSA", Seen: reserved.Origin}
		esa := osa
		if esa.Want = "thin on ESA, unless the space must be guaranteed"; reserved.Value > 0 {
			esa.Status = Info
		}
		if reserved.Value < 100 && set.holds(stack.Log) {
			osa.Status, osa.Fix = Warn, policyFix(policy, `set "Object space reservation" to thick provisioning`)
		} else if reserved.Value < 100 {
			osa.Status = Info
		}
		return byArchitecture(disk, osa, esa)
	}),
}

var vsanStripeWidth = Rule{
	ID:    "vsan-stripe-width",
	Title: "The stripe width on vSAN suits the architecture",
	Why: "On OSA, a wider stripe can spread a disk over more devices: the study on vSAN 6.2 used 8, one for each disk group. " +
		"On ESA it adds components and no speed.",
	Verdicts: "It only informs, since VMware advises the default unless measurements say otherwise: on OSA of a width of 1 " +
		"under a volume of one disk, and on ESA of any width above 1.",
	Sources: []Source{vsanPolicyGuide, vsanStudy},
	check: byPolicy(holding(stack.Data, stack.Log), func(set virtualSet, disk *stack.VirtualDisk, policy stack.Policy) Finding {
		width := policy.StripeWidth
		if !width.Known {
			return unknown(width.Origin)
		}
		osa := Finding{Status: Pass, Got: fmt.Sprint("width ", width.Value), Want: "several stripes or disks on OSA, if measurements gain by it", Seen: width.Origin}
		esa := osa
		if esa.Want = "width 1 on ESA"; width.Value > 1 {
			esa.Status = Info
		} else if len(set.disks) == 1 {
			osa.Status = Info
		}
		return byArchitecture(disk, osa, esa)
	}),
}
