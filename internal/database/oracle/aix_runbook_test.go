package oracle_test

import (
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/judge/check"
	"sapwood/internal/plan/runbook"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/report/runbookreport"
)

func TestARunbookOnAIXHasNoCommandOfLinux(t *testing.T) {
	m := aixMachine(jfs2{"/oracle/PR1/origlogA", "lvlogA", 4096, "hdisk2"})
	listing, _ := m.Probe(probe.AIXMounts, "all")
	m.Set(probe.AIXMounts, "all", strings.ReplaceAll(listing, "rw,", "rw,cio,"))
	hosts := app.Joiner.Landscape([]collect.Facts{collect.Host(m, collect.Options{Vendors: app.Collectors})})
	var report strings.Builder
	err := runbookreport.Write(&report, "markdown", runbookreport.Result{
		Hosts: check.Run(hosts, catalog.Embedded(), app.Rules, nil, time.Time{}).Hosts,
		Plan: func(host check.Host) runbook.Scheduled {
			merged, _ := runbook.Merge(host, runbook.Options{Rules: app.Rules})
			return runbook.Schedule(merged, nil)
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	ruletest.InOrder(t, report.String(), "PowerHA, suspend", "StopDatabase", "StartDatabase", "PowerHA, resume")
	for _, command := range []string{"findmnt", "fstab", "pgrep", "/proc/", "lsblk"} {
		if strings.Contains(report.String(), command) {
			t.Errorf("it has %s", command)
		}
	}
}
