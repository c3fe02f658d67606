package db2_test

import (
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/units"
	"sapwood/internal/database/db2"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

const (
	data, log, temp       = "/db2/AS1/sapdata", "/db2/AS1/log_dir", "/db2/AS1/saptmp"
	onData, onLog, onTemp = "mount:" + data, "mount:" + log, "mount:" + temp
)

// striped has data on LUNs 0 and 1, the log on 2 and 3, temporary space on 4 and 5, and the archive on 6.
func striped(size string, dataKiB, logKiB, tempKiB units.Bytes) func(testing.TB) ruletest.Fixture {
	return func(t testing.TB) ruletest.Fixture {
		return ruletest.New(t, size).Mount(data, "db2-data", "2xP30", azurevm.CacheReadOnly, dataKiB).
			Mount(log, "db2-log", "2xP20", azurevm.CacheNone, logKiB).Mount(temp, "db2-temp", "2xP10", azurevm.CacheNone, tempKiB).
			Mount("/db2/AS1/offline_log_dir", "db2-archive", "P15", azurevm.CacheNone, 0).Tuned()
	}
}

// medium is the medium system of Microsoft's guide.
var medium, odd, onM = striped("E32ds_v5", 256, 64, 128), striped("E32ds_v5", 64, 256, 64), striped("M64ls", 256, 64, 128)

func oneDisk(t testing.TB) ruletest.Fixture {
	return ruletest.New(t, "E32ds_v5").Mount(data, "db2-data", "P30", azurevm.CacheReadOnly, 0)
}

func cache(lun int, mode azurevm.Caching) func(ruletest.Fixture) {
	return func(f ruletest.Fixture) { f.Cache(lun, mode) }
}

func logSectors(size stack.Fact[units.Bytes]) func(ruletest.Fixture) {
	return func(f ruletest.Fixture) { f.DisksOf(f.Volume(log))[1].SectorSize = size }
}

func onNFS(options []string, mounts ...string) func(ruletest.Fixture) {
	return func(f ruletest.Fixture) {
		for _, mount := range mounts {
			volume := f.Volume(mount)
			volume.Device, volume.FSType, volume.Source, volume.Options = nil, "nfs4", "10.0.0.4:"+mount, options
		}
	}
}

var asAsked = []string{"hard", "sync", "vers=4.1"}

var cases = []ruletest.Case{
	{"512 bytes", medium, ruletest.Keep, "db2-sector-size", onLog, rules.Pass},
	{"4 KiB", medium, logSectors(stack.Seen(4*units.KiB, "test")), "db2-sector-size", onLog, rules.Unknown},
	{"not seen", medium, logSectors(stack.Missing[units.Bytes]("test")), "db2-sector-size", onLog, ""},
	{"another database", ruletest.TunedASE, ruletest.Keep, "db2-sector-size", ruletest.OnASELog, ""},
	{"uncached data", medium, cache(0, azurevm.CacheNone), "disk-caching", "lun:0", rules.Warn},
	{"a read cache under the log", medium, cache(2, azurevm.CacheReadOnly), "disk-caching", "lun:2", rules.Warn},
	{"a read cache under the archive", medium, cache(6, azurevm.CacheReadOnly), "disk-caching", "lun:6", rules.Pass},
	{"a write cache under the archive", medium, cache(6, azurevm.CacheReadWrite), "disk-caching", "lun:6", rules.Fail},
	{"narrow data", odd, ruletest.Keep, "stripe-size", onData, rules.Warn},
	{"a wide log", odd, ruletest.Keep, "stripe-size", onLog, rules.Warn},
	{"narrow temporary space", odd, ruletest.Keep, "stripe-size", onTemp, rules.Info},
	{"data on one disk", oneDisk, ruletest.Keep, "stripe-count", onData, rules.Pass},
	{"an M size", onM, ruletest.Keep, "write-accelerator", "lun:2", rules.Info},
	{"switched on", onM, func(f ruletest.Fixture) { f.Accelerate(2, 3) }, "write-accelerator", "lun:2", rules.Pass},
	{"a size without it", medium, ruletest.Keep, "write-accelerator", "lun:2", ""},
	{"ext3", medium, func(f ruletest.Fixture) { f.Volume(data).FSType = "ext3" }, "filesystem-type", onData, rules.Pass},
	{"Oracle Linux", medium, func(f ruletest.Fixture) { f.OS.ID = "ol" }, "os-support", "host", rules.Warn},
	{"as asked", medium, onNFS(asAsked, data, log), "nfs-options", onLog, rules.Pass},
	{"no sync", medium, onNFS([]string{"hard", "vers=4.1"}, data, log), "nfs-options", onLog, rules.Fail},
	{"version 3", medium, onNFS([]string{"hard", "sync", "vers=3"}, data, log), "nfs-options", onLog, rules.Fail},
	{"only the log", medium, onNFS(asAsked, log), "nfs-options", onLog, rules.Fail},
}

func TestVerdicts(t *testing.T) {
	ruletest.Verdicts(t, cases)
	ruletest.EachObjects(t, cases, db2.Product.Rules)
}

func TestMicrosoftsLayoutPasses(t *testing.T) {
	for _, finding := range medium(t).Judge() {
		if finding.Status.IsFault() {
			t.Errorf("%s on %s is %s: %s", finding.Rule.ID, finding.Subject, finding.Status, finding.Got)
		}
	}
}

func TestTheHostAgentStopsIt(t *testing.T) {
	ruletest.InOrder(t, ruletest.Script(odd(t).Finding("stripe-size", onLog)),
		"StopDatabase -dbname AS1 -dbtype db6", "StartDatabase -dbname AS1 -dbtype db6")
}
