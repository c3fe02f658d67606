//go:build unix

package probe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/evidence/dbscript"
)

// standIns is a folder of shell scripts in place of id, su and the vendors' clients.
type standIns struct {
	dir string
	t   *testing.T
}

func newStandIns(t *testing.T) (standIns, session) {
	s := standIns{t.TempDir(), t}
	t.Setenv("PATH", s.dir+":/usr/bin:/bin")
	t.Setenv("NOTES", s.dir)
	id := s.program("id", `case $2 in sybas1|hn1adm|oracle) echo 1001;; sybrt1) echo 0;; *) exit 1;; esac`)
	su := s.program("su", `echo "$@" >>"$NOTES/calls"; echo "profile says hunter2"; exec /bin/sh -c "$4"`)
	return s, session{id: id, su: su, key: DefaultKey, deadline: time.Minute, scripts: TestVendors.Scripts}
}

func (s standIns) program(name, body string) string {
	file := filepath.Join(s.dir, name)
	if err := os.WriteFile(file, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		s.t.Fatal(err)
	}
	return file
}

func (s standIns) note(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(text)
}

func TestClientsRunAsTheOwner(t *testing.T) {
	for argument, calls := range map[string]string{
		"ase AS1":     "- sybas1 -c exec isql -X -b -w 2000 -k SAPWOOD\n",
		"oracle OR1":  "- oracle -c exec env ORACLE_SID=OR1 sqlplus -S -L / as sysdba\n",
		"hana HN1":    "- hn1adm -c exec hdbsql -a -x -j -I /dev/stdin -U SAPWOOD\n",
		"hana HN1 QA": "- hn1adm -c exec hdbsql -a -x -j -I /dev/stdin -U SAPWOOD_QA\n- hn1adm -c exec hdbsql -a -x -j -I /dev/stdin -U SAPWOOD -d QA\n",
	} {
		t.Run(argument, func(t *testing.T) {
			clients, root := newStandIns(t)
			script := root.scripts[slices.IndexFunc(root.scripts, func(s dbscript.Script) bool { return s.Product == strings.Fields(argument)[0] })]
			row := "SW1|begin|" + script.Product + "|a|~"
			for _, name := range []string{"isql", "hdbsql", "sqlplus"} {
				clients.program(name, `case "$*" in *_QA) echo "* -10104: Invalid value for KEY"; exit 1;; esac; cat >"$NOTES/script"; echo ' `+row+`  '`)
			}
			if got, err := root.query(argument); got != row || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
			if clients.note("calls") != calls || clients.note("script") != script.String() {
				t.Errorf("su got:\n%sand the client %d bytes", clients.note("calls"), len(clients.note("script")))
			}
		})
	}
}

func TestSkippedDatabasesSayWhy(t *testing.T) {
	for _, c := range []struct {
		argument, client, key string
		uid                   int
		want                  string
		startsSU              bool
	}{
		{argument: "ase RT1", want: "runs no client as root"},
		{argument: "other AS1", want: "has no script for it"},
		{argument: "ase XX1", want: "there is no user sybxx1"},
		{argument: "ase AS1", uid: 7, want: "must run as root or as sybas1"},
		{argument: "hana HN1 A;B", want: "none that sapwood hands to a shell"},
		{argument: "ase AS1", key: "A B", want: "letters, digits and _ only"},
		{argument: "hana HN1", want: "is not on that user's PATH", startsSU: true},
		{argument: "ase AS1", client: `echo "Msg 4002, Level 14, State 1:"; echo "Login failed."; exit 255`, want: "Login failed.", startsSU: true},
		{argument: "ase AS1", client: `echo "Msg 4002, Level 14, State 1:"`, uid: 1001, want: "Msg 4002"},
		{argument: "ase AS1", client: `read password </dev/tty || exit 9`, want: "and no rows", startsSU: true},
	} {
		t.Run(c.want, func(t *testing.T) {
			clients, s := newStandIns(t)
			clients.program("isql", c.client)
			clients.program("hdbsql", "exit 127")
			if s.uid = c.uid; c.key != "" {
				s.key = c.key
			}
			if _, err := s.query(c.argument); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v", err)
			}
			if _, err := s.query(c.argument); ClientRan(err) != (c.startsSU || c.client != "") {
				t.Errorf("ClientRan is wrong of %v", err)
			}
			if started := clients.note("calls") != ""; started != c.startsSU {
				t.Errorf("su was started: %t", started)
			}
		})
	}
}

func TestHungClientIsStoppedAndItsRowsKept(t *testing.T) {
	clients, s := newStandIns(t)
	s.deadline = time.Second
	clients.program("isql", `trap 'echo yes >"$NOTES/stopped"; exit' TERM; echo 'SW1|begin|ase|a|~'; sleep 600 & wait`)
	if got, err := s.query("ase AS1"); got != "SW1|begin|ase|a|~" || err != nil || clients.note("stopped") == "" {
		t.Errorf("got %q, %v; stopped: %q", got, err, clients.note("stopped"))
	}
}

func TestLookupIsTimed(t *testing.T) {
	programs, _ := newStandIns(t)
	for body, want := range map[string]string{"echo 'groups=(secret)'": UserExists, "exit 1": UserMissing, "exec sleep 600": UserUnanswered} {
		got, err := timeLookup(programs.program("id", body), "sybas1", time.Second)
		if words := strings.Fields(got); err != nil || len(words) != 2 || words[0] != want {
			t.Errorf("%s: got %q, %v", body, got, err)
		}
	}
}

func TestDatabaseFilesAreScrubbed(t *testing.T) {
	for id, c := range map[ID][2]string{
		"sssd-config": {
			"[sssd]\n# hunter2\n[domain/a.example]\nldap_default_authtok = \"\"\"hunter2\n  hunter2\nidp_client_secret=hunter2\nEnumerate=true # hunter2\n[hunter2]\nenumerate = hunter2\n",
			"[sssd]\n[domain/a.example]\nenumerate = true",
		},
		"hana-config": {
			"[communication]\npassword = hunter2\n[persistence]\nbasepath_logvolumes = /l # hunter2\nother = hunter2\n[fileio]\nnum_submit_queues[LOG]=8\n" +
				"backup_token = hunter2\nnum_submit_queues[hunter2] = 1\nasync_read_submit = hunter2\n",
			"[persistence]\nbasepath_logvolumes = /l\n[fileio]\nnum_submit_queues[log] = 8",
		},
		NameServices: {"# passwd: hunter2\npasswd: files sss # hunter2\nhosts: dns\n", "passwd: files sss "},
	} {
		file := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(file, []byte(c[0]), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := TestVendors.probeInChild(id, file); got != c[1] || err != nil {
			t.Errorf("%s: got %q, %v", id, got, err)
		}
	}
}
