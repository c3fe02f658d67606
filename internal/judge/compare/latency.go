package compare

import (
	"math"
	"slices"

	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// LatencyShift is a side's mean latency against the first side's.
type LatencyShift struct {
	// Device is empty for all disks together.
	Device string
	// Ratio is 25 for 1 ms and then 25 ms. It counts only above Threshold, or below its inverse.
	Ratio, Threshold float64
}

func (s LatencyShift) counts() bool { return s.Threshold > 0 && s.size() > s.Threshold }

func (s LatencyShift) size() float64 { return max(s.Ratio, 1/s.Ratio) }

const (
	// leastLatencyNoise is above leastNoise, since tools round a latency to two or three digits.
	leastLatencyNoise = 0.05
	// mostIndependentRequests is mostIndependent for a tool that gives the spread of single requests.
	mostIndependentRequests = 30
	// leastDeviceShift keeps one of many disks from counting by chance.
	leastDeviceShift = 2
)

// followsDemand reports whether the rate is what was asked for, and so says little of the storage.
func followsDemand(runs []*measure.Run) bool { return runs[0].Tool.Observes() || runs[0].Job.Paced }

// judgeLatency overrules the verdict on the rate.
func (r *Row) judgeLatency(base Row) {
	if r.Latency <= 0 || base.Latency <= 0 || r.Runs[0].Failure != "" {
		return
	}
	r.Shift = shiftOf(base.Runs, r.Runs)
	if !r.Shift.counts() {
		for _, device := range r.Runs[0].Devices {
			before, after := onDevice(base.Runs, device.Name), onDevice(r.Runs, device.Name)
			// Under a very different load, the kernel may have given the name to another disk.
			if load := amount(rowOf("", after).Rate) / amount(rowOf("", before).Rate); load > 0.5 && load < 2 {
				shift := shiftOf(before, after)
				if shift.Device = device.Name; shift.counts() && shift.size() >= leastDeviceShift && (!r.Shift.counts() || shift.Ratio > r.Shift.Ratio) {
					r.Shift = shift
				}
			}
		}
	}
	switch {
	case r.Shift.counts() && r.Shift.Ratio > 1:
		r.Verdict = Slower
	case r.Shift.counts():
		r.Verdict = Faster
	case r.Shift.Threshold == 0 && r.Verdict == WithinNoise:
		r.Verdict = Unknown
	}
}

// shiftOf joins the noises as factors, since latencies spread by multiples.
func shiftOf(before, after []*measure.Run) LatencyShift {
	shift := LatencyShift{Ratio: float64(rowOf("", after).Latency) / float64(rowOf("", before).Latency)}
	if a, b := latencies.noiseOf(before), latencies.noiseOf(after); a.Known && b.Known {
		shift.Threshold = math.Exp(math.Hypot(math.Log1p(a.Value), math.Log1p(b.Value)))
	}
	return shift
}

// onDevice gives the runs as they were on one disk.
func onDevice(runs []*measure.Run, name string) []*measure.Run {
	var parts []*measure.Run
	for _, run := range runs {
		if i := slices.IndexFunc(run.Devices, func(d measure.Device) bool { return d.Name == name }); i >= 0 {
			parts = append(parts, new(measure.Observed(run.Tool, run.Devices[i:i+1])))
		}
	}
	return parts
}

var latencies = figure{func(run *measure.Run) float64 { return float64(run.Latency().Mean) }, latencyNoiseWithin, leastLatencyNoise}

// latencyNoiseWithin weighs each sample by its requests, as the mean does.
func latencyNoiseWithin(run *measure.Run) stack.Fact[float64] {
	latency := run.Latency()
	if latency.Mean <= 0 {
		return stack.Fact[float64]{}
	}
	var count int
	var requests, squares float64
	for _, sample := range run.Samples {
		if weight, off := float64(sample.Rate().IOPS), float64(sample.Wait)/float64(latency.Mean)-1; sample.Wait > 0 && weight > 0 {
			count, requests, squares = count+1, requests+weight, squares+weight*off*off
		}
	}
	if count >= fewestSamples {
		return interval(math.Sqrt(squares/requests*float64(count)/float64(count-1)), count, mostIndependent)
	}
	if latency.Deviation == 0 {
		return stack.Fact[float64]{}
	}
	return interval(float64(latency.Deviation)/float64(latency.Mean), int(float64(run.Rate().IOPS)*run.Duration.Seconds()), mostIndependentRequests)
}
