package probe

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary be its own child, as sapwood is.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == WorkerCommand {
		if Serve(os.Stdin, os.Stdout, TestVendors) != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

func newLive(t *testing.T) *Live {
	live := &Live{Vendors: TestVendors, worker: worker{deadline: time.Minute}}
	t.Cleanup(live.Close)
	return live
}

func TestLiveProbes(t *testing.T) {
	dir, live := t.TempDir(), newLive(t)
	file := write(t, dir+"/db/private.dat", " 64\n")
	write(t, dir+"/db/sub/hana-log.mount", "")
	must(t, os.Symlink("../../sdc", dir+"/db/sub/lun0"))
	must(t, os.Symlink("sub", dir+"/db/link"))
	zeros := strings.Repeat("\x00", 4096)
	for _, c := range []struct {
		id             ID
		argument, want string
	}{
		{Attribute, file, "64"},
		{Attribute, dir + "/gone", "it does not exist"},
		{SysfsLink, file + "/driver", "it does not exist"},
		{Stat, file, "file"},
		{Stat, dir + "/db/link", "link sub"},
		{Stat, dir + "/gone", "it does not exist"},
		{Entries, dir + "/db", "dir sub\nlink link\nfiles 1"},
		{MountUnits, dir + "/db/sub", "hana-log.mount"},
		{DeviceLinks, dir + "/db/sub", dir + "/db/sub/lun0 sdc"},
		{DiskHead, write(t, dir+"/blank", zeros), HeadBlank},
		{DiskHead, write(t, dir+"/sbd", "SBD_SBD_"+zeros), HeadSBD},
		{DiskHead, write(t, dir+"/asm", zeros[:32]+"ORCLDISK"), "asm"},
		{DiskHead, write(t, dir+"/data", zeros+"x"), HeadData},
	} {
		got, err := live.Probe(c.id, c.argument)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.id, c.argument, got, c.want)
		}
	}
}

func TestSecretsReachNoEvidence(t *testing.T) {
	dir := t.TempDir()
	recorder := NewRecorder(newLive(t), time.Now())
	for id, content := range map[ID]string{
		Fstab:     "# hunter2\n//a/b /kept cifs password=hunter2 0 0 # hunter2\n",
		Mountinfo: "9 1 0:5 / /kept rw - cifs //a/b rw,password=hunter2\n",
		Settings:  "SBD_OPTS=hunter2\nSBD_DEVICE=/kept\n",
		Cluster: `<cib><primitive type="Filesystem"><instance_attributes><nvpair name="directory" value="/kept"/>
			<nvpair name="options" value="password=hunter2"/><nvpair name="device" value="//me:hunter2@a/b"/>
			</instance_attributes></primitive><primitive type="fence_azure_arm"><instance_attributes>
			<nvpair name="passwd" value="hunter2"/></instance_attributes></primitive></cib>`,
	} {
		if text, err := recorder.Probe(id, write(t, dir+"/"+string(id), content)); !strings.Contains(text, "/kept") {
			t.Errorf("%s: got %q, %v", id, text, err)
		}
	}
	evidence, err := recorder.Evidence.Encode()
	if err != nil || strings.Contains(string(evidence), secret) {
		t.Errorf("got %s, %v", evidence, err)
	}
}

func TestStuckChildIsLeftBehind(t *testing.T) {
	dir, live := t.TempDir(), newLive(t)
	stuck := dir + "/fifo" // opening it waits for a writer
	must(t, syscall.Mkfifo(stuck, 0o600))
	for hangs := 1; hangs <= maxHangs; hangs++ {
		live.worker.deadline = 20 * time.Millisecond
		if _, err := live.Probe(Fstab, stuck); !Is(err, TimedOut) {
			t.Fatalf("got %v", err)
		}
		live.worker.deadline = time.Minute
		if text, err := live.Probe(Stat, dir); (text == "dir") != (hangs < maxHangs) {
			t.Errorf("after %d hangs, got %q, %v", hangs, text, err)
		}
	}
}

func TestOpenDevicesHoldNoArguments(t *testing.T) {
	proc := t.TempDir()
	write(t, proc+"/7/comm", "dataserver\n")
	write(t, proc+"/7/cmdline", "dataserver\x00-P"+secret)
	must(t, os.Mkdir(proc+"/7/fd", 0o700))
	for fd, target := range map[string]string{"0": "/dev/null", "3": "/dev/dm-4", "4": "/dev/dm-4", "5": "/home/" + secret} {
		must(t, os.Symlink(target, proc+"/7/fd/"+fd))
	}
	text, err := newLive(t).Probe(OpenDevices, proc)
	if root := os.Geteuid() == 0; root && text != "dm-4 dataserver" || !root && !Is(err, Denied) {
		t.Errorf("got %q, %v", text, err)
	}
}
