package explain_test

import (
	"testing"

	"sapwood/internal/judge/explain"
	"sapwood/internal/model/measure"
)

func TestDiskOptionsAreTried(t *testing.T) {
	const p30 = "E64s_v5 1xP30 None"
	for name, c := range map[string]struct {
		run           measure.Run
		setting, want string
		option        explain.DiskOption
	}{
		"performance plus":           {reads(8160, 4, 64, flat), p30, "disk-iops", explain.PerformancePlus},
		"its throughput on a stripe": {reads(1160, 1024, 64, flat), "E64s_v5 2xP40 None", "disk-throughput", explain.PerformancePlus},
		"on Standard SSD":            {reads(3050, 4, 64, flat), "E64s_v5 1xE40 None", "disk-iops", explain.PerformancePlus},
		"on demand":                  {reads(30600, 4, 256, flat), p30, "burst", explain.OnDemandBursting},
		"its throughput":             {reads(970, 1024, 64, flat), p30, "burst", explain.OnDemandBursting},
		"up to the VM's limit":       {reads(12900, 4, 256, flat), "E8s_v5 1xP30 None", "vm-uncached-iops", explain.OnDemandBursting},
		"with the caching unknown":   {reads(8160, 4, 64, flat), "- 1xP30 -", "disk-iops throttled", explain.PerformancePlus},
		"the tier explains it":       {reads(5100, 4, 64, flat), p30, "disk-iops", ""},
		"neither fits":               {reads(15000, 4, 64, flat), p30, "unknown", ""},
		"too small a disk":           {reads(30600, 4, 256, flat), "E64s_v5 1xP20 None", "unknown", ""},
		"beyond the VM":              {reads(30600, 4, 256, flat), "E4s_v3 1xP30 None", "unknown", ""},
		"watched, performance plus":  {observed(disk("sdc", 30, held(8100)...)), p30, "disk-iops", explain.PerformancePlus},
		"watched, on demand":         {observed(disk("sdc", 30, held(30300)...)), p30, "burst", explain.OnDemandBursting},
		"watched, neither":           {observed(disk("sdc", 3, held(15000)...)), p30, "unknown", ""},
	} {
		v := explain.Explain(c.run, described(t, c.setting))
		if causes(v) != c.want || v.DiskOption != c.option || flaws(v) != "" {
			t.Errorf("%s: got %s with %q and flaws %q: %s", name, causes(v), v.DiskOption, flaws(v), v.Summary)
		}
	}
}
