package emit_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sapwood/internal/emit"
	"sapwood/internal/fix"
	"sapwood/internal/stack"
	"sapwood/internal/testenv"
	"sapwood/internal/units"
)

// TestAzureCLIKeepsUnseenSettings has azure-cli's own code apply the printed --set to a VM.
func TestAzureCLIKeepsUnseenSettings(t *testing.T) {
	t.Parallel()
	change := fix.Reattach{VM: &stack.VM{Name: "db", ResourceGroup: "rg"}, Disk: stack.Attachment{LUN: 0, Name: "log", Caching: stack.CacheNone}}
	commands := emit.Of(&fix.Fix{Steps: []fix.Step{fix.Do("Change.", change)}}).Steps[0].Az
	script := fmt.Sprintf("az() { '%s' testdata/update_vm.py \"$@\"; }\n%s", azurePython(t), commands[len(commands)-1])
	const want = `[{"caching": "ReadOnly", "lun": 3}, {"caching": "None", "delete_option": "Delete", "lun": 0, "write_accelerator_enabled": true}]` + "\n"
	if got := accepted(t, "bash", "-c", script); got != want {
		t.Errorf("az would send %swant %s", got, want)
	}
}

func TestScriptsRefuseToRunWithoutUnseenNames(t *testing.T) {
	t.Parallel()
	work := []emit.DiskWork{{VM: &stack.VM{Name: "db"}, Changes: []emit.DiskChange{{Attachment: stack.Attachment{LUN: 2, Size: units.TiB}, Enlarge: true}}}}
	written := func(name string, write func(io.Writer, string, []emit.DiskWork) error) (path, text string) {
		var script strings.Builder
		if err := write(&script, "Title", work); err != nil {
			t.Fatal(err)
		}
		return saved(t, name, script.String()), script.String()
	}
	az, _ := written("disks.sh", emit.AzScript)
	powerShell, _ := written("disks.ps1", emit.PowerShellScript)
	for shell, script := range map[string]string{"bash": az, "pwsh": powerShell} {
		command := exec.Command(testenv.Program(t, shell), script)
		command.Env = append(os.Environ(), "PATH="+t.TempDir())
		if output, err := command.CombinedOutput(); err == nil || !strings.Contains(string(output), "RESOURCE_GROUP") {
			t.Errorf("%s: %v\n%s", shell, err, output)
		}
	}
	if _, text := written("disks.tf", emit.Terraform); !strings.Contains(text, `variable "RESOURCE_GROUP"`) {
		t.Errorf("Terraform has no variable:\n%s", text)
	}
}

func TestTextBesideAnInputStaysText(t *testing.T) {
	statement := fix.Statement("%s on %s", fix.Text(awkwardName+` \ !!`), fix.Ask("DEVICE", "a device"))
	lines := emit.Lines(&fix.Fix{Steps: []fix.Step{fix.Do("Print.", statement)}})
	if got, want := accepted(t, "bash", "-c", "DEVICE='a $b'\n"+strings.Join(lines, "\n")), awkwardName+` \ !! on a $b`+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
