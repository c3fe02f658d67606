package azurefix_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
)

// awkwardName would run a command or end a string, if any script let it.
const awkwardName = "it's $(touch ran) `x` ${y} \"z\""

// allWork calls for every function of the Azure scripts.
func allWork() []fix.Step {
	disk := func(name string, lun int, sku azurevm.SKU, gib units.Bytes) azurevm.Attachment {
		return azurevm.Attachment{Name: name, LUN: lun, SKU: sku, Size: gib * units.GiB, Caching: azurevm.CacheNone}
	}
	rate := func(iops units.IOPS, mbps units.Throughput) units.Rate {
		return units.Rate{IOPS: iops, Throughput: mbps * units.MBps}
	}
	plus, ultra, tiered := disk(awkwardName, 0, azurevm.PremiumSSD, 1024), disk("ultra", 1, azurevm.UltraDisk, 64), disk("tiered", 6, azurevm.PremiumSSD, 1024)
	plus.PerformancePlus, plus.Caching, plus.WriteAccelerator.Value = true, azurevm.CacheReadOnly, true
	ultra.Provisioned, tiered.Tier = rate(2000, 250), "P40"
	v2 := disk("v2", 7, azurevm.PremiumSSDv2, 200)
	v2.Provisioned = rate(5000, 200)
	vm := &stack.VM{Name: "db", Own: &azurevm.Facts{ResourceGroup: "rg (1)", Subscription: "sub"}, Location: "westeurope", Zone: "2", Size: stack.Seen("Standard_M64s", "")}
	had := []azurevm.Attachment{disk("big", 5, azurevm.PremiumSSD, 4095), disk("tiered", 6, azurevm.PremiumSSD, 1024), disk("v2", 7, azurevm.PremiumSSDv2, 100)}
	return azurefix.Steps(had, plannedHost(vm, plus, ultra, disk("big", 5, azurevm.PremiumSSD, 8192), tiered, v2))
}

func plannedHost(vm *stack.VM, disks ...azurevm.Attachment) *stack.Host {
	return &stack.Host{VM: vm, Disks: lists.Map(disks, func(disk azurevm.Attachment) stack.Disk {
		return stack.Disk{Kind: stack.DataDisk, Attachment: stack.Seen(disk.Listed(), ""), Claim: stack.Seen(stack.Claim{By: "data\nexit 3"}, "")}
	})}
}

// azureBefore has a v2 disk with more IOPS than allWork asks for.
const azureBefore = `{"vm": {"location": "westeurope", "zones": ["2"], "hardwareProfile": {"vmSize": "Standard_M64s"},
	"additionalCapabilities": {"ultraSSDEnabled": true}, "instanceView": {"statuses": [{"code": "PowerState/deallocated"}]},
	"storageProfile": {"dataDisks": [{"lun": 5, "name": "big", "writeAcceleratorEnabled": true, "deleteOption": "Delete"}, {"lun": 6, "name": "tiered"}, {"lun": 7, "name": "v2"}]}},
"disks": [
	{"name": "big", "id": "/disks/big", "sku": {"name": "Premium_LRS"}, "diskSizeGB": 4095, "diskIOPSReadWrite": 7500, "diskMBpsReadWrite": 250},
	{"name": "tiered", "tier": "P30", "sku": {"name": "Premium_LRS"}, "diskSizeGB": 1024, "diskIOPSReadWrite": 5000, "diskMBpsReadWrite": 200},
	{"name": "v2", "sku": {"name": "PremiumV2_LRS"}, "diskSizeGB": 100, "diskIOPSReadWrite": 9000, "diskMBpsReadWrite": 125}]}`

func savedScript(t *testing.T, name string, write func(io.Writer, string, []fix.Step) error) string {
	t.Helper()
	var script strings.Builder
	if err := write(&script, "Title\nexit 3", allWork()); err != nil {
		t.Fatal(err)
	}
	return testenv.Saved(t, name, script.String())
}

