//go:build lab

package lab

import (
	"regexp"
	"strings"
	"testing"
)

// withMetadata starts a command line, and finds the sapwood of layouts/stand-ins.sh.
const withMetadata = "PATH=/usr/local/with-metadata:$PATH "

// runFix runs a finding's fix as printed. Its last step succeeds only if all did.
func runFix(t *testing.T, g *Guest, host Host, rule, subject string) {
	t.Helper()
	expectVerdicts(t, host, subject, verdicts{rule: flagged})
	fix := strings.Join(host.Finding(rule, subject).Fix, "\n") + "\n"
	// A person vouches for a first step that is done by hand.
	g.WriteFile(t, "/tmp/fix.sh", strings.TrimPrefix(regexp.MustCompile(`enter DONE=\w+-1\b`).FindString(fix), "enter ")+"\n"+fix)
	g.WriteFile(t, "/run/calls", "")
	if result := g.Try(t, Root, "sh", "-c", withMetadata+"sh -x /tmp/fix.sh"); result.ExitCode != 0 {
		t.Fatalf("the fix for %s on %s ends with %d:\n%s\n%s%s", rule, subject, result.ExitCode, fix, result.Stdout, result.Stderr)
	}
	g.Run(t, "udevadm", "settle")
}

// expectCalls demands that the last fix called the stand-ins in this order.
func expectCalls(t *testing.T, g *Guest, order ...string) {
	t.Helper()
	if calls := g.Run(t, "cat", "/run/calls"); !regexp.MustCompile("(?s)" + strings.Join(order, ".*")).MatchString(calls) {
		t.Errorf("want the calls %q, got:\n%s", order, calls)
	}
}

// listFiles gives the name, owner, mode and checksum of all in a directory.
func listFiles(t *testing.T, g *Guest, dir string) string {
	t.Helper()
	return g.Run(t, "sh", "-ec", `cd "$0"; find . -name lost+found -prune -o -printf '%p %u:%g %m\n' -type f -exec cksum {} + | sort`, dir)
}

func listMounts(t *testing.T, g *Guest) string {
	t.Helper()
	return g.Run(t, "sh", "-c", "findmnt --raw --noheadings --submounts --output TARGET,SOURCE "+ase+" | sort")
}

func expectBackup(t *testing.T, g *Guest, fstab string) {
	t.Helper()
	g.WriteFile(t, "/tmp/fstab", fstab)
	if g.Try(t, Root, "sh", "-c", `for backup in /etc/fstab?*; do cmp -s /tmp/fstab "$backup" && exit; done`).ExitCode != 0 {
		t.Error("the fix left no backup of fstab")
	}
}

// expectSameAfterRemount does to the database's mounts what a reboot would.
func expectSameAfterRemount(t *testing.T, g *Guest) {
	t.Helper()
	before := listMounts(t, g)
	g.Run(t, "umount", "--recursive", ase)
	g.Run(t, "mount", "--all")
	if after := listMounts(t, g); after != before {
		t.Errorf("fstab mounts\n%swant\n%s", after, before)
	}
}
