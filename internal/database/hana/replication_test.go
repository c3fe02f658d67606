package hana

import (
	"testing"

	"sapwood/internal/plan/runbook"
)

func TestGlobalINIShowsTheRoleInReplication(t *testing.T) {
	for section, want := range map[string]runbook.Role{
		"mode = sync\nactual_mode = primary":    runbook.Primary,
		"mode = syncmem\nactual_mode = syncmem": runbook.Standby,
		"operation_mode = logreplay":            runbook.Unseen,
	} {
		host, _ := fromINI([]byte("[persistence]\nbasepath_logvolumes = /hana/log/HN1\n[system_replication]\n" + section + "\n"))
		if got := replicationRole(&host, "HN1"); got != want {
			t.Errorf("%q gives the role %d, want %d", section, got, want)
		}
	}
}
