package vsan

import (
	"fmt"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/vsphere/vspherevm"
)

// Policy is a storage policy with the space that its disks take.
type Policy struct {
	vspherevm.Policy
	For stack.Use
	// Overhead is Raw over Usable. Both count all VMs.
	Overhead    float64
	Usable, Raw units.Bytes
}

func (p Policy) String() string { return fmt.Sprint(p.Level().Value, ", ", p.provisioning()) }

func (p Policy) provisioning() string {
	if p.ReservedPercent.Value > 0 {
		return "thick"
	}
	return "thin"
}

func (p Policy) leastHosts(architecture vspherevm.Architecture) int {
	return p.Level().Value.LeastHosts(p.Failures.Value, architecture)
}

// overhead depends on the cluster for ESA's RAID 5 alone, which is 2+1 below six hosts and then 4+1.
func (p Policy) overhead(architecture vspherevm.Architecture, hosts int) float64 {
	switch level := p.Level().Value; {
	case level == vspherevm.RAID6:
		return 6.0 / 4
	case level != vspherevm.RAID5:
		return float64(p.Failures.Value + 1)
	case architecture == vspherevm.OSA:
		return 4.0 / 3
	case hosts < 6:
		return 3.0 / 2
	}
	return 5.0 / 4
}

// candidates lists the policies that the cluster can hold, those that take less space first.
func (p planner) candidates(class stack.Use) []Policy {
	var all []Policy
	for _, coded := range []bool{true, false} {
		for _, reserved := range []int{0, 100} {
			policy := Policy{Policy: vspherevm.DefaultPolicy(p.policyName(class), plan.Planned), For: class}
			policy.Failures.Value, policy.ErasureCoding.Value, policy.ReservedPercent.Value = p.Failures, coded, reserved
			if policy.Level().Known && (p.Hosts == 0 || policy.leastHosts(p.Architecture) <= p.Hosts) {
				all = append(all, policy)
			}
		}
	}
	return all
}

// choosePolicies gives each class the candidate that the rules have least to
// say about. So the advice for OSA and ESA lives in the rules alone.
func (p planner) choosePolicies(groups []group) ([]Policy, error) {
	var chosen []Policy
	for _, class := range []stack.Use{stack.Data, stack.Log, stack.Backup} {
		own := lists.Filter(groups, func(g group) bool { return g.class == class })
		if len(own) == 0 {
			continue
		}
		best, found, fewest := Policy{}, false, 0
		for _, policy := range p.candidates(class) {
			warnings, hints := objections(p.node(own, []Policy{policy}).Findings)
			if p.SaveSpace {
				hints = 0
			}
			if warnings == 0 && (!found || hints < fewest) {
				best, found, fewest = policy, true, hints
			}
		}
		if !found {
			return nil, p.refusal()
		}
		chosen = append(chosen, best)
	}
	return chosen, nil
}

func (p planner) refusal() error {
	least := vspherevm.RAID1.LeastHosts(p.Failures, p.Architecture) // no other level needs fewer
	if p.Hosts == 0 || p.Hosts >= least {
		return &plan.Refusal{Limit: "the rules of check accept no storage policy for these disks"}
	}
	refusal := &plan.Refusal{
		Limit:   fmt.Sprintf("to outlast the loss of %s, vSAN needs %d hosts, and the cluster has %d", prose.Count(p.Failures, "host"), least, p.Hosts),
		Nearest: []string{fmt.Sprint("--hosts ", least)},
	}
	for failures := p.Failures - 1; failures > 0; failures-- {
		if vspherevm.RAID1.LeastHosts(failures, p.Architecture) <= p.Hosts {
			refusal.Nearest = append(refusal.Nearest, fmt.Sprint("--failures ", failures))
			break
		}
	}
	return refusal
}
