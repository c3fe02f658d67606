package limits

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"sapwood/internal/stack"
	"sapwood/internal/units"
)

// Together returns each device's ceiling while all of them are busy. They
// share each limit equally, and what one cannot use goes to the others.
func (m *Model) Together(devices []*stack.Device) []Ceiling {
	costs := make([]cost, len(devices))
	ceilings := make([]Ceiling, len(devices))
	for i, device := range devices {
		w := m.ceilingWalk(Workload{ReadShare: 1})
		costs[i] = w.mixed(device)
		alone := lowestSides(m.boundsOf(costs[i], w))
		ceilings[i] = Ceiling{Basis: alone.Basis, Unknown: alone.Unknown}
	}
	for _, bytes := range []bool{false, true} {
		for i, share := range fairShares(costs, bytes) {
			rate, ceiling := rateOf(share.requests, units.Sector), &ceilings[i]
			if bytes {
				ceiling.Throughput, ceiling.ThroughputLimit = rate.Throughput, share.limit
			} else {
				ceiling.IOPS, ceiling.IOPSLimit = rate.IOPS, share.limit
			}
			if m.doubts(share.limit) && ceiling.Basis == Published {
				ceiling.Basis = Doubtful
			}
		}
	}
	return ceilings
}

// Total adds up Together.
func (m *Model) Total(devices []*stack.Device) units.Rate {
	var total units.Rate
	for _, ceiling := range m.Together(devices) {
		total = total.Plus(ceiling.Rate)
	}
	return total
}

// Devices returns the distinct block devices of volumes: a bind mount adds none.
func Devices(volumes []*stack.Volume) []*stack.Device {
	var devices []*stack.Device
	for _, volume := range volumes {
		if volume.Device != nil && !slices.Contains(devices, volume.Device) {
			devices = append(devices, volume.Device)
		}
	}
	return devices
}

type share struct {
	requests float64
	limit    ID
}

// fairShares raises all rates alike until a meter is full, holds those that
// pass it, and goes on with the rest.
func fairShares(costs []cost, bytes bool) []share {
	users := map[meter][]usage{}
	for i, charged := range costs {
		for meter, seconds := range charged {
			if meter.id.CountsBytes() == bytes {
				users[meter] = append(users[meter], usage{i, seconds})
			}
		}
	}
	meters := slices.SortedFunc(maps.Keys(users), func(a, b meter) int {
		return cmp.Or(a.id.rank()-b.id.rank(), cmp.Compare(a.disk, b.disk))
	})

	shares := make([]share, len(costs))
	for {
		level, full := math.Inf(1), meter{}
		for _, meter := range meters {
			free, rising := 1.0, 0.0
			for _, user := range users[meter] {
				if held := shares[user.device]; held.limit == "" {
					rising += user.seconds
				} else {
					free -= user.seconds * held.requests
				}
			}
			if rising > 0 && free/rising < level*(1-1e-9) {
				level, full = free/rising, meter
			}
		}
		if full.id == "" {
			return shares
		}
		for _, user := range users[full] {
			if shares[user.device].limit == "" {
				shares[user.device] = share{level, full.id}
			}
		}
	}
}

// usage is what one device's request costs a meter.
type usage struct {
	device  int
	seconds float64
}
