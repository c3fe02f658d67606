package hana

import (
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
)

var layout = plan.Layout{
	Parts: layoutParts, Backups: func(string) string { return "/hana/backup" }, FastLog: true,
	Systems: systems, Propose: proposeRestart, Replicate: planReplication, NotReplicating: []string{"queue", "dump-mibps", "load-mibps", "react"},
	NotInPair: []string{"dr-link-mibps", "dr-link-latency"},
	// The sizes are those of Microsoft's hana-vm-premium-ssd-v2 page.
	FromMemory: func(n *plan.Needs) {
		n.Assume(&n.Memory, n.Data*5/6, "--memory", "the data volume over 1.2")
		n.Assume(&n.Data, n.Memory*6/5, "--data", "1.2 times the memory")
		n.Assume(&n.Log, min(n.Memory/2, 512*units.GiB), "--log", "half the memory, up to 512 GiB")
	},
}

func layoutParts(n plan.Needs) []plan.Part {
	return []plan.Part{
		withKPIs(n.Part("data", stack.Data, "/hana/data", n.Data)),
		withKPIs(n.Part("log", stack.Log, "/hana/log", n.Log)),
		n.Part("shared", stack.Shared, "/hana/shared", min(n.Memory, units.TiB)),
		n.Part("/usr/sap", stack.Home, "/usr/sap/"+n.SID, plan.HomeSize),
	}
}

// withKPIs adds the rate that meets each KPI by which explain judges SAP's tests of the volume.
func withKPIs(part plan.Part) plan.Part {
	part.KPIs = kpiRate(part.Role.Use(), part.Stripe)
	return part
}

func kpiRate(use stack.Use, stripe units.Bytes) (rate units.Rate) {
	for _, target := range Targets() {
		if target.Volume == use {
			// A stripe splits the larger requests.
			rate = units.Higher(rate, plan.InRequestsOf(min(target.BlockSize, stripe), target.Throughput))
		}
	}
	return rate
}
