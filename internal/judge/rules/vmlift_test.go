package rules_test

import (
	"strings"
	"testing"

	"sapwood/internal/model/stack"
)

// squeezed has more disks than any SCSI size with its temp disk lets through.
func squeezed(t *testing.T) fixture {
	return newFixture(t, "E16ds_v5").mount("/sybase/AS1/sapdata_1", "ase-data", "16xP40", stack.CacheNone, 128)
}

func TestAResizeChecksAnUnknownGenerationFirst(t *testing.T) {
	f := squeezed(t)
	f.Tuning = nil
	text := script(f.finding("vm-limit", "host"))
	inOrder(t, text, "only if the VM is of generation 2", "ls -d /sys/firmware/efi", "az vm list-skus", "az vm deallocate")

	f.VM.ExportedGeneration = stack.Seen(stack.Generation2, "an export")
	if text := script(f.finding("vm-limit", "host")); strings.Contains(text, "/sys/firmware/efi") {
		t.Errorf("a known generation is asked for:\n%s", text)
	}
}

func TestAResizeTakesTheTempDiskOutOfFstab(t *testing.T) {
	f := squeezed(t)
	f.Fstab.Value = append(f.Fstab.Value, stack.FstabEntry{Source: "/dev/disk/cloud/azure_resource-part1", Target: "/mnt", Mount: "/mnt", FSType: "auto"})
	inOrder(t, script(f.finding("vm-limit", "host")), "ResourceDisk.EnableSwap", `/mnt\s%!b`, "az vm deallocate")
}
