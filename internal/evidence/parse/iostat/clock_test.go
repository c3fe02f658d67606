package iostat

import (
	"testing"
	"time"

	"sapwood/internal/model/measure"
)

func TestSamplesKeepTheirClockTimes(t *testing.T) {
	runs, err := Parse([]byte(`Linux 5.14.21 (dbhost) 	11/30/26 	_x86_64_	(8 CPU)

11:40:01 PM       DEV       tps     rkB/s     wkB/s   areq-sz    aqu-sz     await     %util
11:50:01 PM       sdc    100.00    800.00      0.00      8.00      0.10      1.00     10.00
12:00:01 AM       sdc    100.00    800.00      0.00      8.00      0.10      1.00     10.00
`))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []time.Duration{23*time.Hour + 50*time.Minute + time.Second, time.Second} {
		if got := runs[0].Samples[i].Ended; got != (measure.TimeOfDay{SinceMidnight: want, Known: true}) {
			t.Errorf("sample %d ended at %+v, want %s", i+1, got, want)
		}
	}
}
