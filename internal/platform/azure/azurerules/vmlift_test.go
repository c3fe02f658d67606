package azurerules_test

import (
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// heldBackByVM has more disks than any SCSI size with its temp disk lets through.
func heldBackByVM(t *testing.T) ruletest.Fixture {
	return ruletest.New(t, "E16ds_v5").Mount("/sybase/AS1/sapdata_1", "ase-data", "16xP40", azurevm.CacheNone, 128)
}

func TestAResizeChecksAnUnknownGenerationFirst(t *testing.T) {
	f := heldBackByVM(t)
	f.Tuning = nil
	text := ruletest.Script(f.Finding("vm-limit", "host"))
	ruletest.InOrder(t, text, "only if the VM is of generation 2", "ls -d /sys/firmware/efi", "az vm list-skus", "az vm deallocate")

	azurevm.Of(f.VM).ExportedGeneration = stack.Seen(azurevm.Generation2, "an export")
	if text := ruletest.Script(f.Finding("vm-limit", "host")); strings.Contains(text, "/sys/firmware/efi") {
		t.Errorf("a known generation is asked for:\n%s", text)
	}
}

func TestAResizeTakesTheTempDiskOutOfFstab(t *testing.T) {
	f := heldBackByVM(t)
	f.Fstab.Value = append(f.Fstab.Value, stack.FstabEntry{Source: "/dev/disk/cloud/azure_resource-part1", Target: "/mnt", Mount: "/mnt", FSType: "auto"})
	ruletest.InOrder(t, ruletest.Script(f.Finding("vm-limit", "host")), "ResourceDisk.EnableSwap", `/mnt\s%!b`, "az vm deallocate")
}
