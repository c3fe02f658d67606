//go:build lab

package lab

import (
	"encoding/base64"
	"encoding/json"
	"testing"
	"time"
)

// TestHistory runs alone, since a busy machine bends its figures.
func TestHistory(t *testing.T) {
	g := Boot(t, VM{Size: throttledSize, Disks: P30.At(Range(0, 3)...)})
	g.Script(t, "layouts/history.sh")
	roomy := Limits{IOPS: 2000, BytesPerSecond: 20_000_000}
	throttles := trial{disk: roomy, vmCached: roomy, vmUncached: Limits{IOPS: 2000, BytesPerSecond: 4_000_000}}
	g.ThrottleVM(t, throttles.vmCached, throttles.vmUncached)
	const clock = "2006-01-02T15:04:05"
	began, err := time.Parse(clock+"\n", g.Script(t, "layouts/two-loads.sh", "16"))
	must(t, err)
	host, figures := g.Collect(t), throttles.catalogDir(t)

	for _, name := range []string{"history.sa", "history.sar", "history.csv", "history.nmon"} {
		t.Run(name, func(t *testing.T) {
			content, err := base64.StdEncoding.DecodeString(g.Run(t, "base64", "/tmp/"+name))
			must(t, err)
			report := g.Outside(t, "explain", g.Save(t, name, string(content)), "--host", host, "--catalog", figures, "--format", "json")
			var got struct {
				Histories []struct {
					Episodes []struct{ From, Limit, Busiest string }
				}
			}
			must(t, json.Unmarshal([]byte(report), &got))
			if len(got.Histories) != 1 || len(got.Histories[0].Episodes) != 1 {
				t.Fatalf("want one episode from %v: %+v", began, got)
			}
			episode := got.Histories[0].Episodes[0]
			from, err := time.Parse(clock, episode.From[:len(clock)]) // the guest's zone is UTC
			must(t, err)
			t.Logf("%+v, %v after the backup was started", episode, from.Sub(began))
			// fio takes a moment to start, and a sample lasts 2 s.
			if late := from.Sub(began); late < -2*time.Second || late > 6*time.Second || episode.Limit != "vm-uncached-throughput" || episode.Busiest != "/sybase/AS1/backups" {
				t.Error("want the backup's start, the VM's uncached throughput and /sybase/AS1/backups")
			}
		})
	}
}
