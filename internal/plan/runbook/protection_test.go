package runbook_test

import (
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/units"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan/runbook"
	"sapwood/internal/platform/azure/azurevm"
)

// badlyStriped has a data volume that must be built anew, and a log with a write cache.
func badlyStriped(t *testing.T, traits azurevm.Trait) ruletest.Fixture {
	f := ruletest.TunedASE(t)
	f.Volume(ruletest.ASEData).Device.Segments[0].Chunk = 8 * units.KiB
	f.Cache(3, azurevm.CacheReadWrite)
	azurevm.Of(f.VM).Traits = azurevm.Traits{}.With("lun0", traits)
	return f
}

func TestEncryptedFilesAreNeverCopiedToAPlainVolume(t *testing.T) {
	f := badlyStriped(t, 0)
	volume := f.Volume(ruletest.ASEData)
	volume.Device = &stack.Device{Name: "dm-9", Path: "/dev/mapper/safe", Kind: stack.Crypt, Size: volume.Device.Size,
		Segments: []stack.Segment{{Layout: stack.Linear, Width: 1, Members: []*stack.Device{volume.Device}}}}
	merged := mergedOf(t, judged(f.Host), runbook.Options{})
	if steps := written(merged.Steps); strings.Contains(steps, "mkfs") || !strings.Contains(steps, `[lun=3].caching="None"`) {
		t.Errorf("want only the cache changed:\n%s", steps)
	}
	if len(merged.Advised) != 1 || !strings.Contains(ruletest.Script(merged.Advised[0]), "encrypted in the same way") {
		t.Errorf("advised %+v", merged.Advised)
	}
}

func TestNewDisksAreReplicatedBeforeTheWindow(t *testing.T) {
	for traits, waits := range map[azurevm.Trait]bool{azurevm.Replicated: true, 0: false} {
		steps := mergedOf(t, judged(badlyStriped(t, traits).Host), runbook.Options{}).Steps
		ruletest.InOrder(t, written(steps), "mkfs.xfs", "Site Recovery", "StopDatabase")
		if got := slices.ContainsFunc(steps, func(step change.Step) bool { return step.ByHand && step.Phase == change.Online }); got != waits {
			t.Errorf("with traits %b, want a wait: %t\n%s", traits, waits, written(steps))
		}
	}
}

func TestWriteAcceleratorAsksAboutSiteRecovery(t *testing.T) {
	for traits, asks := range map[azurevm.Trait]bool{azurevm.Replicated: true, 0: false} {
		f := ruletest.HANAOn("M64s", "4xP15", "3xP15")(t)
		for _, lun := range []int{4, 5, 6} {
			azurevm.Edit(f.LUN(lun), func(disk *azurevm.Attachment) { disk.WriteAccelerator.Value = false })
		}
		azurevm.Of(f.VM).Traits = azurevm.Traits{}.With("", traits)
		steps := written(mergedOf(t, judged(f.Host), runbook.Options{Only: []string{"write-accelerator"}}).Steps)
		if !strings.Contains(steps, "writeAcceleratorEnabled=true") || strings.Contains(steps, "Site Recovery") != asks {
			t.Errorf("with traits %b:\n%s", traits, steps)
		}
	}
}

func TestNewDisksGetTheCustomersKey(t *testing.T) {
	for traits, want := range map[azurevm.Trait]string{
		azurevm.CustomerKey:                           "EncryptionAtRestWithCustomerKey",
		azurevm.CustomerKey | azurevm.DoubleEncrypted: "EncryptionAtRestWithPlatformAndCustomerKeys",
	} {
		ruletest.InOrder(t, written(mergedOf(t, judged(badlyStriped(t, traits).Host), runbook.Options{}).Steps),
			`--disk-encryption-set "${DISK_ENCRYPTION_SET:?}" --encryption-type `+want, "-DiskEncryptionSetId $DISK_ENCRYPTION_SET -EncryptionType "+want)
	}
	for traits, doubts := range map[azurevm.Trait]bool{azurevm.Described: false, 0: true} {
		merged := mergedOf(t, judged(badlyStriped(t, traits).Host), runbook.Options{})
		if strings.Contains(written(merged.Steps), "encryption") || strings.Contains(strings.Join(merged.Notes, " "), "a key of yours") != doubts {
			t.Errorf("with traits %b: %q\n%s", traits, merged.Notes, written(merged.Steps))
		}
	}
}
