package compare

import (
	"math"

	"sapwood/internal/judge/trend"
	"sapwood/internal/model/stack"
)

// judgeHours compares two histories hour by hour, since day and night are no noise. It reports false if they do not allow that.
func (r *Row) judgeHours(base *Row) bool {
	if r.History == nil || base.History == nil || !r.Runs[0].Tool.Observes() || !base.Runs[0].Tool.Observes() {
		return false
	}
	difference, ok := trend.Between(base.History, r.History)
	if !ok {
		return false
	}
	r.Noise, base.Noise = stack.Fact[float64]{}, stack.Fact[float64]{}
	r.judge(*base)
	r.Hourly, r.Verdict = &difference, WithinNoise
	// The largest shift counts, and one in latency before any in rate.
	for _, by := range []struct {
		quantity trend.Quantity
		up, down Verdict
	}{{trend.Latency, Slower, Faster}, {trend.Bytes, Higher, Lower}, {trend.Requests, Higher, Lower}} {
		most := 0.0
		for _, change := range difference.Changes {
			if shift := math.Log(change.Factor(by.quantity)); math.Abs(shift) > math.Abs(most) {
				most = shift
			}
		}
		if most != 0 {
			if r.Verdict = by.up; most < 0 {
				r.Verdict = by.down
			}
			break
		}
	}
	return true
}
