package awr

import (
	"testing"
	"time"
)

const copiedPage = "WORKLOAD REPOSITORY report for\n\nDB Name\tDB Id\tInstance\tInst num\tRelease\tRAC\nOR1\t123\tOR1\t1\t11.2.0.4.0\tNO\n" +
	"Elapsed:\t \t60.00 (mins)\t \t \n" +
	"Foreground Wait Events\n\nEvent \tWaits \t%Time -outs \tTotal Wait Time (s) \tAvg wait (ms) \tWaits /txn \t% DB time\n" +
	"log file sync \t1,000 \t0 \t20 \t20 \t1.0 \t5.0\nBack to Wait Events Statistics\n" +
	"Background Wait Events\n\nEvent\tWaits\t%Time -outs\tTotal Wait Time (s)\tAvg wait (ms)\tWaits /txn\t% bg time\n" +
	"log file parallel write\t1,000\t0\t18\t18\t1.0\t50.0\n"

func TestAPageCopiedFromABrowser(t *testing.T) {
	reports, err := Parse([]byte(copiedPage))
	if err != nil {
		t.Fatal(err)
	}
	r := reports[0]
	if r.Database != "OR1" || r.Elapsed != time.Hour || !r.AllWaitsListed || r.Commit.Average != 20*time.Millisecond || r.RedoWrite.Average != 18*time.Millisecond {
		t.Errorf("got %+v", r)
	}
}

func FuzzCopied(f *testing.F) {
	f.Add([]byte(copiedPage))
	f.Add([]byte("Event Waits Time(s) Avg wait (ms) % DB time\nlog file sync 10 1 100 5\n"))
	f.Fuzz(func(_ *testing.T, text []byte) { _, _ = Parse(text) })
}
