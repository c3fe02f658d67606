package fio

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"sapwood/internal/base/units"
)

// rounded is a printed figure, and how far the truth may lie from it.
type rounded struct{ value, margin float64 }

func (r rounded) times(factor float64) rounded { return rounded{r.value * factor, r.margin * factor} }

// meets reports whether two figures can stand for one truth, give or take slack.
func (r rounded) meets(other rounded, slack float64) bool {
	return math.Abs(r.value-other.value) <= r.margin+other.margin+slack
}

// readings are what one printed figure may mean, the likeliest first: 586,774
// has a decimal comma, or grouped thousands. A figure that is absent has none.
type readings []rounded

func present(value, margin float64) readings {
	if value == 0 {
		return nil
	}
	return readings{{value, margin}}
}

func (r readings) times(factor float64) readings {
	scaled := make(readings, len(r))
	for i := range r {
		scaled[i] = r[i].times(factor)
	}
	return scaled
}

// printed is what fio says of one direction, in figures that follow from each other.
type printed struct {
	iops, bytes readings
	// rates holds the throughput once for each unit that it is given in.
	rates []readings
	// issued is the count of requests. Some versions count the ramp's too.
	issued float64
}

// leeway covers versions that divide by 1000 for a KiB, and requests that were short.
const leeway = 0.03

// agreed returns, for each choice of readings that all meet, its most exact figure.
func agreed(figures ...readings) readings {
	figures = slices.DeleteFunc(figures, func(r readings) bool { return len(r) == 0 })
	if len(figures) == 0 {
		return readings{{}}
	}
	var found readings
	for _, first := range figures[0] {
		chosen := readings{first}
		for _, figure := range figures[1:] {
			if i := slices.IndexFunc(figure, func(r rounded) bool { return r.meets(first, leeway*first.value) }); i >= 0 {
				chosen = append(chosen, figure[i])
			}
		}
		if len(chosen) == len(figures) {
			found = append(found, slices.MinFunc(chosen, func(a, b rounded) int { return cmp.Compare(max(a.margin, 1), max(b.margin, 1)) }))
		}
	}
	return found
}

// throughput settles a direction's rate from what was printed and what was moved per second.
func (j *job) throughput(s *side, moved readings) (rounded, error) {
	size := float64(j.settings.BlockSize)
	rates := agreed(append(slices.Clone(s.printed.rates), moved)...)
	if len(rates) > 1 && len(s.printed.iops) > 0 {
		// Either kind of separator fits both bytes and rate. The size of a request decides.
		rates = slices.DeleteFunc(rates, func(rate rounded) bool {
			likely := cmp.Or(size, max(math.Exp2(math.Round(math.Log2(rate.value/s.printed.iops[0].value))), float64(units.Sector)))
			return !s.printed.iops[0].times(likely).meets(rate, 0)
		})
	}
	if len(rates) == 1 {
		return rates[0], nil
	}
	if rates = agreed(moved, s.printed.iops.times(size)); len(rates) != 1 || size == 0 || len(moved) == 0 || len(s.printed.iops) == 0 {
		return rounded{}, fmt.Errorf("%s in %s and %s give no single rate", s.Bytes, s.runtime, s.Rate.Throughput)
	}
	j.remark("fio's output says %s, but its bytes, time and IOPS agree on %s, which is taken.", s.Rate.Throughput, units.Throughput(rates[0].value))
	return rates[0], nil
}

// reconcile holds each direction's figures against each other, and keeps the most exact.
func (j *job) reconcile() error {
	if j.failure != "" {
		return nil // requests that failed count, and their bytes do not
	}
	j.fitBlockSize()
	for _, s := range []*side{&j.read, &j.write, &j.mixed} {
		// With few significant_figures, a rate may be printed as 0GiB/s.
		roundedAway := s.printed.issued > 0 && slices.ContainsFunc(s.printed.bytes, func(r rounded) bool { return r.margin > 1 })
		if !s.Active() && !roundedAway || s.runtime <= 0 {
			continue
		}
		if err := j.reconcileSide(s); err != nil {
			return fmt.Errorf("the figures of fio's job %.40q contradict each other: %w; take the output from fio again, unedited", j.name, err)
		}
	}
	return nil
}

