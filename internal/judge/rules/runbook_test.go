package rules_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/emit"
)

func TestCachingRunbookInACluster(t *testing.T) {
	f := ase(t)
	f.lun(3).Caching, f.Cluster = readWrite, &stack.Cluster{}
	f.Fstab.Value, f.Volume(aseLog).Owner.Value = f.Fstab.Value[:1], stack.Pacemaker
	text := script(f.finding("disk-caching", "lun:3"))
	if !strings.HasPrefix(text, "# Needs downtime.") {
		t.Errorf("downtime is not said first:\n%s", text)
	}
	inOrder(t, text, "dataDisks[?lun==`3`].name", "crm maintenance on", "StopDatabase -dbname AS1 -dbtype syb -service",
		"umount "+aseLog, "vgchange --activate n vg_saplog", "lsblk", `[lun=3].caching="None"`,
		"Set-AzVMDataDisk -VM $vm -Lun 3 -Caching None", "vgchange --activate y",
		"mount -t xfs -o defaults /dev/vg_saplog/lv_saplogAS1_1 "+aseLog, "StartDatabase",
		"crm resource refresh", "crm maintenance off", "sapwood check", "The way back: the same steps, with caching ReadWrite on LUN 3")
	if strings.Contains(text, "--disk-caching") {
		t.Error("the fix uses the az option that rejects valid LUNs")
	}
}

func TestNestedMountsComeOffFirst(t *testing.T) {
	f := newFixture(t, "E64s_v3").mount("/sybase/AS1", "ase-system", "P10", readWrite, 0).mount(aseLog, "ase-log", "P20", none, 0)
	inOrder(t, script(f.finding("disk-caching", "lun:0")),
		"umount "+aseLog, "umount /sybase/AS1 ", "\nmount /sybase/AS1 ", "mount "+aseLog)
}

func TestClusterProcedures(t *testing.T) {
	f := hana(t)
	f.lun(5).WriteAccelerator.Value, f.Cluster = false, &stack.Cluster{}
	const resource, sapcontrol = `"${HANA_RESOURCE_AS1:?}"`, `sapcontrol -nr "${INSTANCE_NUMBER_AS1:?}" -function `
	inOrder(t, script(f.finding("write-accelerator", "lun:5")), "crm_mon -1r", "crm resource maintenance "+resource+" on", "crm maintenance on",
		sapcontrol+"StopSystem HDB", sapcontrol+"WaitforStopped", "crm cluster run 'crm cluster stop'", "az vm deallocate", "az vm start",
		"crm cluster run 'crm cluster start'", sapcontrol+"StartSystem HDB", sapcontrol+"WaitforStarted", "crm maintenance off",
		"crm resource refresh "+resource, "crm resource maintenance "+resource+" off")
	f.OS.ID = "rhel"
	inOrder(t, script(f.finding("write-accelerator", "lun:5")), "pcs status --full", "maintenance-mode=true", "StopSystem", "pcs cluster stop --all",
		"az vm deallocate", "pcs cluster start --all", "StartSystem", "pcs resource refresh", "maintenance-mode=false")
}

func TestVolumesThatServicesHoldStopTheVM(t *testing.T) {
	home := newFixture(t, "E64s_v3").mount("/sybase/AS1", "ase-home", "P10", readWrite, 0)
	home.place("/sybase/AS1/sybsystem", "ase-system")
	for name, f := range map[string]fixture{
		"home":                home,
		"shared":              newFixture(t, "M64s").mount("/hana/shared", "hana-shared", "P10", readWrite, 0),
		"a home below a disk": newFixture(t, "M64s").mount("/oracle", "oracle-data", "P10", readWrite, 0).mount("/oracle/AS1/19", "oracle-home", "P10", readOnly, 0),
	} {
		if text := script(f.finding("disk-caching", "lun:0")); strings.Contains(text, "umount") || !strings.Contains(text, "az vm deallocate") {
			t.Errorf("%s is changed under a running VM:\n%s", name, text)
		}
	}
}

func TestAnUnnamedDirectoryTakesTheHostsSID(t *testing.T) {
	f := ase(t)
	f.lun(3).Caching, f.Volume(aseLog).Directories[0].SID = readWrite, ""
	inOrder(t, script(f.finding("disk-caching", "lun:3")), "StopDatabase -dbname AS1 ")
}

func TestWriteAcceleratorStopsTheVM(t *testing.T) {
	f := hana(t)
	f.lun(5).WriteAccelerator.Value, f.lun(6).WriteAccelerator.Value = false, false
	inOrder(t, script(f.finding("write-accelerator", "lun:5")), "-dbtype hdb", "az vm deallocate", "[lun=5].writeAcceleratorEnabled=true", "[lun=6].writeAcceleratorEnabled=true", "az vm start")
}

func TestDiskTypeFixSaysWhatItLowers(t *testing.T) {
	f := ase(t).mount("/sybase/AS1/sybsystem", "ase-system", "E4", readOnly, 0)
	inOrder(t, script(f.finding("disk-type", "lun:4")), "more a month", "lowers /sybase/AS1/sybsystem from 500 to 120 IOPS", "--sku Premium_LRS")
}

