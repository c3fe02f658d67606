package explain_test

import (
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/model/measure"
	"sapwood/internal/platform/azure/advisor"
)

func TestDiskOptionsAreTried(t *testing.T) {
	const p30 = "E64s_v5 1xP30 None"
	for name, c := range map[string]struct {
		run           measure.Run
		setting, want string
		option        string
	}{
		"performance plus":           {reads(8160, 4, 64, flat), p30, "disk-iops", advisor.PerformancePlus},
		"its throughput on a stripe": {reads(1160, 1024, 64, flat), "E64s_v5 2xP40 None", "disk-throughput", advisor.PerformancePlus},
		"on Standard SSD":            {reads(3050, 4, 64, flat), "E64s_v5 1xE40 None", "disk-iops", advisor.PerformancePlus},
		"on demand":                  {reads(30600, 4, 256, flat), p30, "burst", advisor.OnDemandBursting},
		"its throughput":             {reads(970, 1024, 64, flat), p30, "burst", advisor.OnDemandBursting},
		"up to the VM's limit":       {reads(12900, 4, 256, flat), "E8s_v5 1xP30 None", "vm-uncached-iops", advisor.OnDemandBursting},
		"with the caching unknown":   {reads(8160, 4, 64, flat), "- 1xP30 -", "disk-iops throttled", advisor.PerformancePlus},
		"the tier explains it":       {reads(5100, 4, 64, flat), p30, "disk-iops", ""},
		"neither fits":               {reads(15000, 4, 64, flat), p30, "unknown", ""},
		"too small a disk":           {reads(30600, 4, 256, flat), "E64s_v5 1xP20 None", "unknown", ""},
		"beyond the VM":              {reads(30600, 4, 256, flat), "E4s_v3 1xP30 None", "unknown", ""},
		"watched, performance plus":  {observed(disk("sdc", 30, held(8100)...)), p30, "disk-iops", advisor.PerformancePlus},
		"watched, on demand":         {observed(disk("sdc", 30, held(30300)...)), p30, "burst", advisor.OnDemandBursting},
		"watched, neither":           {observed(disk("sdc", 3, held(15000)...)), p30, "unknown", ""},
	} {
		v := app.Explainer.Explain(c.run, described(t, c.setting))
		if causes(v) != c.want || v.DiskOption.ID != c.option || flaws(v) != "" {
			t.Errorf("%s: got %s with %q and flaws %q: %s", name, causes(v), v.DiskOption.ID, flaws(v), v.Summary)
		}
	}
}
