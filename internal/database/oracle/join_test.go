package oracle

import (
	"testing"
	"time"

	"sapwood/internal/model/stack"
)

func TestOnlyALaterReportSetsABusyHoursSwitchesAside(t *testing.T) {
	report := func(endHour int, length time.Duration, perHour float64) *stack.Instance {
		return &stack.Instance{Own: &Database{
			Periods:  []WaitPeriod{{End: time.Date(2024, 3, 2, endHour, 0, 0, 0, time.UTC), Length: length}},
			Switches: stack.Seen(LogSwitches{PerHour: perHour}, "a report"),
		}}
	}
	for length, want := range map[time.Duration]float64{time.Hour: 2, 48 * time.Hour: 90} {
		joined := &stack.Instance{}
		merge(joined, report(11, length, 2))
		merge(joined, report(10, time.Hour, 90))
		if got := Of(joined).Switches.Value.PerHour; got != want {
			t.Errorf("beside a report over %s: got %v, want %v", length, got, want)
		}
	}
}
