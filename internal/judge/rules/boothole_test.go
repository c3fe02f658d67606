package rules_test

import (
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/model/stack"
)

func grub(version string, secureBoot stack.Fact[bool]) func(ruletest.Fixture) {
	return func(f ruletest.Fixture) {
		f.OS.Version, f.Tuning.Boot.GRUB, f.Tuning.Boot.SecureBoot = "12.5", stack.Seen(version, "test"), secureBoot
	}
}

func TestBootHoleRevokesLast(t *testing.T) {
	f := ruletest.TunedASE(t)
	grub("2.02-12.15.1", stack.Seen(true, ""))(f)
	ruletest.InOrder(t, ruletest.Script(f.Finding("boothole", "host")), "Needs downtime", "zypper update", "Restart the host", "dbx")
}
