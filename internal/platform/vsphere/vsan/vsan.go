// Package vsan plans a database's disks, controllers and storage policies on
// vSAN. Nothing publishes a ceiling or a price there, so it promises neither.
package vsan

import (
	"cmp"
	"errors"
	"fmt"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/plan"
	"sapwood/internal/platform/vsphere/vspherevm"
)

// Request is what the cluster is to be, beside the database's needs.
type Request struct {
	// Name is the VM's, and VMs counts equal ones.
	Name         string
	VMs          int
	Architecture vspherevm.Architecture
	// Failures is how many hosts may fail.
	Failures int
	// Hosts is the size of a cluster that exists, or zero.
	Hosts int
	// SaveSpace takes the policies with the least raw capacity that the rules do not warn of.
	SaveSpace bool
	// BackupOnNFS leaves the backup volume off vSAN.
	BackupOnNFS bool
	// ToVSAN and ToNFS are measured rates of a backup, or zero.
	ToVSAN, ToNFS units.Throughput
}

// Design is the vSphere side of a plan.
type Design struct {
	Architecture vspherevm.Architecture
	Volumes      []Volume
	Policies     []Policy
	// Raw is what all VMs' full disks take, and Capacity that with room to rebuild.
	Raw, Capacity units.Bytes
	// LeastHosts hold the policies. Hosts is the cluster that Raw is for.
	LeastHosts, Hosts int
	Backup            []BackupPlace
}

// Volume is the equal virtual disks of one volume group.
type Volume struct {
	For        string
	Controller int
	Units      []int
	DiskSize   units.Bytes
	Policy     string
}

// FreeShare of the raw capacity stays free: the upper end of VMware's 25 to 30%.
const FreeShare = 0.3

// Plan plans a database on vSAN. Where the cluster cannot hold it, the error is a *plan.Refusal.
func Plan(figures limits.Platform, needs plan.Needs, request Request) (*plan.Plan, *Design, error) {
	needs, err := complete(needs)
	if err != nil {
		return nil, nil, err
	}
	p := planner{figures, needs, request}
	node, design, err := p.design()
	if err != nil {
		return nil, nil, err
	}
	design.Backup = p.backupPlaces(design)
	result := &plan.Plan{
		Title: fmt.Sprintf("%s %s on vSAN %s", needs.Database.Title(), needs.SID, request.Architecture),
		Nodes: []*plan.Node{node}, Needs: p.restate(), Reasons: p.reasons(design), Alternatives: p.alternatives(design), Notes: p.notes(),
		Side: design,
	}
	result.Propose(needs, "")
	if request.Hosts == design.LeastHosts {
		result.Warn("With %d hosts, vSAN has none to rebuild on after a failure.", request.Hosts)
	}
	if needs.Database == vspherevm.HANA {
		result.Warn("For production, the hardware vendor must have certified this very system with SAP (note 2718982), and its guide outranks this plan.")
	}
	return result, design, nil
}

// complete has defaults of its own: Dell's for HANA's data, and a backup volume.
func complete(n plan.Needs) (plan.Needs, error) {
	if n.Database == vspherevm.HANA {
		if n.Memory == 0 && n.Data == 0 {
			return n, errors.New("HANA is sized by its memory: give --memory or --data")
		}
		n.Assume(&n.Data, 2*n.Memory, "--data", "twice the memory")
		n.Assume(&n.Memory, n.Data/2, "--memory", "half the data volume")
	}
	n, err := n.Complete(nil)
	n.Assume(&n.Backup, n.Data, "--backup", "one copy of the data")
	return n, err
}

type planner struct {
	figures limits.Platform
	needs   plan.Needs
	Request
}

func (p planner) design() (*plan.Node, *Design, error) {
	d := &Design{Architecture: p.Architecture}
	groups, err := p.groups()
	if err != nil {
		return nil, nil, err
	}
	if d.Policies, err = p.choosePolicies(groups); err != nil {
		return nil, nil, err
	}
	for _, policy := range d.Policies {
		d.LeastHosts = max(d.LeastHosts, policy.leastHosts(p.Architecture))
	}
	d.Hosts = cmp.Or(p.Hosts, d.LeastHosts+1)
	for i := range d.Policies {
		policy := &d.Policies[i]
		policy.Overhead = policy.overhead(p.Architecture, d.Hosts)
		for _, g := range groups {
			if g.class == policy.For {
				policy.Usable += g.DiskSize * units.Bytes(len(g.Units)*p.VMs)
			}
		}
		policy.Raw = plan.WholeGiB(plan.Scale(policy.Usable, policy.Overhead))
		d.Raw += policy.Raw
	}
	d.Capacity = plan.WholeGiB(plan.Scale(d.Raw, 1/(1-FreeShare)))
	d.Volumes = lists.Map(groups, func(g group) Volume { return g.Volume })
	return p.node(groups, d.Policies), d, nil
}

// objections counts the findings that advise a change, and those that merely inform.
func objections(findings []rules.Finding) (warnings, hints int) {
	for _, finding := range findings {
		if finding.Status.IsFault() {
			warnings++
		} else if finding.Status == rules.Info {
			hints++
		}
	}
	return warnings, hints
}
