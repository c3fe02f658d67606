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
	if len(merged.Advised) != 1 || !strings.Contains(ruletest.Script(merged.Advised[0]), "is encrypted by dm-crypt") {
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

func TestNewDisksStayClosedToTheInternet(t *testing.T) {
	ruletest.InOrder(t, written(mergedOf(t, judged(badlyStriped(t, azurevm.Closed).Host), runbook.Options{}).Steps),
		"--network-access-policy DenyAll --public-network-access Disabled", "-NetworkAccessPolicy DenyAll -PublicNetworkAccess Disabled")
}

// editData changes the three disks under the data.
func editData(f ruletest.Fixture, edit func(*azurevm.Attachment)) {
	for lun := range 3 {
		azurevm.Edit(f.LUN(lun), edit)
		f.VM.DataDisks.Value[lun] = *f.LUN(lun)
	}
}

func TestWhatCheaperMayBuy(t *testing.T) {
	for _, c := range []struct {
		old      azurevm.SKU
		traits   azurevm.Trait
		want     string
		accepted bool
	}{
		{azurevm.PremiumSSD, 0, "--sku PremiumV2_LRS --zone 1 ", true},
		{azurevm.PremiumSSD, azurevm.CustomerKey | azurevm.DoubleEncrypted, "--sku Premium_LRS --zone 1 ", false},
		{azurevm.ZoneRedundantPremium, 0, "--sku Premium_ZRS --subscription", false},
	} {
		f := badlyStriped(t, c.traits)
		f.VM.Zone = "1"
		editData(f, func(disk *azurevm.Attachment) { disk.SKU = c.old })
		merged := mergedOf(t, judged(f.Host), runbook.Options{Cheaper: true})
		steps := written(merged.Steps)
		if strings.Count(steps, c.want) != strings.Count(steps, "az disk create") || !strings.Contains(steps, c.want) ||
			strings.Contains(strings.Join(merged.Accepted, " "), "The new disks of") != c.accepted {
			t.Errorf("%+v accepts %q:\n%s", c, merged.Accepted, steps)
		}
	}
}

func TestNoOneNodeReplacesOrConvertsSharedDisks(t *testing.T) {
	f := badlyStriped(t, 0)
	editData(f, func(disk *azurevm.Attachment) {
		disk.Shared, disk.Caching, disk.SKU = true, azurevm.CacheNone, azurevm.StandardSSD
	})
	merged := mergedOf(t, judged(f.Host), runbook.Options{})
	if steps := written(merged.Steps); strings.Contains(steps, "az disk") {
		t.Errorf("shared disks are changed:\n%s", steps)
	}
	if len(merged.Conflicts) != 3 || !strings.Contains(merged.Conflicts[0].Why, "outage of the whole cluster") ||
		!strings.Contains(ruletest.Script(merged.Advised[0]), "several VMs share") {
		t.Errorf("blocked %+v, and advised %+v", merged.Conflicts, merged.Advised)
	}
}

func TestAMirrorOnUnknownStorageIsNotReplacedByOneCopy(t *testing.T) {
	f := badlyStriped(t, 0)
	f.Platform, f.VM = stack.OtherPlatform, nil
	device := f.Volume(ruletest.ASEData).Device
	device.Segments = append(device.Segments, stack.Segment{Layout: stack.Mirrored, Width: 1, Members: device.Segments[0].Members[:2]})
	merged := mergedOf(t, judged(f.Host), runbook.Options{})
	if steps := written(merged.Steps); strings.Contains(steps, "mkfs") || len(merged.Advised) == 0 || !strings.Contains(ruletest.Script(merged.Advised[0]), "is mirrored") {
		t.Errorf("advised %+v, after\n%s", merged.Advised, steps)
	}
}

func TestASharedDisksTierChangesOnlyWithTheWholeCluster(t *testing.T) {
	for shared, want := range map[bool]int{false: 0, true: 1} {
		f := ruletest.HANAOn("M64s", "2xP15", "3xP15")(t)
		editData(f, func(disk *azurevm.Attachment) { disk.Shared = shared })
		merged := mergedOf(t, judged(f.Host), runbook.Options{Only: []string{"hana-performance"}})
		if len(merged.Conflicts) != want || strings.Contains(written(merged.Steps), "tier=") == shared {
			t.Errorf("shared is %t, and blocked %+v:\n%s", shared, merged.Conflicts, written(merged.Steps))
		}
	}
}

// In the window, the database may be on either node, wherever it was seen.
func TestNoScriptMountsOrStartsWhatFailsOver(t *testing.T) {
	mountedByCluster := func(f ruletest.Fixture) {
		f.Fstab.Value, f.Volume(ruletest.ASEData).Owner.Value = f.Fstab.Value[1:], stack.Pacemaker
	}
	for name, c := range map[string]struct {
		change func(ruletest.Fixture)
		byHand bool
	}{
		"active": {func(f ruletest.Fixture) {
			mountedByCluster(f)
			editData(f, func(disk *azurevm.Attachment) { disk.Shared = true })
		}, true},
		"passive":            {func(f ruletest.Fixture) { f.Cluster.Mounts.Value = []string{"/sybase/AS1/sapdata_9"} }, true},
		"disks of its own":   {mountedByCluster, false},
		"no cluster's mount": {ruletest.Keep, false},
	} {
		f := ruletest.ASE(t)
		f.Cluster = &stack.Cluster{Mounts: stack.Seen([]string{}, "test")}
		c.change(f)
		merged := mergedOf(t, judged(f.Host), runbook.Options{VM: "E64ds_v5", Only: []string{"vm-limit"}})
		for _, steps := range []string{written(merged.Steps), written(merged.WayBack)} {
			if acts := strings.Contains(steps, "StartDatabase") || strings.Contains(steps, "mount -t"); acts == c.byHand || strings.Contains(steps, "no other node has them") != c.byHand {
				t.Errorf("%s:\n%s", name, steps)
			}
		}
	}
}
