package planreport

import (
	"fmt"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan/hadr"
	"sapwood/internal/platform/vsphere/vsan"
)

func (p page) vsan(d *vsan.Design) {
	p.heading("Virtual disks, beside the OS disk at SCSI 0:0")
	for _, volume := range d.Volumes {
		p.field(volume.For, fmt.Sprintf("%d × %s GiB at SCSI %s, policy %q",
			len(volume.Units), units.Grouped(volume.DiskSize.In(units.GiB)), strings.Join(volume.Addresses(), " "), volume.Policy))
	}
	p.heading("Storage policies")
	for _, policy := range d.Policies {
		p.field(string(policy.For), fmt.Sprintf("%q: %s, failures to tolerate %d, stripe width %d, checksum on, no IOPS limit",
			policy.Name, policy, policy.Failures.Value, policy.StripeWidth.Value))
	}
	p.heading("Raw capacity and hosts")
	for _, policy := range d.Policies {
		p.field(string(policy.For), fmt.Sprintf("%s × %.3g = %s", policy.Usable, policy.Overhead, policy.Raw))
	}
	p.field("total", fmt.Sprintf("%s, or %s with %.0f%% free; for full disks, without OS disks, swap and snapshots", d.Raw, d.Capacity, 100*vsan.FreeShare))
	p.field("hosts", fmt.Sprintf("at least %d, and %d to rebuild after a failure; the figures are for %d", d.LeastHosts, d.LeastHosts+1, d.Hosts))
	p.heading("Backups on vSAN, or on NFS")
	for _, way := range d.Backup {
		text := "With --backup-to " + way.To + "."
		if way.Chosen {
			text = "This plan."
		}
		if way.Capacity > 0 {
			text += fmt.Sprintf(" The cluster needs %s.", way.Capacity)
		}
		if way.Window > 0 {
			text += " At your rate, a backup of a full data volume takes " + hadr.Hours(way.Window) + "."
		}
		p.field(way.To, text+" "+way.Why)
	}
}

type vsanJSON struct {
	Architecture stack.Architecture `json:"architecture"`
	Disks        []virtualDiskJSON  `json:"disks"`
	Policies     []policyJSON       `json:"policies"`
	RawGiB       int64              `json:"raw_gib"`
	CapacityGiB  int64              `json:"raw_with_free_space_gib"`
	LeastHosts   int                `json:"least_hosts"`
	Hosts        int                `json:"hosts"`
	Backup       []backupWayJSON    `json:"backup"`
}

type virtualDiskJSON struct {
	For        string `json:"for"`
	Controller int    `json:"controller"`
	Unit       int    `json:"unit"`
	SizeGiB    int64  `json:"size_gib"`
	Policy     string `json:"policy"`
}

type policyJSON struct {
	For             stack.Use  `json:"for"`
	Name            string     `json:"name"`
	RAID            stack.RAID `json:"raid"`
	Failures        int        `json:"failures_to_tolerate"`
	StripeWidth     int        `json:"stripe_width"`
	ReservedPercent int        `json:"reserved_percent"`
	Checksum        bool       `json:"checksum"`
	UsableGiB       int64      `json:"usable_gib"`
	RawGiB          int64      `json:"raw_gib"`
}

type backupWayJSON struct {
	To          string `json:"to"`
	Chosen      bool   `json:"chosen"`
	CapacityGiB int64  `json:"raw_with_free_space_gib,omitempty"`
	Window      int64  `json:"window_seconds,omitempty"`
	Why         string `json:"why"`
}

func vsanToJSON(d *vsan.Design) *vsanJSON {
	if d == nil {
		return nil
	}
	gib := func(size units.Bytes) int64 { return size.CeilIn(units.GiB) }
	out := &vsanJSON{Architecture: d.Architecture, RawGiB: gib(d.Raw), CapacityGiB: gib(d.Capacity), LeastHosts: d.LeastHosts, Hosts: d.Hosts}
	for _, volume := range d.Volumes {
		for _, unit := range volume.Units {
			out.Disks = append(out.Disks, virtualDiskJSON{volume.For, volume.Controller, unit, gib(volume.DiskSize), volume.Policy})
		}
	}
	for _, p := range d.Policies {
		out.Policies = append(out.Policies, policyJSON{
			p.For, p.Name, p.Level().Value, p.Failures.Value, p.StripeWidth.Value, p.ReservedPercent.Value, p.Checksum.Value, gib(p.Usable), gib(p.Raw),
		})
	}
	for _, way := range d.Backup {
		out.Backup = append(out.Backup, backupWayJSON{way.To, way.Chosen, gib(way.Capacity), int64(way.Window.Seconds()), way.Why})
	}
	return out
}
