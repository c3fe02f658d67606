package report

import (
	"cmp"
	"fmt"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

// vsphereNodes returns what lies below a disk in vSphere.
func vsphereNodes(host check.Host, disk *stack.Disk) []node {
	if virtual := host.VSphere.VirtualDisk(disk.Name); virtual != nil {
		return []node{virtualDiskNode(virtual)}
	}
	return nil
}

func virtualDiskNode(disk *stack.VirtualDisk) node {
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
	n := node{text: disk.Label + "  " + prose.Join(", ", size, place, string(disk.Controller.Kind), limit, storage)}
	if !stack.Is(disk.OnVSAN, false) || disk.Policy.Value.Name != "" {
		n.children = []node{{text: policyText(disk.Policy)}}
	}
	return n
}

func policyText(fact stack.Fact[stack.Policy]) string {
	policy := fact.Value
	switch {
	case !fact.Known:
		return "policy unknown"
	case !policy.ForVSAN && policy.Name == "":
		return "no policy"
	case !policy.ForVSAN:
		return "policy " + policy.Name + "  no vSAN rules"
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
	return "policy " + policy.Name + "  " + prose.Join(", ", auto,
		part(policy.Level().Known, "RAID", policy.Level().Value.String()),
		part(policy.Failures.Known, "FTT", fmt.Sprint("FTT ", policy.Failures.Value, inSite)),
		part(policy.ReservedPercent.Known, "reservation", cmp.Or(reserved, fmt.Sprint(policy.ReservedPercent.Value, "% reserved"))),
		part(policy.StripeWidth.Known, "width", fmt.Sprint("width ", policy.StripeWidth.Value)),
		part(policy.Checksum.Known, "checksum", checksum), part(policy.IOPSLimit.Known, "limit", limit))
}

// looseVirtualDisks returns those that no disk of the guest leads to.
func looseVirtualDisks(host check.Host) []node {
	if host.VSphere == nil {
		return nil
	}
	var nodes []node
	for i := range host.VSphere.Disks.Value {
		if disk := &host.VSphere.Disks.Value[i]; disk.Device == "" {
			nodes = append(nodes, virtualDiskNode(disk))
		}
	}
	return nodes
}

const looseTitle, looseAbout = "Virtual disks", "not matched to a disk of the guest"

func writeVirtualDisks(page *term.Page, host check.Host) {
	if nodes := looseVirtualDisks(host); len(nodes) > 0 {
		page.Line()
		page.Text(strong(looseTitle+"  "), plain(looseAbout))
		writeNodes(page, "", nodes)
	}
}

func virtualDiskViews(host check.Host) []volumeView {
	if nodes := looseVirtualDisks(host); len(nodes) > 0 {
		return []volumeView{{Mount: looseTitle, About: looseAbout, Branches: view.Each(nodes, func(n node) boxView { return boxOf(n, nil) })}}
	}
	return nil
}

type vsphereJSON struct {
	Name  string             `json:"vm,omitempty"`
	Disks []*virtualDiskJSON `json:"disks"`
}

type vsphereDiskJSON struct {
	VirtualDisk *virtualDiskJSON `json:"virtual_disk,omitempty"`
}

type virtualDiskJSON struct {
	Label          string               `json:"label"`
	Device         string               `json:"device,omitempty"`
	SizeGiB        int64                `json:"size_gib,omitempty"`
	Controller     string               `json:"controller,omitempty"`
	ControllerType stack.ControllerKind `json:"controller_type,omitempty"`
	Unit           *int                 `json:"unit,omitempty"`
	IOPSLimit      units.IOPS           `json:"iops_limit,omitempty"`
	Datastore      string               `json:"datastore,omitempty"`
	VSAN           *bool                `json:"vsan,omitempty"`
	Cluster        string               `json:"cluster,omitempty"`
	Architecture   stack.Architecture   `json:"architecture,omitempty"`
	Compliance     string               `json:"compliance,omitempty"`
	Policy         *policyJSON          `json:"policy,omitempty"`
}

type policyJSON struct {
	Name            string      `json:"name"`
	Default         bool        `json:"default,omitempty"`
	AutoRAID        bool        `json:"auto_raid,omitempty"`
	Failures        *int        `json:"failures_to_tolerate,omitempty"`
	SiteFailures    *int        `json:"failures_within_site,omitempty"`
	RAID            *stack.RAID `json:"raid,omitempty"`
	StripeWidth     *int        `json:"stripe_width,omitempty"`
	ReservedPercent *int        `json:"reserved_percent,omitempty"`
	Checksum        *bool       `json:"checksum,omitempty"`
	IOPSLimit       *units.IOPS `json:"iops_limit,omitempty"`
}

func vsphereToJSON(host check.Host) *vsphereJSON {
	if host.VSphere == nil || !host.VSphere.Disks.Known {
		return nil
	}
	return &vsphereJSON{host.VSphere.Name, view.Each(host.VSphere.Disks.Value, func(disk stack.VirtualDisk) *virtualDiskJSON { return virtualDiskToJSON(&disk) })}
}

func vsphereDiskToJSON(host check.Host, disk *stack.Disk) vsphereDiskJSON {
	return vsphereDiskJSON{virtualDiskToJSON(host.VSphere.VirtualDisk(disk.Name))}
}

func virtualDiskToJSON(disk *stack.VirtualDisk) *virtualDiskJSON {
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
