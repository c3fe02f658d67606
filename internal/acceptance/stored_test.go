package acceptance

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"sapwood/internal/base/testenv"
)

// The files in testdata/stored stand for what users keep. Add one with each new
// version of a format, and never record one anew. Package results has those of
// bench and watch.
const stored = "testdata/stored/"

// checked gives what check says, one fact a line.
func checked(t *testing.T, arguments ...string) (facts []string) {
	var result struct {
		Hosts []struct {
			Name, Collected string
			Volumes         []struct {
				Mount, Role string
				Stripes     int
				Disks       []struct{ LUN int }
				Ceiling     struct{ IOPS float64 }
			}
			Findings []struct{ Rule, Subject, Status string }
		}
	}
	must(t, json.Unmarshal(sapwood(t, append([]string{"check", "--format", "json"}, arguments...)...), &result))
	for _, host := range result.Hosts {
		for _, v := range host.Volumes {
			facts = append(facts, fmt.Sprintf("%s %s is %s", host.Name, v.Mount, v.Role),
				fmt.Sprintf("%s %s has %d stripes on %v, for %v IOPS", host.Name, v.Mount, v.Stripes, v.Disks, v.Ceiling.IOPS))
		}
		for _, f := range host.Findings {
			facts = append(facts, fmt.Sprintf("%s %s %s %s", host.Name, f.Subject, f.Rule, f.Status))
		}
	}
	return facts
}

func expectFacts(t *testing.T, got []string, want ...string) {
	t.Helper()
	for _, fact := range want {
		if !slices.Contains(got, fact) {
			t.Errorf("want %q", fact)
		}
	}
}

func TestEvidenceVersion1(t *testing.T) {
	expectFacts(t, checked(t, stored+"evidence-1.json"),
		"dbhost /sybase/AS1/sapdata_1 is ase-data",
		"dbhost /sybase/AS1/sapdata_1 has 3 stripes on [{2} {3} {4}], for 12800 IOPS",
		"dbhost lun:5 disk-caching fail",
		"dbhost lun:7 unused-disk warn",
		"dbhost mount:/sybase/AS1/backups fstab-device fail",
		"dbhost mount:/sybase/AS1/sapdata_1 volume-full pass",
		"dbhost mount:/sybase/AS1/sapdata_1 io-scheduler info",
		"dbhost db:AS1 ase-user-lookup info")
}

func TestVSphereVersion1(t *testing.T) {
	expectFacts(t, checked(t, stored+"vsphere-1.json", stored+"evidence-1-vmware.json"),
		"hana01 /hana/log is hana-log",
		"hana01 mount:/hana/log vsan-raid warn",
		"hana01 mount:/hana/log vsan-checksum warn",
		"hana01 mount:/hana/data vsan-raid pass")
}

func TestConfigurationVersion1(t *testing.T) {
	expectFacts(t, checked(t, stored+"evidence-1.json", testenv.Repository("examples", "exports"), "--config", stored+"sapwood-1.yaml"),
		"dbhost /sybase/AS1/backups is ase-temp",
		"dbhost lun:7 unused-disk waived",
		"crm-ora (oracle-archive) is oracle-archive",
		"bw-hana lun:6 write-accelerator info")
}
