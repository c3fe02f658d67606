package probe

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/evidence/parse/aix"
	"sapwood/internal/evidence/parse/pasted"
)

// standInForAIX runs a probe's command line with a script in the place of AIX's program.
func standInForAIX(t *testing.T, id ID, script, argument string) (string, error) {
	t.Helper()
	testenv.Program(t, "/usr/bin/env")
	name := filepath.Join(t.TempDir(), "command")
	if err := os.WriteFile(name, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	command := aixCommands[id]
	command.words = append([]string{"/bin/sh", name}, command.words[1:]...)
	return command.read(argument)
}

func TestAIXCommandsGetTheirArgumentsAndNoEnvironment(t *testing.T) {
	t.Setenv("LIBPATH", "/home/user")
	const script = `[ "$*|$ODMDIR|$LC_ALL|$LIBPATH" = "-El hdisk4|/etc/objrepos|C|" ] || exit 1
echo 'queue_depth 32 Queue DEPTH True'; echo 'password hunter2 CHAP secret True'`
	if text, err := standInForAIX(t, AIXAttributes, script, "hdisk4"); text != "queue_depth 32" || err != nil {
		t.Errorf("%q, %v", text, err)
	}
	if _, err := standInForAIX(t, AIXAttributes, "exit 0", "-a"); !Is(err, Failed) {
		t.Errorf("an option as a disk's name: %v", err)
	}
	if _, err := standInForAIX(t, AIXVolume, "echo '0516-306 lslv: Unable to find lv1' >&2; exit 1", "lv1"); err == nil || !strings.Contains(err.Error(), "0516-306") {
		t.Errorf("a failure: %v", err)
	}
	for id, command := range aixCommands {
		if !strings.HasPrefix(command.words[0], "/usr/sbin/") {
			t.Errorf("%s goes by PATH", id)
		}
	}
}

func TestAIXScrubbingDropsSecrets(t *testing.T) {
	for id, text := range map[ID]string{
		AIXMounts:     "win1/hunter2 /share /mnt cifs Mar 02 09:00 rw,user=hunter2\n /dev/lv /a jfs2 Mar 02 09:00 rw,cio,key=hunter2\nhunter2\n",
		AIXFileSystem: "/dev/lv -- /a jfs2 2097152 rw,cio,key=hunter2 yes no\n  (lv size: 1, fs size: 1, block size: 512, EFS: no)\nhunter2\n",
		AIXVolume:     "LOGICAL VOLUME: cio VOLUME GROUP: vg\nMOUNT POINT: /a LABEL: hunter2\n",
	} {
		if kept := aixCommands[id].scrub(text); strings.Contains(kept, "hunter2") || !strings.Contains(kept, "cio") {
			t.Errorf("%s keeps %q", id, kept)
		}
	}
	placement := "lv:/a\nPV                COPIES        IN BAND       DISTRIBUTION\nhdisk4            080:000:000   100%          000:080:000:000:000\n"
	if disks := aix.Placement(aixCommands[AIXPlacement].scrub(placement)); !reflect.DeepEqual(disks, []string{"hdisk4"}) {
		t.Errorf("got %q", disks)
	}
}

func TestAIXScrubbingKeepsRealFileSystems(t *testing.T) {
	for id, name := range map[ID]string{AIXMounts: "corpus/aix/mount-7.1.txt", AIXFileSystem: "field/aix-lsfs-q.txt"} {
		sample := testenv.Shared(t, name)
		saved, _ := os.ReadFile(sample)
		text := pasted.Plain(saved) // as the command printed it, before it was pasted
		sample = filepath.Join(t.TempDir(), "output")
		if err := os.WriteFile(sample, text, 0o600); err != nil {
			t.Fatal(err)
		}
		kept, err := standInForAIX(t, id, "/bin/cat '"+sample+"'", "/oracle")
		want, _ := aix.FileSystems(text)
		got, _ := aix.FileSystems([]byte(kept))
		if last := len(want) - 1; want[last].Node != "" && len(got) == len(want) {
			want[last].Options = got[last].Options // an NFS option is not on the list
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v\n got %+v\nwant %+v", id, err, got, want)
		}
	}
}
