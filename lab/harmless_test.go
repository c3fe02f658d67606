//go:build lab

package lab

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	started = regexp.MustCompile(`execve\("([^"]+)"`)
	writing = regexp.MustCompile(`open(?:at)?\(.*?"([^"]+)", .*O_(?:WRONLY|RDWR|CREAT)`)
)

// testOnlyReads traces check and its children.
func testOnlyReads(t *testing.T, g *Guest) {
	strace := []string{"strace", "--follow-forks", "--seccomp-bpf", "--quiet=all", "--signal=none",
		"--trace=execve,open,openat", "--output=/tmp/trace"}
	g.Run(t, append(strace, Sapwood("check")...)...)
	trace := g.Run(t, "cat", "/tmp/trace")
	if !strings.Contains(trace, "/etc/fstab") {
		t.Fatal("the trace misses the read of fstab, so this test proves nothing")
	}
	for _, match := range started.FindAllStringSubmatch(trace, -1) {
		if !slices.Contains([]string{"sapwood", "exe", "dmsetup", "id"}, path.Base(match[1])) {
			t.Errorf("check starts %s", match[1])
		}
	}
	for _, match := range writing.FindAllStringSubmatch(trace, -1) {
		// dmsetup opens its control device for writing even to ask.
		if match[1] != "/dev/null" && match[1] != "/dev/mapper/control" {
			t.Errorf("check opens %s for writing", match[1])
		}
	}
}

// testHungNFS stops the server of a hard mount, so that any access waits for ever.
func testHungNFS(t *testing.T, g *Guest) {
	g.Run(t, "rpc.nfsd", "0")
	const timedOut = 124
	if g.Try(t, Root, "timeout", "2", "stat", "--file-system", "/hana/shared").ExitCode != timedOut {
		t.Fatal("the mount still answers, so this test proves nothing")
	}
	host := ParseHost(t, g.Run(t, Sapwood("check", "--format", "json")...))
	expectRoles(t, host, "/hana/shared", "hana-shared")
	expectVerdicts(t, host, "mount:/hana/shared", verdicts{"volume-full": "unknown|none"})
	expectVerdicts(t, host, "mount:/hana/data/HN1/mnt00001", verdicts{"stripe-size": "pass", "volume-full": "pass"})
}
