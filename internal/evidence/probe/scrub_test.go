package probe

import (
	"strings"
	"testing"
)

func TestScrubbing(t *testing.T) {
	for _, c := range []struct {
		scrub      func(string) string
		text, want string
	}{
		{ScrubFstab, "# pw hunter2\n#//a/b /c cifs password=hunter2\n/dev/sdc /a xfs", "\n\n/dev/sdc /a xfs"},
		{ScrubFstab, "\ufeff# /etc/fstab hunter2", ""},
		{ScrubFstab, "the password is hunter2", ""},
		{ScrubFstab, "UUID=1\t/a xfs nofail,nobarrier,logbsize=256k 0 2 # hunter2\r", "UUID=1 /a xfs nofail,nobarrier,logbsize=256k 0 2"},
		{ScrubFstab, "/dev/sdc /a xfs # hunter2", "/dev/sdc /a xfs"},
		{ScrubFstab, "/dev/sdc /a xfs ro,comment=hunter2 hunter2", "/dev/sdc /a xfs ro,[scrubbed]"},
		{ScrubFstab, "//a/b /c cifs user=a%hunter2,pass=x,hunter2,vers=3.0 0 0", "//a/b /c cifs vers=3.0,[scrubbed] 0 0"},
		{ScrubFstab, `//a/b /c cifs password="x hunter2" 0 0`, "//a/b /c cifs [scrubbed]"},
		{ScrubFstab, "//a/b /c\u00a0cifs\u00a0password=hunter2 0 0", ""},
		{ScrubFstab, "//me:hunter2@a/b /c cifs", "[scrubbed] /c cifs"},
		{ScrubFstab, "curlftpfs#ftp://me:hunter2@a /c fuse", "[scrubbed] /c fuse"},
		{ScrubFstab, "https://a/b?sig=hunter2 /c davfs", "[scrubbed] /c davfs"},
		{ScrubFstab, "10.0.0.4:/HN1-log /c nfs nfsvers=4.1,sec=sys", "10.0.0.4:/HN1-log /c nfs nfsvers=4.1,sec=sys"},
		{ScrubMountinfo, "9 1 0:5 / /c rw - fuse ftp://me:hunter2@a rw,secret=hunter2", "9 1 0:5 / /c rw - fuse [scrubbed] rw,[scrubbed]"},
		{ScrubFstab, "https://cloud.example/public.php/dav/files/hunter2 /c davfs noauto", "[scrubbed] /c davfs noauto"},
		{ScrubFstab, "https://a/hunter2 /c auto\nhttps://a/hunter2 /c nfs\n//a/hunter2 /c davfs", "[scrubbed] /c auto\n[scrubbed] /c nfs\n[scrubbed] /c davfs"},
		{ScrubFstab, "hunter2 /c fuse.s3fs url=https://a/hunter2\na:/hunter2 /d fuse.sshfs", "[scrubbed] /c fuse.s3fs [scrubbed]\n[scrubbed] /d fuse.sshfs"},
		{ScrubFstab, "tmpfs /c tmpfs\nfiler://vol /d nfs4\nUUID=1 /e fuseblk", "tmpfs /c tmpfs\nfiler://vol /d nfs4\nUUID=1 /e fuseblk"},
		{ScrubMountinfo, "9 1 0:5 / /c rw - fuse https://a/dav/hunter2/ rw", "9 1 0:5 / /c rw - fuse [scrubbed] rw"},
		{ScrubDMTable, "c: 0 8 crypt aes-xts-plain64 68756e74657232 0 8:16 4096", "c: 0 8 crypt [scrubbed] 8:16"},
		{ScrubDMTable, "i: 0 8 integrity 8:16 0 32 J 1 internal_hash:hmac(sha256):68756e", "i: 0 8 integrity [scrubbed] 8:16"},
		{ScrubDMTable, "vg-lv: 0 8 striped 2 128 8:16 0 8:32 0\nhunter2", "vg-lv: 0 8 striped 2 128 8:16 0 8:32 0\n"},
		{scrubSettings, "# hunter2\nSBD_OPTS=hunter2\nSBD_DEVICE=\"/dev/a; /dev/b\" # hunter2\n", `SBD_DEVICE="/dev/a; /dev/b"`},
		{scrubUdev, "S:disk/x\nE:ID_FS_TYPE=xfs\nE:OTHER=hunter2", "E:ID_FS_TYPE=xfs"},
	} {
		if got := c.scrub(c.text); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestAStoredRecordingIsScrubbedAgain(t *testing.T) {
	evidence, err := Decode([]byte(`{"format": "sapwood-evidence", "version": 1, "collected": "2026-12-01T09:30:00Z", "probes": {
		"fstab": {"/etc/fstab": ["https://a/hunter2 /c davfs ro,[scrubbed]", "/dev/sdc /a xfs"]},
		"mountinfo": {"/proc/self/mountinfo": "9 1 0:5 / /c rw - fuse https://a/hunter2 rw"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := evidence.Encode()
	if text := string(encoded); strings.Contains(text, "hunter2") || !strings.Contains(text, "/dev/sdc /a xfs") {
		t.Errorf("got %s", text)
	}
}
