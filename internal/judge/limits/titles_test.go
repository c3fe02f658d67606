package limits_test

import (
	"testing"

	"sapwood/internal/judge/limits"
	"sapwood/internal/platform/azure/catalog"
)

func TestTitleFollowsFromID(t *testing.T) {
	for id, want := range map[limits.ID]string{
		limits.DiskIOPS: "the disks' IOPS limit", limits.ShareThroughput: "the share's throughput limit",
		catalog.VMCachedThroughput: "the VM's cached throughput limit", catalog.WriteAcceleratorIOPS: "Write Accelerator's IOPS limit",
		"": "", "queue-depth": "",
	} {
		if got := id.Title(); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}
