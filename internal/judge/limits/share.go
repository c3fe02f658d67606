package limits

import (
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// ServiceLevels gives NetApp Files' throughput for each TiB of quota, from
// Microsoft's page on service levels.
var ServiceLevels = map[string]units.Throughput{"standard": 16 * units.MiBps, "premium": 64 * units.MiBps, "ultra": 128 * units.MiBps}

// VolumeCeiling is Ceiling for any volume, an NFS share included.
func (m *Model) VolumeCeiling(volume *stack.Volume) Ceiling {
	if !volume.IsNFS() {
		return m.Ceiling(volume.Device)
	}
	var throughput units.Throughput
	if share := m.Host.ShareOf(volume); share != nil {
		if throughput = share.Throughput; throughput == 0 {
			throughput = ServiceLevels[strings.ToLower(share.Level)] * units.Throughput(share.Quota.In(units.TiB))
		}
	}
	if throughput == 0 {
		return Ceiling{Basis: AtMost, Unknown: Gaps{{Why: `give the share's service level and quota under "shares" in sapwood.yaml`}}}
	}
	return Ceiling{Rate: units.Rate{Throughput: throughput}, ThroughputLimit: ShareThroughput, Basis: Published}
}
