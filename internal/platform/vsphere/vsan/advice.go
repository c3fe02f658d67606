package vsan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/plan"
	"sapwood/internal/platform/vsphere/vsphererules"
	"sapwood/internal/platform/vsphere/vspherevm"
)

// BackupPlace is one place for the backups.
type BackupPlace struct {
	// To is "vsan" or "nfs".
	To     string
	Chosen bool
	// Capacity is the cluster's with this place, and zero if it cannot be planned.
	Capacity units.Bytes
	// Window is a backup of the whole data volume, and zero without a measured rate.
	Window time.Duration
	Why    string
}

func (p planner) backupPlaces(d *Design) []BackupPlace {
	places := []BackupPlace{
		{To: "vsan", Why: "In VMware's study of four VMs on vSAN 6.2, this had the shorter window: over 3 times the speed of NFS, and recovery in a quarter of the time. " +
			"But it slowed running queries more. These backups are lost with the cluster: copy them elsewhere."},
		{To: "nfs", Why: "In that study it had less effect on running queries, for a longer window. The backups outlast the cluster."},
	}
	for i, rate := range []units.Throughput{p.ToVSAN, p.ToNFS} {
		place, other := &places[i], p
		other.BackupOnNFS = place.To == "nfs"
		if place.Chosen = other.BackupOnNFS == p.BackupOnNFS; place.Chosen {
			place.Capacity = d.Capacity
		} else if _, design, err := other.design(); err == nil {
			place.Capacity = design.Capacity
		}
		if rate > 0 {
			place.Window = time.Duration(min(float64(p.needs.Data)/float64(rate), 1e9)) * time.Second
		}
	}
	return places
}

func (p planner) restate() []plan.Remark {
	n := p.needs
	remarks := []plan.Remark{
		{About: "Needs", Text: fmt.Sprintf("data %s; log %s; backups %s", n.Data, n.Log, n.Backup)},
		{About: "Cluster", Text: fmt.Sprintf("%s; failures to tolerate: %d; equal VMs: %d", p.Architecture, p.Failures, p.VMs)},
	}
	return append(remarks, n.Assumed.Remarks()...)
}

func (p planner) reasons(d *Design) []plan.Remark {
	policies := `Of RAID 1 and erasure coding, thin and thick, each is the one that the rules have least to say about, and then the smaller. "sapwood rules vsan-raid" and "vsan-reservation" say why.`
	if p.SaveSpace {
		policies = "Each takes the least space of those that no rule warns of."
	}
	reasons := []plan.Remark{
		{About: "disks", Text: "Data, log and backups each have a PVSCSI controller, so that none waits in another's queue. " +
			"Data and log are striped over several disks, which each have a queue too."},
		{About: "units", Text: "No two disks have the same unit, since Linux does not show a controller's number. The host script finds them by it."},
		{About: "policies", Text: policies + " The smaller volumes share the data's."},
	}
	if p.Architecture == vspherevm.OSA {
		reasons = append(reasons, plan.Remark{About: "stripes", Text: "The stripe width stays at 1. The study on vSAN 6.2 had 8, one for each disk group: raise it only if measurements gain by it."})
	}
	if p.Hosts == 0 && slices.ContainsFunc(d.Policies, func(policy Policy) bool { return policy.overhead(p.Architecture, 6) < policy.Overhead }) {
		reasons = append(reasons, plan.Remark{About: "hosts", Text: "From 6 hosts on, ESA's RAID 5 takes less space: give your cluster's with --hosts."})
	}
	return reasons
}

func (p planner) alternatives(d *Design) []plan.Alternative {
	var alternatives []plan.Alternative
	vary := func(flags, gain string, change func(*planner)) {
		other := p
		change(&other)
		_, design, err := other.design()
		if err != nil || design.Capacity == d.Capacity && design.Architecture == d.Architecture {
			return
		}
		policies := lists.Map(design.Policies, func(policy Policy) string {
			return fmt.Sprintf("%s on %s %s", policy.For, policy.Level().Value, policy.provisioning())
		})
		alternatives = append(alternatives, plan.Alternative{
			Flags: flags, What: strings.Join(policies, ", "),
			Gain: fmt.Sprintf("%s; %s of raw capacity, not %s; at least %d hosts", gain, design.Capacity, d.Capacity, design.LeastHosts),
		})
	}
	vary("--favour capacity", "slower writes to all but the log", func(other *planner) { other.SaveSpace = true })
	vary("--favour speed", "faster writes", func(other *planner) { other.SaveSpace = false })
	if p.Failures == 1 {
		vary("--failures 2", "survives a failure while a host is in maintenance", func(other *planner) { other.Failures = 2 })
	}
	if p.Architecture == vspherevm.OSA {
		vary("--architecture esa", "needs vSAN 8 and hardware for ESA", func(other *planner) { other.Architecture = vspherevm.ESA })
	}
	return alternatives
}

func (p planner) notes() []string {
	notes := []string{
		"In vSphere: create the policies, add the controllers as VMware Paravirtual, and add each disk at its address with its policy. " +
			"Set disk.EnableUUID to TRUE, by which check matches disks. Then run the script of --emit host on the VM.",
	}
	if p.needs.Database == vspherevm.HANA {
		notes = append(notes, fmt.Sprintf("Put vmw_pvscsi.cmd_per_lun=%d and vmw_pvscsi.ring_pages=%d on the kernel's command line.", vsphererules.PVSCSIQueueDepth, vsphererules.PVSCSIRingPages))
	}
	if p.BackupOnNFS {
		notes = append(notes, fmt.Sprintf("Mount a share of %s for the backups yourself: the host script makes none.", p.needs.Backup))
	}
	if p.ToVSAN == 0 || p.ToNFS == 0 {
		notes = append(notes, "For the backup windows, measure each place with bench --profile backup, and give --backup-mibps and --nfs-mibps.")
	}
	return append(notes, "vSAN publishes no ceiling, so this plan promises no speed. Measure it with sapwood bench, on all VMs at once.")
}
