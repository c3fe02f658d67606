package planner

import (
	"slices"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/catalog"
)

func TestDefaultMachine(t *testing.T) {
	const gib = units.GiB
	for _, c := range []struct {
		given plan.Needs
		want  plan.Machine
	}{
		{plan.Needs{Database: catalog.ASE}, plan.Machine{VCPUs: 4, Memory: 32 * gib}},
		{plan.Needs{Database: catalog.ASE, Data: 500 * gib}, plan.Machine{VCPUs: 16, Memory: 128 * gib}},
		{plan.Needs{Database: catalog.ASE, Data: 1024 * gib}, plan.Machine{VCPUs: 64, Memory: 432 * gib}},
		{plan.Needs{Database: catalog.ASE, Data: 3072 * gib}, plan.Machine{VCPUs: 96, Memory: 672 * gib}},
		{plan.Needs{Database: catalog.ASE, Data: 4096 * gib}, plan.Machine{VCPUs: 64, Memory: 1024 * gib}},
		{plan.Needs{Database: "db2", Data: 200 * gib}, plan.Machine{VCPUs: 4, Memory: 32 * gib}},
		{plan.Needs{Database: "db2", Data: 1500 * gib}, plan.Machine{VCPUs: 64, Memory: 512 * gib}},
		{plan.Needs{Database: "db2", Data: 2048 * gib}, plan.Machine{VCPUs: 128, Memory: 2048 * gib}},
		{plan.Needs{Database: catalog.Oracle, Data: 3072 * gib}, plan.Machine{VCPUs: 64, Memory: 512 * gib}},
		{plan.Needs{Database: catalog.Oracle, Data: 30_000 * gib}, plan.Machine{VCPUs: 128, Memory: 2048 * gib}},
		{plan.Needs{Database: catalog.ASE, Data: 4096 * gib, Memory: 128 * gib}, plan.Machine{VCPUs: 16, Memory: 128 * gib}},
		{plan.Needs{Database: catalog.ASE, Data: 4096 * gib, VCPUs: 32}, plan.Machine{VCPUs: 32, Memory: 256 * gib}},
		{plan.Needs{Database: catalog.ASE, Data: 4096 * gib, VCPUs: 64}, plan.Machine{VCPUs: 64, Memory: 1024 * gib}},
	} {
		if n := complete(t, c.given); (plan.Machine{VCPUs: n.VCPUs, Memory: n.Memory}) != c.want {
			t.Errorf("%+v gives %d vCPUs and %s, want %s", c.given, n.VCPUs, n.Memory, c.want)
		}
	}
}

func TestADatabaseNeedsOnlyItsParts(t *testing.T) {
	needs := plan.Needs{Rules: TestRules, Database: "other", SID: "OT1", Data: units.TiB, Backup: units.TiB, Layout: plan.Layout{
		Backups: func(string) string { return "/other/backup" },
		Parts: func(n plan.Needs) []plan.Part {
			return []plan.Part{n.Part("data", stack.Data, "/other/data", n.Data), n.Part("log", stack.Log, "/other/log", 64*units.GiB)}
		},
	}}
	p, err := New(plan.Request{Figures: catalog.Embedded(), Needs: needs, Place: plan.Place{Region: "westeurope"}})
	if err != nil {
		t.Fatal(err)
	}
	node := p.Nodes[0]
	if size := node.Model.Size.Value; len(node.Volumes) != 3 || size.VCPUs < 16 || size.Memory < 128*units.GiB || slices.ContainsFunc(node.Findings, func(f rules.Finding) bool { return f.Status == rules.Fail }) {
		t.Errorf("got %d volumes on %+v, with %+v", len(node.Volumes), size, node.Findings)
	}
}
