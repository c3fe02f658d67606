package planner

import (
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/database/hana"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/measure"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

func TestHANAPlansMeetEveryKPI(t *testing.T) {
	t.Parallel()
	s := newSearch(catalog.Embedded(), TestRules, catalog.HANA)
	for _, gib := range []units.Bytes{64, 256, 1000, 1024, 2000, 2048, 4096, 5700, 11_000} {
		for i := range allTypes {
			n := complete(t, plan.Needs{Database: catalog.HANA, Memory: gib * units.GiB, Types: []string{string(allTypes[i])}})
			best, found := s.cheapest(n)
			if !found {
				t.Errorf("%d GiB on %s: %v", gib, allTypes[i], s.refuse(n))
				continue
			}
			node := s.node(best, n.Places[0])
			for _, target := range hana.Targets() {
				load := limits.Workload{BlockSize: target.BlockSize}
				if target.Access == measure.HANARead {
					load.ReadShare = 1
				}
				bound, _ := node.Model.Bounds(node.DatabaseVolumes(target.Volume)[0].Device, load).Lowest()
				if !plan.Meets(bound.Rate, units.Rate{Throughput: target.Throughput}) {
					t.Errorf("%d GiB on %s: %s gives %s for %+v", gib, allTypes[i], bound.ID, bound.Rate.Throughput, target)
				}
			}
			// This is all that check sees on the host.
			for j := range node.Disks {
				azurevm.Edit(&node.Disks[j].Attachment.Value, func(d *azurevm.Attachment) { d.PerformancePlus = false })
			}
			if node.Judge(s.figures, TestRules); node.Finding("hana-performance").Status != rules.Pass {
				t.Errorf("%d GiB on %s: %+v", gib, allTypes[i], node.Finding("hana-performance"))
			}
		}
	}
}
