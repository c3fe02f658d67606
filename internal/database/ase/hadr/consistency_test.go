package hadr_test

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/database/ase/hadr"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/planner"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// flow is a volume's traffic, all reads or all writes.
type flow struct {
	use       stack.Use
	rate      units.Throughput
	readShare float64
}

// expectCarried charges flows that run at once to the limits of the whole node.
func expectCarried(t *testing.T, seed uint64, node *plan.Node, flows ...flow) {
	t.Helper()
	used := map[limits.ID]float64{}
	for _, f := range flows {
		for _, volume := range node.DatabaseVolumes(f.use) {
			for _, bound := range node.Model.Bounds(volume.Device, limits.Workload{BlockSize: 128 * units.KiB, ReadShare: f.readShare}).Known {
				share := float64(f.rate / bound.Rate.Throughput)
				if bound.ID.OfVM() {
					used[bound.ID] += share
					share = used[bound.ID]
				}
				if share > 1.001 {
					t.Errorf("seed %d: on %s, %s at %s takes %.2f of %s", seed, node.VM.Size.Value, f.use, f.rate, share, bound.ID)
				}
			}
		}
	}
}

func TestVolumesDeliverTheRatesThatSizeTheLog(t *testing.T) {
	t.Parallel()
	const cases = 40
	planned, capped := 0, 0
	for seed := range uint64(cases) {
		random := rand.New(rand.NewPCG(seed, 11))
		mibps := func(from ...units.Throughput) units.Throughput { return pick(random, from...) * units.MiBps }
		data := pick[units.Bytes](random, 100, 700, 4096, 9000) * units.GiB
		needs, err := planner.Complete(catalog.Embedded(), plan.Needs{
			Rules:    app.Rules,
			Database: "ase", Layout: app.Layouts["ase"], SID: "AS1", Data: data, Backup: pick(random, 0, data, 2*data), Memory: pick(random, 0, 32*units.GiB),
			VM: pick(random, "", "", "", "E16s_v5", "E32s_v3"), Places: []plan.Place{{Region: "westeurope", Zone: "1"}},
			Types: pick(random, nil, nil, []string{string(azurevm.PremiumSSD)}, []string{string(azurevm.UltraDisk)}),
		})
		if err != nil {
			t.Fatal(err)
		}
		facts := plan.Replication{
			WithDR: pick(random, false, true), LogRate: mibps(2, 20, 70), Dump: mibps(0, 0, 80, 600), Load: mibps(0, 0, 100, 400), React: time.Hour,
			Companion: plan.Link{Speed: mibps(200, 1000)}, DR: plan.Link{Speed: mibps(100, 500)},
		}
		p, err := hadr.Plan(planner.Search{Figures: catalog.Embedded()}, needs, facts)
		if refusal := new(plan.Refusal); errors.As(err, &refusal) && needs.VM != "" && len(refusal.Nearest) > 0 {
			continue
		} else if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		d := p.Side.(*hadr.Design)
		if planned++; d.Dump != cmp.Or(facts.Dump, d.Dump) || d.Load != cmp.Or(facts.Load, d.Load) || d.Load <= facts.LogRate {
			t.Errorf("seed %d: dump %s and load %s for %+v", seed, d.Dump, d.Load, facts)
		}
		if facts.Dump == 0 && d.Dump < 200*units.MiBps {
			capped++
		}
		node, log, queue := p.Nodes[0], flow{stack.Log, facts.LogRate, 0}, flow{stack.Queue, 2 * facts.LogRate, 0}
		expectCarried(t, seed, node, log, queue, flow{stack.Data, d.Dump, 1}, flow{stack.Backup, d.Dump, 0})
		expectCarried(t, seed, node, log, queue, flow{stack.Backup, d.Load, 1}, flow{stack.Data, d.Load, 0})
		expectCarried(t, seed, node, log, queue, flow{stack.Backup, d.Copy, 1})
		seconds := 3600 + float64(data)*float64(1/d.Dump+1/d.Copy+1/d.Load)
		if has, fills := node.DatabaseVolumes(stack.Log)[0].Device.Size, seconds*float64(facts.LogRate); float64(has) < fills*(1-1e-9) {
			t.Errorf("seed %d: a rebuild writes %s to a log of %s", seed, units.Bytes(fills), has)
		}
	}
	if planned < cases*2/3 || capped < 5 {
		t.Errorf("%d of %d cases were planned, and %d had their dump capped", planned, cases, capped)
	}
}
