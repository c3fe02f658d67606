//go:build lab

package lab

import (
	"slices"
	"strings"
	"testing"
)

// TestFaults checks a sick host. A command that hangs fails by the guest's patience.
func TestFaults(t *testing.T) {
	t.Parallel()
	g := Boot(t, VM{Size: "Standard_E64s_v3", Disks: slices.Concat(
		P10.Cached("ReadOnly").At(0, 1), P30.Cached("ReadOnly").At(2, 3, 4), P20.At(5, 6),
	)})
	g.Script(t, "layouts/ase.sh", "sound")

	t.Run("silent metadata service", func(t *testing.T) { testSilentMetadata(t, g) })
	t.Run("suspended volume", func(t *testing.T) { testSuspended(t, g) })
	t.Run("full output disk", func(t *testing.T) { testFullDisk(t, g) })
	t.Run("SIGKILL", func(t *testing.T) { testKilled(t, g) })
	t.Run("programs that others can replace", func(t *testing.T) { testUntrusted(t, g) })
	t.Run("vanishing disk", func(t *testing.T) { testVanishing(t, g) })
}

func testSilentMetadata(t *testing.T, g *Guest) {
	// The socket listens while check runs, and never accepts.
	const silent = `$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:8170", Listen => 5) or die; exit !!system @ARGV`
	host := ParseHost(t, g.Run(t, "perl", "-MIO::Socket::INET", "-e", silent, "--",
		"sapwood", "check", "--format", "json", "--imds-url", "http://127.0.0.1:8170"))
	expectGap(t, host, "metadata service")
	if data := volumeAt(t, host, ase+"/sapdata_1"); data.Stripes != 3 || data.Ceiling.Basis == "published" {
		t.Errorf("want the stripes and no published ceiling, got %+v", data)
	}
}

func testSuspended(t *testing.T, g *Guest) {
	const device = "vg_saplog-lv_saplogAS1_1"
	// With cold caches, a look into the directory has to wait for the device.
	g.Run(t, "sh", "-ec", "cd "+ase+"/saplog_1; seq 500 | xargs mkdir; cd /; umount "+ase+"/saplog_1; mount "+ase+"/saplog_1")
	g.Run(t, "dmsetup", "suspend", "--nolockfs", device)
	host := ParseHost(t, g.Run(t, Sapwood("check", "--format", "json")...))
	g.Run(t, "dmsetup", "resume", device)
	expectGap(t, host, ase+"/saplog_1")
	expectRoles(t, host, ase+"/saplog_1", "ase-log")
	expectVerdicts(t, host, "mount:"+ase+"/sapdata_1", verdicts{"stripe-size": "pass"})
}

const earlier = "the earlier output"

func testFullDisk(t *testing.T, g *Guest) {
	g.Run(t, "mount", "--mkdir", "-t", "tmpfs", "-o", "size=8k", "full", "/full")
	g.WriteFile(t, "/full/result", earlier)
	for _, command := range []string{"check", "collect"} {
		result := g.Try(t, Root, slices.Concat(Sapwood(command, "-o", "/full/result"), map[string][]string{"check": {"--format", "json"}}[command])...)
		if result.ExitCode != 2 || !strings.Contains(result.Stderr, "/full/result: no space left") {
			t.Errorf("%s: exit %d, %s", command, result.ExitCode, result.Stderr)
		}
		if left := g.Run(t, "sh", "-c", "cd /full; ls -A; cat result"); left != "result\n"+earlier {
			t.Errorf("%s left %q", command, left)
		}
	}
}

func testKilled(t *testing.T, g *Guest) {
	g.WriteFile(t, "/tmp/killed/result", earlier)
	// The new content is written by then, and not yet in place.
	kill := []string{"strace", "--follow-forks", "--quiet=all", "--trace=fsync", "--inject=fsync:signal=KILL"}
	if g.Try(t, Root, append(kill, Sapwood("collect", "-o", "/tmp/killed/result")...)...).ExitCode == 0 {
		t.Fatal("collect was not killed, so this test proves nothing")
	}
	if content := g.Run(t, "cat", "/tmp/killed/result"); content != earlier {
		t.Errorf("the earlier file now holds %.80q", content)
	}
	if g.Try(t, Root, "pgrep", "--full", "--runstates", "R,S", "^sapwood probe-worker").ExitCode != 1 {
		t.Error("its child lives on")
	}
}

func testUntrusted(t *testing.T, g *Guest) {
	for _, name := range []string{"dmsetup", "id", "fio"} {
		g.WriteFile(t, "/tmp/open/"+name, "#!/bin/sh\necho $0 >>/tmp/ran\n")
	}
	g.Run(t, "chmod", "777", "/tmp/open", "/usr/sbin")
	defer g.Run(t, "chmod", "755", "/usr/sbin")
	path := []string{"env", "PATH=/tmp/open:/usr/local/bin:/usr/bin"}

	expectGap(t, ParseHost(t, g.Run(t, append(path, Sapwood("check", "--format", "json")...)...)), "other than root can write to /usr/sbin")
	if result := g.Try(t, Root, append(path, Sapwood("bench", ase+"/sapdata_1")...)...); result.ExitCode != 2 || !strings.Contains(result.Stderr, "can write to /tmp/open") {
		t.Errorf("bench: exit %d, %s", result.ExitCode, result.Stderr)
	}
	if ran := g.Try(t, Root, "cat", "/tmp/ran").Stdout; ran != "" {
		t.Errorf("root ran %s", ran)
	}
}

func testVanishing(t *testing.T, g *Guest) {
	disk := devicesByLUN(t, g)["3"][0]
	host := ParseHost(t, g.Script(t, "layouts/vanish.sh", append([]string{disk, "dev"}, Sapwood("check", "--format", "json")...)...))
	expectGap(t, host, disk+" vanished")
	if data := volumeAt(t, host, ase+"/sapdata_1"); data.Ceiling.Basis == "published" || data.Stripes == 2 {
		t.Errorf("two disks of three were taken for the volume: %+v", data)
	}
	expectVerdicts(t, host, "mount:"+ase+"/sapdata_1", verdicts{"stripe-members": "unknown"})
	expectVerdicts(t, host, "mount:"+ase+"/saplog_1", verdicts{"stripe-members": "pass"})
}
