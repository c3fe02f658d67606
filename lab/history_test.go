//go:build lab

package lab

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"
)

type episode struct{ From, To, Limit, Busiest string }

// onlyEpisode reads a report that must have one history with one episode.
func onlyEpisode(t *testing.T, report string) episode {
	t.Helper()
	var got struct {
		Histories []struct{ Episodes []episode }
	}
	must(t, json.Unmarshal([]byte(report), &got))
	if len(got.Histories) != 1 || len(got.Histories[0].Episodes) != 1 {
		t.Fatalf("want one history with one episode: %+v", got)
	}
	return got.Histories[0].Episodes[0]
}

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
	bare, figures := g.Collect(t), throttles.catalogDir(t)
	fetch := func(t *testing.T, pattern, name string) string {
		t.Helper()
		content, err := base64.StdEncoding.DecodeString(g.Run(t, "sh", "-c", "base64 "+pattern))
		must(t, err)
		return g.Save(t, name, string(content))
	}
	outside := func(t *testing.T, args ...string) string {
		t.Helper()
		return g.Outside(t, append(args, "--catalog", figures, "--format", "json")...)
	}
	judge := func(t *testing.T, report string) episode {
		t.Helper()
		got := onlyEpisode(t, report)
		from, err := time.Parse(clock, got.From[:len(clock)]) // the guest's zone is UTC
		must(t, err)
		t.Logf("%+v, %v after the backup began", got, from.Sub(began))
		// A sample lasts 2 s.
		if from.Sub(began).Abs() > 4*time.Second || got.Limit != "vm-uncached-throughput" || got.Busiest != "/sybase/AS1/backups" {
			t.Errorf("want %v, the VM's uncached throughput and /sybase/AS1/backups", began)
		}
		return got
	}

	for _, name := range []string{"history.sa", "history.sar", "history.csv", "history.nmon"} {
		t.Run(name, func(t *testing.T) { judge(t, outside(t, "explain", fetch(t, "/tmp/"+name, name), "--host", bare)) })
	}

	g.Run(t, "install", "-D", "/tmp/history.sa", "/var/log/sa/sa"+began.Format("02"))
	for _, name := range []string{"vm-sizes.csv", "disks.csv"} {
		table, err := os.ReadFile(filepath.Join(figures, name))
		must(t, err)
		g.WriteFile(t, "/tmp/catalog/"+name, string(table))
	}
	live := judge(t, g.runInTime(t, Root, Sapwood("check", "--catalog", "/tmp/catalog", "--format", "json")...))
	g.Run(t, "sh", "-c", "mv /var/log/sa/* /var/log/sysstat && rmdir /var/log/sa") // Debian's place
	t.Run("a recording gives the live history", func(t *testing.T) {
		if got := judge(t, outside(t, "check", g.Collect(t))); got != live {
			t.Errorf("want %+v", live)
		}
	})
}
