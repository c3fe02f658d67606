package probe

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
)

// sqlplusStandIn answers for the instance in $HOME/running, and is idle for any other.
const sqlplusStandIn = `#!/bin/sh
grep -q 'v$database' || exit 3
if [ "$ORACLE_SID" = "$(cat "$HOME/running")" ]; then
	echo "SW1|begin|oracle|$ORACLE_SID as $(id -un)|~"
else
	echo "select 'SW1|begin|oracle|database|~' as line from dual"
	printf '*\nERROR at line 1:\nORA-01034: ORACLE not available\n'
fi
`

// realLogin runs the system's id and su for a user "oracle" that exists only in
// their own mount namespace, so that the machine's accounts stay as they are.
func realLogin(t *testing.T, shell, profile, settings, running string) session {
	t.Helper()
	if os.Geteuid() != 0 {
		testenv.Missing(t, "needs root")
	}
	unshare := testenv.Program(t, "unshare")
	if output, err := exec.Command(unshare, "--mount", "true").CombinedOutput(); err != nil {
		testenv.Missing(t, "needs a mount namespace: "+string(output))
	}
	home := t.TempDir()
	for _, dir := range []string{filepath.Dir(home), home} {
		if err := os.Chmod(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	inNamespace := func(name string) string {
		return fmt.Sprintf("#!/bin/sh\nexec %s --mount --propagation private /bin/sh -c 'mount --bind %s/passwd /etc/passwd && exec \"$@\"' - %s \"$@\"\n",
			unshare, home, testenv.Program(t, name))
	}
	for name, text := range map[string]string{
		"passwd": "root:*:0:0::/root:/bin/sh\noracle:*:54321:54321::" + home + ":" + testenv.Program(t, shell) + "\n",
		"in-id":  inNamespace("id"), "in-su": inNamespace("su"),
		"sqlplus": sqlplusStandIn, "running": running, profile: "echo hunter2\n" + settings + "\n",
	} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return session{id: home + "/in-id", su: home + "/in-su", key: DefaultKey, deadline: time.Minute, scripts: TestVendors.Scripts}
}

func TestOracleIsFoundThroughRealLogins(t *testing.T) {
	const (
		csh = "setenv PATH ${HOME}:/usr/bin:/bin\nsetenv ORACLE_SID "
		sh  = "export PATH=$HOME:/usr/bin:/bin ORACLE_SID="
	)
	for _, c := range []struct{ name, shell, profile, settings, running, failure string }{
		{name: "the directory's SID first", shell: "tcsh", profile: ".cshrc", settings: csh + "OR2", running: "OR1"},
		{name: "RAC", shell: "tcsh", profile: ".cshrc", settings: csh + "OR1001", running: "OR1001"},
		{name: "container, set at login", shell: "tcsh", profile: ".login", settings: csh + "CDB1", running: "CDB1"},
		{name: "RAC under sh", shell: "sh", profile: ".profile", settings: sh + "OR11", running: "OR11"},
		{name: "stopped", shell: "tcsh", profile: ".cshrc", settings: csh + "OR1", failure: "ORA-01034"},
		{name: "no client", shell: "tcsh", profile: ".cshrc", failure: "is not on that user's PATH"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := realLogin(t, c.shell, c.profile, c.settings, c.running).query("oracle OR1")
			if c.failure == "" && (err != nil || got != "SW1|begin|oracle|"+c.running+" as oracle|~") {
				t.Errorf("got %q, %v", got, err)
			}
			if c.failure != "" && (err == nil || !strings.Contains(err.Error(), c.failure) || strings.Contains(err.Error(), "hunter2")) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}