// azurePython is the interpreter of the virtual environment that az is installed in.
func azurePython(t *testing.T) string {
	az, _ := filepath.EvalSymlinks(testenv.Program(t, "az"))
	if _, err := os.Stat(filepath.Join(filepath.Dir(az), "..", "pyvenv.cfg")); err != nil {
		testenv.Missing(t, "needs az from a Python virtual environment")
	}
	return filepath.Join(filepath.Dir(az), "python")
}

// fakeAzure runs the az script against testdata/script_az.py.
type fakeAzure struct{ script, state, program string }

func newFakeAzure(t *testing.T, state string) fakeAzure {
	standIn := testenv.Repository("internal", "platform", "azure", "azurefix", "testdata", "script_az.py")
	return fakeAzure{
		savedScript(t, "disks.sh", azurefix.AzScript), testenv.Saved(t, "state.json", state),
		testenv.Saved(t, "az", fmt.Sprintf("#!/bin/sh\nexec '%s' '%s' \"$@\"\n", azurePython(t), standIn)),
	}
}

// run returns all calls as JSON, and those that change something as text.
func (f fakeAzure) run(t *testing.T, shell, failAt string) (calls, changes []string, output string, err error) {
	t.Helper()
	log := testenv.Saved(t, "calls", "")
	command := exec.Command(testenv.Program(t, shell), f.script)
	command.Dir = filepath.Dir(f.state)
	command.Env = []string{"PATH=" + filepath.Dir(f.program) + ":/usr/bin:/bin", "STATE=" + f.state, "CALLS=" + log, "FAIL=" + failAt}
	text, err := command.CombinedOutput()
	noted, _ := os.ReadFile(log)
	for line := range strings.Lines(string(noted)) {
		var args []string
		if err := json.Unmarshal([]byte(line), &args); err != nil {
			t.Fatal(err)
		}
		if calls = append(calls, line); !slices.Contains(args, "--query") {
			changes = append(changes, strings.NewReplacer(" -g rg (1)", "", " --subscription sub", "").Replace(strings.Join(args, " ")))
		}
	}
	return calls, changes, string(text), err
}

var azChanges = []string{
	"disk create --name " + awkwardName + " --size-gb 1024 --sku Premium_LRS --zone 2 --performance-plus true -l westeurope",
	"vm disk attach --vm-name db --name " + awkwardName + " --lun 0 --caching ReadOnly --enable-write-accelerator",
	"disk create --name ultra --size-gb 64 --sku UltraSSD_LRS --zone 2 --disk-iops-read-write 2000 --disk-mbps-read-write 250 --logical-sector-size 512 -l westeurope",
	"vm disk attach --vm-name db --name ultra --lun 1 --caching None",
	"vm disk detach --vm-name db --name big",
	"disk update --name big --size-gb 8192",
	"vm disk attach --vm-name db --name big --lun 5 --caching None --enable-write-accelerator",
	"vm update --name db --set storageProfile.dataDisks[lun=5].deleteOption=Delete",
	"disk update --name tiered --set tier=P40",
	"disk update --name v2 --size-gb 200",
	"disk update --name v2 --disk-iops-read-write 9000 --disk-mbps-read-write 200",
}

func TestAzScriptResumes(t *testing.T) {
	for _, shell := range []string{"bash", "ksh"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			azure := newFakeAzure(t, azureBefore)
			for _, run := range []struct {
				failAt string
				want   []string
			}{{"vm disk attach", azChanges[:2]}, {"disk update", azChanges[1:6]}, {"", azChanges[5:]}, {"", nil}} {
				if _, got, output, err := azure.run(t, shell, run.failAt); !slices.Equal(got, run.want) || (err == nil) != (run.failAt == "") {
					t.Fatalf("failing at %q: %v\n%s\nchanged:\n%s", run.failAt, err, output, strings.Join(got, "\n"))
				}
			}
		})
	}
}

