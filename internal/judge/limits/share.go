package limits

import (
	"cmp"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// VolumeCeiling is Ceiling for any volume, an NFS share included.
func (m *Model) VolumeCeiling(volume *stack.Volume) Ceiling {
	if !volume.IsNFS() {
		return m.Ceiling(volume.Device)
	}
	var throughput units.Throughput
	if share := m.Host.ShareOf(volume); share != nil {
		throughput = cmp.Or(share.Throughput, share.PerTiB*units.Throughput(share.Quota.In(units.TiB)))
	}
	if throughput == 0 {
		return Ceiling{Basis: AtMost, Unknown: Gaps{{Why: `give the share's service level and quota under "shares" in sapwood.yaml`}}}
	}
	return Ceiling{Rate: units.Rate{Throughput: throughput}, ThroughputLimit: ShareThroughput, Basis: Published}
}