// fitBlockSize settles whether the k of bs=8k stood for 1000, as kb_base can have it.
func (j *job) fitBlockSize() {
	bytes, requests := j.read.Bytes+j.write.Bytes+j.mixed.Bytes, units.Bytes(j.read.printed.issued+j.write.printed.issued+j.mixed.printed.issued)
	if requests <= 0 || bytes%requests != 0 {
		return
	}
	size, asked := bytes/requests, j.settings.BlockSize
	for _, pair := range [][2]units.Bytes{{1000, units.KiB}, {1000 * 1000, units.MiB}} {
		if size*pair[0] == asked*pair[1] || size*pair[1] == asked*pair[0] {
			j.settings.BlockSize = size
		}
	}
}

func (j *job) reconcileSide(s *side) error {
	perSecond, size := 1/s.runtime.Seconds(), float64(j.settings.BlockSize)
	// Requests in flight at the end of a ramp count as bytes, and not as requests.
	inFlight := float64((max(j.settings.Depth, 1)+1)*j.threads) * perSecond
	counted, moved := present(s.printed.issued*perSecond, 0), s.printed.bytes.times(perSecond)

	rate, err := j.throughput(s, moved)
	if err != nil || rate == (rounded{}) {
		return err
	}

	iops, confirmed := rounded{float64(s.Rate.IOPS), 1}, false
	if len(s.printed.iops) > 0 {
		iops = s.printed.iops[0]
	}
	if len(counted) > 0 && slices.ContainsFunc(s.printed.iops, func(r rounded) bool { return r.meets(counted[0], 0) }) {
		iops, confirmed = counted[0], true
	}
	if size > 0 {
		implied := rate.times(1 / size)
		fits := func(r rounded) bool { return r.meets(implied, inFlight+leeway*implied.value) }
		switch other := slices.IndexFunc(s.printed.iops, fits); {
		case fits(iops):
			if !iops.meets(implied, leeway*implied.value) {
				iops = implied // a short run after a ramp, whose count lacks the requests in flight
			}
		case confirmed:
			j.remark("fio's requests do not all have the job's size of %s, so their mean size is taken.", j.settings.BlockSize)
			j.settings.BlockSize, size = 0, 0
		case other >= 0:
			iops = s.printed.iops[other]
		case len(counted) > 0 && fits(counted[0]):
			iops = counted[0]
			j.remark("fio's output says %s, but its count of requests and its bytes agree on %s, which is taken.", s.Rate.IOPS, units.IOPS(iops.value))
		default:
			return fmt.Errorf("%s of %s each are not %s", s.Rate.IOPS, j.settings.BlockSize, units.Throughput(rate.value))
		}
	}
	// Without a block size, a power of two that fits restores the digits that IOPS lost.
	if size == 0 && !confirmed && iops.value > 3*iops.margin && rate.value > 0 {
		size = math.Exp2(math.Round(math.Log2(rate.value / iops.value)))
		if exact := rate.times(1 / size); exact.margin < iops.margin && exact.meets(iops, 0) {
			iops = exact
		}
	} else if size > 0 && iops.times(size).meets(rate, 0) && rate.margin > 1 {
		if iops.margin*size < rate.margin {
			rate = iops.times(size)
		} else {
			iops = rate.times(1 / size)
		}
	}
	s.Rate = units.Rate{IOPS: units.IOPS(iops.value), Throughput: units.Throughput(rate.value)}
	s.Requests = int64(math.Round(iops.value / perSecond))
	if len(moved) > 0 && moved[0].margin > 0 {
		s.Bytes = units.Bytes(math.Round(rate.value / perSecond))
	}
	return nil
}

func (j *job) remark(format string, values ...any) {
	j.notes = append(j.notes, fmt.Sprintf(format, values...))
}
