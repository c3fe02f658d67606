package grow_test

import (
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurevm"
)

func TestWhichDataVolumesGrow(t *testing.T) {
	for role, want := range map[stack.Role][]units.Bytes{"db2-data": {1024, 1024}, "maxdb-data": {512, 2048}} {
		f, mounts := ruletest.New(t, "E32ds_v5"), []string{"/db/sapdata1", "/db/sapdata2"}
		for _, mount := range mounts {
			f.Mount(mount, role, "P20", azurevm.CacheReadOnly, 0).Volume(mount).Device.UUID = mount
		}
		node := grown(t, []*stack.Host{f.Host}, plan.Growth{Data: more(1024)}).Nodes[0]
		for i, mount := range mounts {
			if got := node.Volume(mount).Device.Size; got != want[i]*units.GiB {
				t.Errorf("%s: %s has %s, want %d GiB", role, mount, got, want[i])
			}
		}
	}
}
