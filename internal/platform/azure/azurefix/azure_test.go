package azurefix_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/report/emit"
)

// TestAzureCLIKeepsUnseenSettings has azure-cli's own code apply the printed --set to a VM.
func TestAzureCLIKeepsUnseenSettings(t *testing.T) {
	t.Parallel()
	change := azurefix.Reattach{VM: &stack.VM{Name: "db", Own: &azurevm.Facts{ResourceGroup: "rg"}}, Disk: azurevm.Attachment{LUN: 0, Name: "log", Caching: azurevm.CacheNone}}
	commands := emit.Of(&fix.Fix{Steps: []fix.Step{fix.Do("Change.", change)}}).Steps[0].CLI
	script := fmt.Sprintf("az() { '%s' testdata/update_vm.py \"$@\"; }\n%s", azurePython(t), commands[len(commands)-1])
	const want = `[{"caching": "ReadOnly", "lun": 3}, {"caching": "None", "delete_option": "Delete", "lun": 0, "write_accelerator_enabled": true}]` + "\n"
	if got := testenv.Accepted(t, "bash", "-c", script); got != want {
		t.Errorf("az would send %swant %s", got, want)
	}
}

func TestScriptsRefuseToRunWithoutUnseenNames(t *testing.T) {
	t.Parallel()
	work := azurefix.Steps([]azurevm.Attachment{{LUN: 2}}, plannedHost(&stack.VM{Name: "db"}, azurevm.Attachment{LUN: 2, Size: units.TiB}))
	written := func(name string, write func(io.Writer, string, []fix.Step) error) (path, text string) {
		var script strings.Builder
		if err := write(&script, "Title", work); err != nil {
			t.Fatal(err)
		}
		return testenv.Saved(t, name, script.String()), script.String()
	}
	az, _ := written("disks.sh", azurefix.AzScript)
	powerShell, _ := written("disks.ps1", azurefix.PowerShellScript)
	for shell, script := range map[string]string{"bash": az, "pwsh": powerShell} {
		command := exec.Command(testenv.Program(t, shell), script)
		command.Env = append(os.Environ(), "PATH="+t.TempDir())
		if output, err := command.CombinedOutput(); err == nil || !strings.Contains(string(output), "RESOURCE_GROUP") {
			t.Errorf("%s: %v\n%s", shell, err, output)
		}
	}
	if _, text := written("disks.tf", azurefix.Terraform); !strings.Contains(text, `variable "RESOURCE_GROUP"`) {
		t.Errorf("Terraform has no variable:\n%s", text)
	}
}

func TestAPlansNewDisksAskForTheCustomersKey(t *testing.T) {
	vm := &stack.VM{Name: "db", Location: "westeurope", Own: &azurevm.Facts{ResourceGroup: "rg", Traits: azurevm.Traits{}.With("old", azurevm.CustomerKey)}}
	work := azurefix.Steps(nil, plannedHost(vm, azurevm.Attachment{Name: "new", SKU: azurevm.PremiumSSD, Size: units.TiB, Caching: azurevm.CacheNone}))
	for want, write := range map[string]func(io.Writer, string, []fix.Step) error{
		`: "\$\{DISK_ENCRYPTION_SET:\?.*--disk-encryption-set "\$\{DISK_ENCRYPTION_SET`:     azurefix.AzScript,
		`Set \$DISK_ENCRYPTION_SET first.*-DiskEncryptionSetId \$DISK_ENCRYPTION_SET`:       azurefix.PowerShellScript,
		`variable "DISK_ENCRYPTION_SET".*disk_encryption_set_id += var.DISK_ENCRYPTION_SET`: azurefix.Terraform,
	} {
		var script strings.Builder
		if err := write(&script, "Title", work); err != nil || !regexp.MustCompile("(?s)"+want).MatchString(script.String()) {
			t.Errorf("%v: want %s in\n%s", err, want, &script)
		}
	}
}

func TestTextBesideAnInputStaysText(t *testing.T) {
	statement := fix.Statement("%s on %s", fix.Text(awkwardName+` \ !!`), fix.Ask("DEVICE", "a device"))
	lines := emit.Lines(&fix.Fix{Steps: []fix.Step{fix.Do("Print.", statement)}})
	if got, want := testenv.Accepted(t, "bash", "-c", "DEVICE='a $b'\n"+strings.Join(lines, "\n")), awkwardName+` \ !! on a $b`+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGuardsOfAzure(t *testing.T) {
	t.Parallel()
	vm := &stack.VM{Name: "db", Own: &azurevm.Facts{ResourceGroup: "rg"}, Location: "westeurope"}
	v2 := func(iops units.IOPS) azurevm.Attachment {
		return azurevm.Attachment{LUN: 7, Name: "v2", SKU: azurevm.PremiumSSDv2, Provisioned: units.Rate{IOPS: iops, Throughput: 200 * units.MBps}}
	}
	tier := func(name string) azurevm.Attachment {
		return azurevm.Attachment{LUN: 6, Name: "tiered", SKU: azurevm.PremiumSSD, Tier: name}
	}
	fresh := func(lun int, name string) azurevm.Attachment {
		return azurevm.Attachment{LUN: lun, Name: name, SKU: azurevm.PremiumSSD, Size: units.TiB, Caching: azurevm.CacheNone}
	}
	for _, c := range []struct {
		action  fix.Action
		refusal string
	}{
		{azurefix.SetPerformance{VM: vm, Disk: v2(10000)}, ""},
		{azurefix.SetPerformance{VM: vm, Disk: v2(5000)}, "faster already"},
		{azurefix.SetPerformance{VM: vm, Disk: tier("P40")}, ""},
		{azurefix.SetPerformance{VM: vm, Disk: tier("P6")}, "faster already"},
		{azurefix.AddDisk{VM: vm, Disk: fresh(0, "new")}, ""},
		{azurefix.AddDisk{VM: vm, Disk: fresh(5, "new")}, "LUN 5 is taken"},
		{azurefix.AddDisk{VM: vm, Disk: fresh(0, "BIG")}, "has that name"},
	} {
		azure := newFakeAzure(t, azureBefore)
		azure.script = testenv.Saved(t, "fix.sh", strings.Join(emit.Lines(&fix.Fix{Steps: []fix.Step{fix.Do("Change.", c.action)}}), "\n"))
		_, changes, output, err := azure.run(t, "bash", "")
		if refused := c.refusal != ""; (err != nil) != refused || (len(changes) == 0) != refused || !strings.Contains(output, c.refusal) {
			t.Errorf("%+v: %v after %q\n%s", c.action, err, changes, output)
		}
	}
}
