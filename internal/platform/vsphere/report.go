package vsphere

import (
	"cmp"
	"fmt"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/vsphere/vspherevm"
	"sapwood/internal/report"
	"sapwood/internal/report/view"
)

// reportSections show the virtual disks and their policies.
type reportSections struct{ report.NoSections }

func (reportSections) Below(host check.Host, disk *stack.Disk) []report.Node {
	if virtual := vspherevm.Of(host.Host).VirtualDisk(disk.Name); virtual != nil {
		return []report.Node{virtualDiskNode(virtual)}
	}
	return nil
}

func virtualDiskNode(disk *vspherevm.VirtualDisk) report.Node {
	var size, place, limit string
	if disk.Device == "" && disk.Size > 0 {
		size = disk.Size.String()
	}
	if disk.Controller.Name != "" {
		place = fmt.Sprint(disk.Controller.Name, ":", disk.Unit)
	}
	if disk.IOPSLimit > 0 {
		limit = "limit " + disk.IOPSLimit.String()
	}
	storage := disk.Datastore.Type
	if disk.OnVSAN.Value {
		storage = strings.TrimSpace("vSAN " + string(disk.Cluster.Architecture.Value))
	}
	if disk.Datastore.Name != "" {
		storage = strings.TrimSuffix("on "+disk.Datastore.Name+" ("+storage+")", " ()")
	}
	n := report.Node{Name: disk.Label, About: prose.Join(", ", size, place, string(disk.Controller.Kind), limit, storage)}
	if !stack.Is(disk.OnVSAN, false) || disk.Policy.Value.Name != "" {
		n.Children = []report.Node{policyNode(disk.Policy)}
	}
	return n
}

func policyNode(fact stack.Fact[vspherevm.Policy]) report.Node {
	policy := fact.Value
	switch {
	case !fact.Known:
		return report.Node{Name: "policy unknown"}
	case !policy.ForVSAN && policy.Name == "":
		return report.Node{Name: "no policy"}
	case !policy.ForVSAN:
		return report.Node{Name: "policy " + policy.Name, About: "no vSAN rules"}
	}
	reserved := map[int]string{0: "thin", 100: "thick"}[policy.ReservedPercent.Value]
	inSite, checksum, limit := "", "", ""
	if policy.SiteFailures.Value > 0 {
		inSite = fmt.Sprint(" and ", policy.SiteFailures.Value, " in a site")
	}
	if !policy.Checksum.Value {
		checksum = "no checksum"
	}
	if policy.IOPSLimit.Value > 0 {
		limit = "limit " + policy.IOPSLimit.Value.String()
	}
	part := func(known bool, what, text string) string {
		if !known {
			return what + " unknown"
		}
		return text
	}
	auto := ""
	if policy.AutoRAID {
		auto = "Auto-RAID"
	}
	return report.Node{Name: "policy " + policy.Name, About: prose.Join(", ", auto,
		part(policy.Level().Known, "RAID", policy.Level().Value.String()),
		part(policy.Failures.Known, "FTT", fmt.Sprint("FTT ", policy.Failures.Value, inSite)),
		part(policy.ReservedPercent.Known, "reservation", cmp.Or(reserved, fmt.Sprint(policy.ReservedPercent.Value, "% reserved"))),
		part(policy.StripeWidth.Known, "width", fmt.Sprint("width ", policy.StripeWidth.Value)),
		part(policy.Checksum.Known, "checksum", checksum), part(policy.IOPSLimit.Known, "limit", limit))}
}

func (reportSections) Loose(host check.Host) report.Node {
	loose := report.Node{Name: "Virtual disks", About: "not matched to a disk of the guest"}
	vm := vspherevm.Of(host.Host)
	if vm == nil {
		return loose
	}
	for i := range vm.Disks.Value {
		if disk := &vm.Disks.Value[i]; disk.Device == "" {
			loose.Children = append(loose.Children, virtualDiskNode(disk))
		}
	}
	return loose
}

