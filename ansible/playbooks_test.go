// Package ansible_test runs the playbooks with real Ansible, on this machine.
package ansible_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
)

// site is a control node with the hosts db1 and db2, which are this machine,
// and "down", whose SSH port is closed.
type site struct {
	*testing.T
	dir, metadataURL string
}

func newSite(t *testing.T) site {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	testenv.Program(t, "ansible-playbook")
	testenv.Program(t, "ssh")
	metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"name": "ledger-vm", "vmSize": "Standard_E8s_v3", "resourceGroupName": "ledger-rg"}`)
	}))
	t.Cleanup(metadata.Close)
	s := site{t, t.TempDir(), metadata.URL}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.must(listener.Close())
	s.must(os.Mkdir(s.path("scratch"), 0o700))
	s.must(os.WriteFile(s.path("hosts"), fmt.Appendf(nil, `down ansible_host=127.0.0.1 ansible_port=%d ansible_ssh_common_args="-F none"
db1 ansible_connection=local
db2 ansible_connection=local
[all:vars]
ansible_become=false
ansible_python_interpreter={{ ansible_playbook_python }}
sapwood_binary=sapwood
sapwood_tmp=%s
`, listener.Addr().(*net.TCPAddr).Port, s.path("scratch")), 0o600))
	if output, err := exec.Command("go", "build", "-o", s.path("sapwood"), "../cmd/sapwood").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return s
}

func (s site) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

// play returns the files of the two hosts that answer.
func (s site) play(playbook, folder, variables string) []string {
	command := exec.Command("ansible-playbook", "-i", "hosts", "--forks", "1", testenv.Repository("ansible", playbook), "-e", variables)
	command.Dir = s.dir
	command.Env = append(command.Environ(), "LC_ALL=C.UTF-8", "ANSIBLE_HOME="+s.path("home"), "ANSIBLE_REMOTE_TMP="+s.path("home"), "ANSIBLE_ASYNC_DIR="+s.path("home"))
	output, _ := command.CombinedOutput() // the exit code is judged below
	const unreachable = 4
	files, _ := filepath.Glob(s.path(folder + "/*"))
	if command.ProcessState.ExitCode() != unreachable || len(files) != 2 || !regexp.MustCompile(`2 of 3 hosts are in .* Missing: down\.`).Match(output) {
		s.Fatalf("%v with the files %v:\n%s", command.ProcessState, files, output)
	}
	if left, _ := os.ReadDir(s.path("scratch")); len(left) > 0 {
		s.Errorf("left on the hosts: %v", left)
	}
	for i, name := range files {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
			s.Errorf("others may read %s", name)
		}
		content, err := os.ReadFile(name)
		s.must(err)
		files[i] = string(content)
	}
	return files
}

func TestCollectGoesOnPastAnUnreachableHost(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	files := s.play("collect.yml", "evidence-*", fmt.Sprintf(`{"sapwood_arguments": ["--imds-url", %q], "sapwood_redact_key": "one for all"}`, s.metadataURL))
	group := regexp.MustCompile(`resourceGroupName.*`)
	if strings.Contains(files[0], "ledger") || group.FindString(files[0]) == "" || group.FindString(files[0]) != group.FindString(files[1]) {
		t.Errorf("not redacted under one key: %s and %s", group.FindString(files[0]), group.FindString(files[1]))
	}
	folder, _ := filepath.Glob(s.path("evidence-*"))
	if output, err := exec.Command(s.path("sapwood"), "check", folder[0]).CombinedOutput(); err != nil || !strings.Contains(string(output), "Standard_E8s_v3") {
		t.Errorf("%v\n%s", err, output)
	}
}

// With one fork, the hosts would run one after the other unless the playbook sees to it.
func TestBenchStartsOnAllHostsAtOnce(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "fio")
	s := newSite(t)
	files := s.play("bench.yml", "runs", fmt.Sprintf(`{"sapwood_directory": %q, "sapwood_output": "runs", "sapwood_lead": 25,
		"sapwood_arguments": ["--imds-url", %q, "--profile", "microsoft", "--runtime", "3s", "--size", "64MiB", "--allow-live"]}`, s.dir, s.metadataURL))
	var starts []time.Time
	for _, file := range files {
		match := regexp.MustCompile(`"started": "(.*?)"`).FindStringSubmatch(file)
		if match == nil {
			t.Fatalf("no run has started:\n%.2000s", file)
		}
		start, err := time.Parse(time.RFC3339, match[1])
		s.must(err)
		starts = append(starts, start)
	}
	if apart := starts[0].Sub(starts[1]).Abs(); apart > 2*time.Second {
		t.Errorf("the hosts started %s apart", apart)
	}
}