func TestVMLimit(t *testing.T) {
	finding := fieldCase(t).finding("vm-limit", "host")
	inOrder(t, finding.Got+finding.Want, "12,800 IOPS and 183 MiB/s", "24,800 IOPS and 858 MiB/s")
	if finding.Wasted.Amount < 400 || finding.Wasted.Amount > 935 {
		t.Errorf("%s is wasted of USD 935", finding.Wasted)
	}
	text := script(finding)
	inOrder(t, text, "nvme driver", "io_timeout=240", "(NVMe only)", "az vm deallocate", "az vm resize")
	for _, way := range regexp.MustCompile(`(?m)^# Way .*$`).FindAllString(text, -1) {
		if !strings.Contains(way, "This lowers") || !strings.Contains(way, "month") && !strings.Contains(way, "cost") {
			t.Errorf("no price or downside in %q", way)
		}
	}
}

func TestRebuildsCopyToNewDisks(t *testing.T) {
	f := ase(t).mount("/sybase/AS1/sapdata_2", "ase-data", "P40", readOnly, 0)
	f.Volume(aseData).Device.Segments[0].Chunk = 8 * units.KiB
	first, second := script(f.finding("stripe-count", "mount:/sybase/AS1/sapdata_2")), script(f.finding("stripe-size", data))
	inOrder(t, first, "New: 2 × P", "This lowers no", "az disk create", "--lun 5 --caching ReadOnly", "--lun 6",
		"vgcreate vg_sapdata_2 /dev/disk/azure/scsi1/lun5 /dev/disk/azure/scsi1/lun6", "--stripes 2 --stripesize 128k",
		"mkfs.xfs /dev/vg_sapdata_2/", "StopDatabase", "cp -a", "diff -rq", "umount /sybase/AS1/sapdata_2", "/etc/fstab.sapwood",
		"findmnt --verify", "StartDatabase", "The way back")
	inOrder(t, second, "vgcreate vg_sapdata_3 /dev/disk/azure/scsi1/lun7")
	for _, harmful := range []string{"mkfs.xfs -f", "--force", "--yes", "lvremove", "\nrm ", "wipefs"} {
		if strings.Contains(first+second, harmful) {
			t.Errorf("a runbook holds %q", harmful)
		}
	}
}

func TestAMissingMountIsNotMountedOverFiles(t *testing.T) {
	f := ase(t)
	f.Volumes = f.Volumes[:2]
	directory := f.place(aseLog, "ase-log")
	if text := script(f.finding("os-disk", "mount:/")); strings.Contains(text, "\nmount ") {
		t.Errorf("the fix hides what was written:\n%s", text)
	}
	directory.Empty = true
	inOrder(t, script(f.finding("os-disk", "mount:/")), "\nmount "+aseLog)
}

// everyStep gathers the fixes of all cases, on a VM whose names need quoting.
func everyStep(t *testing.T) []emit.Step {
	var steps []emit.Step
	for _, c := range slices.Concat(changes, tuningChanges) {
		f := c.host(t)
		f.VM.Name, f.VM.ResourceGroup = "db’host $(touch pwned)", "it's `rg`"
		c.apply(f)
		if runbook := f.finding(c.rule, c.subject).Fix; runbook != nil {
			emitted := emit.Of(runbook)
			steps = slices.Concat(steps, emitted.Steps, emitted.Asides)
		}
	}
	return steps
}

func runOn(t *testing.T, commands []emit.Command, program string, arguments ...string) {
	t.Helper()
	var lines []string
	for _, command := range commands {
		lines = append(lines, command.String())
	}
	command := exec.Command(testenv.Program(t, program), arguments...)
	command.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(command.Dir, "fixes"), []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := command.CombinedOutput(); err != nil || len(output) > 0 || len(lines) < 30 {
		t.Errorf("%s on %d commands: %v\n%s", program, len(lines), err, output)
	}
}

func TestEachStepIsForOneSide(t *testing.T) {
	for _, step := range everyStep(t) {
		if len(step.Shell) > 0 && len(step.Az) > 0 || (len(step.Az) > 0) != (len(step.PowerShell) > 0) {
			t.Errorf("no one shell can run all of %q", step.Say)
		}
	}
}

func TestShellsAcceptEveryFix(t *testing.T) {
	var commands []emit.Command
	for _, step := range everyStep(t) {
		commands = slices.Concat(commands, step.Shell, step.Az)
	}
	// The notes left out are on names that stay text, and on lines that only this test puts side by side.
	t.Run("shellcheck", func(t *testing.T) {
		runOn(t, commands, "shellcheck", "--shell=ksh", "--exclude=SC2016,SC1112,SC2129", "fixes")
	})
	t.Run("ksh", func(t *testing.T) { runOn(t, commands, "ksh", "-n", "fixes") })
}

func TestPowerShellAcceptsEveryFix(t *testing.T) {
	var commands []emit.Command
	for _, step := range everyStep(t) {
		commands = append(commands, step.PowerShell...)
	}
	runOn(t, commands, "pwsh", "-NoProfile", "-Command", `$problems = $null
$tree = [Management.Automation.Language.Parser]::ParseFile("$PWD/fixes", [ref]$null, [ref]$problems)
$problems
$tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] -and $args[0].InvocationOperator -ne 'Dot' -and $args[0].GetCommandName() -notmatch '-' }, $true).Extent.Text`)
}