type vsphereJSON struct {
	Name  string             `json:"vm,omitempty"`
	Disks []*virtualDiskJSON `json:"disks"`
}

type vsphereDiskJSON struct {
	VirtualDisk *virtualDiskJSON `json:"virtual_disk,omitempty"`
}

type virtualDiskJSON struct {
	Label          string                   `json:"label"`
	Device         string                   `json:"device,omitempty"`
	SizeGiB        int64                    `json:"size_gib,omitempty"`
	Controller     string                   `json:"controller,omitempty"`
	ControllerType vspherevm.ControllerKind `json:"controller_type,omitempty"`
	Unit           *int                     `json:"unit,omitempty"`
	IOPSLimit      units.IOPS               `json:"iops_limit,omitempty"`
	Datastore      string                   `json:"datastore,omitempty"`
	VSAN           *bool                    `json:"vsan,omitempty"`
	Cluster        string                   `json:"cluster,omitempty"`
	Architecture   vspherevm.Architecture   `json:"architecture,omitempty"`
	Compliance     string                   `json:"compliance,omitempty"`
	Policy         *policyJSON              `json:"policy,omitempty"`
}

type policyJSON struct {
	Name            string          `json:"name"`
	Default         bool            `json:"default,omitempty"`
	AutoRAID        bool            `json:"auto_raid,omitempty"`
	Failures        *int            `json:"failures_to_tolerate,omitempty"`
	SiteFailures    *int            `json:"failures_within_site,omitempty"`
	RAID            *vspherevm.RAID `json:"raid,omitempty"`
	StripeWidth     *int            `json:"stripe_width,omitempty"`
	ReservedPercent *int            `json:"reserved_percent,omitempty"`
	Checksum        *bool           `json:"checksum,omitempty"`
	IOPSLimit       *units.IOPS     `json:"iops_limit,omitempty"`
}

type hostStorageJSON struct {
	VSphere *vsphereJSON `json:"vsphere,omitempty"`
}

func (reportSections) HostJSON(host check.Host) (machine, storage any) {
	vm := vspherevm.Of(host.Host)
	if vm == nil || !vm.Disks.Known {
		return nil, hostStorageJSON{}
	}
	disks := view.Each(vm.Disks.Value, func(disk vspherevm.VirtualDisk) *virtualDiskJSON { return virtualDiskToJSON(&disk) })
	return nil, hostStorageJSON{&vsphereJSON{vm.Name, disks}}
}

func (reportSections) DiskJSON(host check.Host, disk *stack.Disk) (attachment, below any) {
	return nil, vsphereDiskJSON{virtualDiskToJSON(vspherevm.Of(host.Host).VirtualDisk(disk.Name))}
}

func virtualDiskToJSON(disk *vspherevm.VirtualDisk) *virtualDiskJSON {
	if disk == nil {
		return nil
	}
	out := &virtualDiskJSON{
		Label: disk.Label, Device: disk.Device, SizeGiB: disk.Size.CeilIn(units.GiB), IOPSLimit: disk.IOPSLimit,
		Controller: disk.Controller.Name, ControllerType: disk.Controller.Kind,
		Datastore: disk.Datastore.Name, VSAN: view.IfKnown(disk.OnVSAN), Compliance: disk.Compliance.Value,
	}
	if disk.Controller.Name != "" {
		out.Unit = &disk.Unit
	}
	if disk.OnVSAN.Value {
		out.Cluster, out.Architecture = disk.Cluster.Name, disk.Cluster.Architecture.Value
	}
	if p := disk.Policy.Value; p.Name != "" {
		out.Policy = &policyJSON{p.Name, p.Default, p.AutoRAID, view.IfKnown(p.Failures), view.IfKnown(p.SiteFailures), view.IfKnown(p.Level()), view.IfKnown(p.StripeWidth),
			view.IfKnown(p.ReservedPercent), view.IfKnown(p.Checksum), view.IfKnown(p.IOPSLimit)}
	}
	return out
}
