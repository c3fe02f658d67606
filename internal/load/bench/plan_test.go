package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func planFor(t *testing.T, options Options, host *stack.Host) *Plan {
	t.Helper()
	plan, err := TestVendors.NewPlan(options, limits.New(host, catalog.Embedded()))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// azurePlan puts a directory on one Premium SSD of an E8s_v3.
func azurePlan(t *testing.T, options Options, gib units.Bytes, caching azurevm.Caching, role stack.Role) *Plan {
	t.Helper()
	options.Dir = "."
	return planFor(t, options, &stack.Host{
		VM: &stack.VM{Own: &azurevm.Facts{}, Size: stack.Seen("Standard_E8s_v3", "")},
		Disks: []stack.Disk{{
			Name: "sdc", Kind: stack.DataDisk, QueueDepth: stack.Seen(2048, ""),
			Attachment: stack.Seen(azurevm.Attachment{SKU: azurevm.PremiumSSD, Size: gib * units.GiB, Caching: caching}.Listed(), ""),
		}},
		Volumes: []stack.Volume{{
			Mount: workingDirectory(t), Device: &stack.Device{Name: "sdc", Kind: stack.WholeDisk}, Directories: []stack.Directory{{Role: role}},
		}},
	})
}

func TestDepthFollowsDeviceFileAndLimits(t *testing.T) {
	depths := func(p *Plan) (all []int) {
		for _, job := range p.Jobs {
			all = append(all, job.Depth)
		}
		return all
	}
	for name, c := range map[string]struct {
		plan *Plan
		want []int
	}{
		// 192 MB/s are 1,464 large reads a second.
		"ASE on a P40":       {azurePlan(t, Options{Profile: "ase"}, 2048, azurevm.CacheNone, ""), []int{2048, 1464, 64, 1}},
		"ASE anywhere":       {planFor(t, Options{Profile: "ase"}, &stack.Host{}), []int{256, 256, 64, 1}},
		"a small file":       {planFor(t, Options{Profile: "ase", Size: units.MiB}, &stack.Host{}), []int{64, 8, 64, 1}},
		"ceiling of a P10":   {azurePlan(t, Options{}, 128, azurevm.CacheNone, ""), []int{1, 4, 16, 64, 256, 500, 1, 4, 16, 64, 256}},
		"Microsoft's, as is": {azurePlan(t, Options{Profile: "microsoft"}, 2048, azurevm.CacheNone, ""), []int{1024}},
	} {
		if got := depths(c.plan); !slices.Equal(got, c.want) {
			t.Errorf("%s: depths %v, want %v", name, got, c.want)
		}
	}
	if length := planFor(t, Options{}, &stack.Host{}).Length(); length > 90*time.Second {
		t.Errorf("the ceiling profile takes up to %s, which leaves too little of two minutes", length)
	}
}

func TestHANAHasEveryKPI(t *testing.T) {
	names := func(role stack.Role) string {
		var all []string
		for _, job := range azurePlan(t, Options{Profile: "hana"}, 2048, azurevm.CacheNone, role).Jobs {
			all = append(all, job.Name)
			if job.KPI.LatencyOnly != (job.Depth == 1) || job.Pattern.Random() != (job.KPI.Volume == stack.Data) {
				t.Errorf("%+v", job)
			}
		}
		return strings.Join(all, " ")
	}
	const log = "log-overwrite-4k log-overwrite-16k log-overwrite-1m log-overwrite-4k-latency log-overwrite-16k-latency log-read-1m"
	const data = "data-overwrite-16k data-overwrite-64k data-overwrite-1m data-overwrite-16m data-overwrite-64m " +
		"data-read-64k data-read-1m data-read-16m data-read-64m " +
		"data-initial-16k data-initial-64k data-initial-1m data-initial-16m data-initial-64m"
	for role, want := range map[stack.Role]string{"hana-log": log, "hana-data": data, "": log + " " + data} {
		if got := names(role); got != want {
			t.Errorf("role %q: got %s", role, got)
		}
	}
}

func TestSustainedSaysHowLong(t *testing.T) {
	options := Options{Profile: "microsoft", Sustained: true}
	for want, plan := range map[string]*Plan{
		"about 31 min: 11 s to write 1 GiB, 30 min to spend burst credits": azurePlan(t, options, 128, azurevm.CacheNone, ""),
		"1 h 47 min to write 800 GiB, no time to spend":                    azurePlan(t, options, 2048, azurevm.CacheReadOnly, ""),
		"limits are unknown, so bench warms up for 30 min":                 planFor(t, options, &stack.Host{}),
	} {
		if got := strings.Join(plan.Notes, " "); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWarmUpEndsWhenTheRateHasFallen(t *testing.T) {
	warm, wanted := azurePlan(t, Options{Profile: "microsoft", Sustained: true}, 128, azurevm.CacheNone, "").warmUpFor(0)
	seen := []traffic{{}}
	for second := 1; !warm.settled(seen) && second < 1000; second++ {
		iops := units.Bytes(3500)
		if second > 100 {
			iops = 510
		}
		seen = append(seen, traffic{time.Duration(second) * time.Second, seen[second-1].moved + iops*warm.BlockSize})
	}
	if last := seen[len(seen)-1].elapsed; !wanted || last != 110*time.Second {
		t.Errorf("wanted: %t; ended after %s", wanted, last)
	}
	if _, wanted := azurePlan(t, Options{Profile: "microsoft"}, 128, azurevm.CacheNone, "").warmUpFor(0); wanted {
		t.Error("a warm-up without --sustained")
	}
}

func TestLayersThatCanRunFull(t *testing.T) {
	over := func(target string, below *stack.Device) *stack.Device {
		return &stack.Device{Segments: []stack.Segment{{Type: target, Members: []*stack.Device{below}}}}
	}
	thin := func(usage stack.Fact[stack.PoolUsage]) *stack.Device {
		return over("thin", &stack.Device{Path: "/dev/mapper/vg-pool-tpool", Size: 10 * units.GiB, Pool: &usage})
	}
	disk := &stack.Device{Name: "sdc"}
	for _, c := range []struct {
		device *stack.Device
		want   string
	}{
		{thin(stack.Seen(stack.PoolUsage{Data: 0.79}, "")), ""},
		{over("crypt", thin(stack.Seen(stack.PoolUsage{Data: 0.81}, ""))), "would take it to 91%"},
		{thin(stack.Seen(stack.PoolUsage{Metadata: 0.95}, "")), "metadata"},
		{thin(stack.Seen(stack.PoolUsage{Stopped: true}, "")), "takes no more writes"},
		{thin(stack.Missing[stack.PoolUsage]("denied")), "run bench as root"},
		{over("thin", disk), "pool was not found"},
		{over("snapshot-origin", disk), "snapshot"},
		{over("", &stack.Device{Path: "/dev/mapper/my--vg-data-real"}), "snapshot"},
		{&stack.Device{Path: "/dev/mapper/my--vg-real"}, ""},
		{over("linear", over("vdo", disk)), "VDO"},
		{&stack.Device{Name: "zram0"}, "in memory"},
		{nil, ""},
	} {
		expectError(t, checkLayers(&stack.Host{}, &stack.Volume{Device: c.device}, units.GiB), c.want)
	}
}

func TestRunningDatabasesAndClusters(t *testing.T) {
	proc := func(processes ...[2]string) fstest.MapFS {
		files := fstest.MapFS{}
		for i, process := range processes {
			files[fmt.Sprint(i+1, "/comm")] = &fstest.MapFile{Data: []byte(process[0] + "\n")}
			files[fmt.Sprint(i+1, "/cmdline")] = &fstest.MapFile{Data: []byte(process[1])}
		}
		return files
	}
	for process, want := range map[[2]string]string{
		{"dataserver", "/sybase/AS1/ASE-16_0/bin/dataserver\x00-sAS1"}: "running ASE (process 2)",
		{"hdbindexserver", "hdbindexserver\x00-port\x0030003"}:         "running HANA",
		{"db2sysc", "db2sysc 0"}:                                       "running Db2",
		{"kernel", "/sapdb/MX1/db/pgm/kernel\x00MX1"}:                  "running MaxDB",
		{"oracle", "ora_pmon_AS1\x00"}:                                 "running Oracle",
		{"pacemaker-remot", "/usr/sbin/pacemaker-remoted"}:             "Pacemaker",
		{"sbd", "sbd: inquisitor"}:                                     "Pacemaker",
		{"less", "less\x00dataserver"}:                                 "",
		{"dataserver", ""}:                                             "", // it has ended
	} {
		expectError(t, TestVendors.checkIdle(proc([2]string{"systemd", "/sbin/init"}, process)), want)
	}
	expectError(t, TestVendors.checkIdle(proc()), "processes are hidden")
}

func TestParseStart(t *testing.T) {
	now := time.Date(2027, 1, 31, 14, 0, 0, 0, time.FixedZone("", 3600))
	for _, text := range []string{"14:30", " 14:30:00", "2027-01-31 14:30", "2027-01-31t13:30:00z", "13:30Z", "2027-01-31T15:30+02:00"} {
		if got, err := ParseStart(text, now); err != nil || got.Sub(now) != 30*time.Minute {
			t.Errorf("%q: %s, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"13:59": "has passed", "2028-01-31 14:30": "more than a day", "soon": "is no time", "": "is no time"} {
		_, err := ParseStart(text, now)
		expectError(t, err, want)
	}
}

func workingDirectory(t *testing.T) string {
	t.Helper()
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestLadders(t *testing.T) {
	var verdicts []explain.Verdict
	add := func(series string, rates ...units.Throughput) {
		for i, rate := range rates {
			verdicts = append(verdicts, explain.Verdict{
				Run:   measure.Run{Series: series, Job: measure.Job{Depth: 1 << (2 * i)}, Read: measure.Direction{Rate: units.Rate{Throughput: rate}}},
				Cause: explain.QueueDepth, Also: []explain.Cause{"disk-iops"},
			})
		}
	}
	add("iops", 100, 390, 400, 398)
	add("iops", 100, 200, 50) // another result's, whose last run was cut short
	verdicts[6].Run.Failure = "interrupted"
	add("throughput", 100, 300, 200)
	add("", 1)
	if got := fmt.Sprint(Ladders(verdicts)); got != "[{iops [0 1 2 3] 1 3 true} {iops [4 5] 5 5 false} {throughput [7 8 9] 8 8 true}]" {
		t.Errorf("got %s", got)
	}
	Conclude(verdicts)
	if level, rising := verdicts[3], verdicts[5]; level.Cause != "disk-iops" || len(level.Also) > 0 || rising.Cause != explain.QueueDepth {
		t.Errorf("on a plateau: %s or %s; still rising: %s", level.Cause, level.Also, rising.Cause)
	}
}
