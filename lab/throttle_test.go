//go:build lab

package lab

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"
)

// TestThrottles tests the lab itself: what fio measures is the lowest limit set.
func TestThrottles(t *testing.T) {
	t.Parallel()
	g := Boot(t, VM{Size: "Standard_E8s_v3", Uncached: Limits{IOPS: 150}, Disks: []Disk{
		{LUN: 0, GiB: 128, Limits: Limits{IOPS: 50}},
		{LUN: 1, GiB: 128, Caching: "ReadOnly"},
	}})
	expectIOPS(t, g, "the disk's limit", 0, 50)
	expectIOPS(t, g, "the VM's uncached limit", 1, 150)

	g.ThrottleVM(t, Limits{BytesPerSecond: 80 * 8192}, Limits{IOPS: 150})
	g.ThrottleDisk(t, 0, Limits{IOPS: 120})
	expectIOPS(t, g, "the VM's cached limit", 1, 80)
	expectIOPS(t, g, "the disk's new limit", 0, 120)
}

// expectIOPS measures again after a low rate, which a busy machine can cause.
func expectIOPS(t *testing.T, g *Guest, limit string, lun int, want float64) {
	t.Helper()
	const tolerance = 0.15
	var got float64
	for try := 0; try < 4 && got < (1-tolerance)*want; try++ {
		got = measureIOPS(t, g, lun)
	}
	if math.Abs(got-want) > tolerance*want {
		t.Errorf("LUN %d gives %.0f IOPS, want %s of %.0f", lun, got, limit, want)
	}
}

func measureIOPS(t *testing.T, g *Guest, lun int) float64 {
	t.Helper()
	output := g.Run(t, "fio", "--name=read", fmt.Sprint("--filename=/dev/disk/azure/scsi1/lun", lun),
		"--readonly", "--rw=randread", "--bs=8k", "--direct=1", "--ioengine=libaio", "--iodepth=8",
		"--norandommap", "--ramp_time=1", "--runtime=3", "--time_based", "--output-format=json")
	var run struct {
		Jobs [1]struct{ Read struct{ IOPS float64 } }
	}
	must(t, json.Unmarshal([]byte(output), &run))
	return run.Jobs[0].Read.IOPS
}