func TestAzScriptStops(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		old, new, want string
		changes        int
	}{
		{`["2"]`, `null`, "region/zone/size: westeurope/2/Standard_M64s", 0},
		{`"lun": 6`, `"lun": 0`, "LUN 0 is taken", 0},
		{`Enabled": true`, `Enabled": false`, "--ultra-ssd-enabled true", 0},
		{`{"name": "v2"`, `{"name": "Ultra"`, "has that name already", 2},
		{`"lun": 5, "name": "big"`, `"lun": 9, "name": "big"`, "LUN 5 does not hold that disk", 4},
		{"deallocated", "running", "not deallocated", 4},
	} {
		_, changes, output, err := newFakeAzure(t, strings.Replace(azureBefore, c.old, c.new, 1)).run(t, "bash", "")
		if err == nil || !strings.Contains(output, c.want) || len(changes) != c.changes {
			t.Errorf("with %s: %v after %q\n%s", c.new, err, changes, output)
		}
	}
}

func TestAzureCLIParsesEveryCall(t *testing.T) {
	t.Parallel()
	calls, _, output, err := newFakeAzure(t, azureBefore).run(t, "bash", "")
	if err != nil {
		t.Fatal(err, output)
	}
	expectAzureCLIParses(t, calls)
}

func expectAzureCLIParses(t *testing.T, calls []string) {
	t.Helper()
	// One call for each set of options, since the parser takes a while.
	shapes := map[string]string{}
	for _, call := range calls {
		words := strings.Split(call, `", "`)
		shapes[fmt.Sprint(words[:2], slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.HasPrefix(word, "--") }))] = call
	}
	const wrong = `["disk", "create", "--resource-group", "rg", "--name", "d", "--sku", "Premium"]`
	input := wrong + "\n"
	for _, call := range shapes {
		input += call
	}
	parser := exec.Command(azurePython(t), "testdata/script_parse.py")
	parser.Env = []string{"HOME=" + t.TempDir(), "AZURE_CORE_COLLECT_TELEMETRY=0"}
	parser.Stdin = strings.NewReader(input)
	var messages strings.Builder
	parser.Stderr = &messages
	if rejected, err := parser.Output(); err != nil || string(rejected) != "rejected: "+wrong+"\n" {
		t.Errorf("of %d calls, want only the wrong one rejected: %v\n%s%s", len(shapes), err, rejected, &messages)
	}
}

func TestAzScriptSyntax(t *testing.T) {
	t.Parallel()
	script := savedScript(t, "disks.sh", azurefix.AzScript)
	testenv.Accepted(t, "ksh", "-n", script)
	for _, shell := range []string{"bash", "ksh"} {
		testenv.Accepted(t, "shellcheck", "--shell", shell, "--exclude", "SC2016", script) // the awkward name has a $ in single quotes
	}
}

func TestPowerShellScript(t *testing.T) {
	t.Parallel()
	got := testenv.Accepted(t, "pwsh", "-NoProfile", "-NonInteractive", "-File", "testdata/script_az.ps1",
		savedScript(t, "disks.ps1", azurefix.PowerShellScript), testenv.Saved(t, "state.json", azureBefore))
	want := "create " + awkwardName + "\nattach " + awkwardName + ` 0 ReadOnly True
create ultra
attach ultra 1 None False
detach big
update big 8192
attach big 5 None True Delete
update tiered 250 7500 P40
update v2 200
update v2 200 9000
All steps are done.
again
All steps are done.
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestTerraform(t *testing.T) {
	t.Parallel()
	path := savedScript(t, "disks.tf", azurefix.Terraform)
	text, _ := os.ReadFile(path)
	file, problems := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	var guarded []string
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Labels[0] == "azurerm_managed_disk" {
			name, _ := block.Body.Attributes["name"].Expr.Value(nil)
			zone, _ := block.Body.Attributes["zone"].Expr.Value(nil)
			if guard, _ := block.Body.Blocks[0].Body.Attributes["prevent_destroy"].Expr.Value(nil); guard.True() && zone.AsString() == "2" {
				guarded = append(guarded, name.AsString())
			}
		}
	}
	if !slices.Equal(guarded, []string{awkwardName, "ultra"}) {
		t.Errorf("guarded in zone 2: %q\n%s", guarded, text)
	}
	testenv.Accepted(t, "tofu", "fmt", "-check", "-diff", path)
}
