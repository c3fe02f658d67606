package oracle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/database/oracle"
	"sapwood/internal/database/oracle/awr"
	"sapwood/internal/plan"
)

func TestOnlyOneDatabasesInstancesOverOnePeriodAddUp(t *testing.T) {
	report := func(database, instance string, hour int, iops units.IOPS) *awr.Report {
		return &awr.Report{
			Database: database, Instance: instance, Global: instance == "", End: time.Date(2026, 3, 2, hour, 0, 0, 0, time.UTC), Elapsed: time.Hour,
			Machine: awr.Machine{BusyCPUs: 10, SGA: 27 * units.GiB}, Load: awr.Load{Read: units.Rate{IOPS: iops, Throughput: units.MiBps}},
		}
	}
	first := report("PR1", "PR11", 10, 1000)
	for name, c := range map[string]struct {
		other         *awr.Report
		want, warning string
	}{
		"another instance":   {report("PR1", "PR12", 10, 3000), "4000 20 80", ""},
		"another hour":       {report("PR1", "PR11", 11, 3000), "3000 10 40", ""},
		"the same twice":     {first, "1000 10 40", ""},
		"the whole RAC":      {report("PR1", "", 10, 3000), "3000 10 40", ""},
		"another, but later": {report("PR1", "PR12", 11, 3000), "3000 10 40", "different periods"},
		"another database":   {report("QA1", "QA1", 10, 3000), "3000 10 40", "of PR1 and QA1"},
	} {
		demands, err := oracle.Reported([]*awr.Report{first, c.other})
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			m := plan.Measure(demands, 0)
			got := fmt.Sprint(float64(m.Data.IOPS), m.Machine.VCPUs, m.Machine.Memory.In(units.GiB))
			if warned := strings.Join(m.Warnings[1:], " "); got != c.want || !strings.Contains(warned, c.warning) || c.warning == "" && warned != "" {
				t.Errorf("%s: got %s and %q, want %s and %q", name, got, warned, c.want, c.warning)
			}
			slices.Reverse(demands)
		}
	}
}
