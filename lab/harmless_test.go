//go:build lab

package lab

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These read strace's lines.
var (
	started   = regexp.MustCompile(`execve\("([^"]+)"`)
	writing   = regexp.MustCompile(`open(?:at2?)?\(.*?"([^"]+)", .*O_(?:WRONLY|RDWR|CREAT|TRUNC)`)
	changing  = regexp.MustCompile(`(?m)^\d+ +(?:creat|truncate|mk(?:dir|nod)|rmdir|(?:un|sym)?link|rename|[fl]?ch(?:mod|own)|u?mount|utime|l?setxattr)\w*\(.*`)
	addressed = regexp.MustCompile(`(?:connect|bind|sendto|sendmsg)\(.*?\{sa_family=(AF_\w+), ([^}]*)`)
)

// testOnlyReads traces a command and its children. output is the directory that it may write to.
func testOnlyReads(t *testing.T, g *Guest, output string, command ...string) {
	strace := []string{"strace", "--follow-forks", "--seccomp-bpf", "--quiet=all", "--signal=none",
		"--trace=%file,%network,fchmod,fchown", "--output=/tmp/trace"}
	g.Run(t, "mkdir", "-p", output)
	g.Run(t, append(strace, command...)...)
	trace := g.Run(t, "cat", "/tmp/trace")
	if !strings.Contains(trace, "/etc/fstab") || !writing.MatchString(trace) || !addressed.MatchString(trace) {
		t.Fatal("the trace misses the read of fstab, the output or the metadata service, so this test proves nothing")
	}
	for _, match := range started.FindAllStringSubmatch(trace, -1) {
		if !slices.Contains([]string{"/usr/local/bin/sapwood", "/proc/self/exe", "/usr/sbin/dmsetup", "/usr/bin/id"}, match[1]) {
			t.Errorf("it starts %s", match[1])
		}
	}
	for _, match := range writing.FindAllStringSubmatch(trace, -1) {
		// dmsetup opens its control device for writing even to ask.
		if match[1] != "/dev/null" && match[1] != "/dev/mapper/control" && path.Dir(match[1]) != output {
			t.Errorf("it opens %s for writing", match[1])
		}
	}
	for _, call := range changing.FindAllString(trace, -1) {
		if strings.Count(call, `"/`) != strings.Count(call, `"`+output+"/") {
			t.Errorf("it changes something: %s", call)
		}
	}
	for _, match := range addressed.FindAllStringSubmatch(trace, -1) {
		// The C library in id asks the name service cache first.
		if address := match[2]; !strings.Contains(address, `sin_port=htons(8169), sin_addr=inet_addr("127.0.0.1")`) && !strings.Contains(address, "/nscd/socket") {
			t.Errorf("it contacts %s %s", match[1], address)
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
	expectGap(t, host, "/hana/shared")
	expectVerdicts(t, host, "mount:/hana/shared", verdicts{"volume-full": "unknown|none"})
	expectVerdicts(t, host, "mount:/hana/data/HN1/mnt00001", verdicts{"stripe-size": "pass", "volume-full": "pass"})
}
