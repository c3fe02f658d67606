package azurevm

import (
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

func TestCached(t *testing.T) {
	for attachment, want := range map[Attachment]bool{
		{SKU: "premium_zrs", Size: 4095 * units.GiB, Caching: CacheReadOnly}: true,
		{SKU: PremiumSSD, Size: 4096 * units.GiB, Caching: CacheReadOnly}:    false,
		{SKU: "premiumv2_lrs", Size: units.GiB, Caching: CacheReadWrite}:     false,
		{SKU: PremiumSSD, Size: units.GiB, Caching: CacheNone}:               false,
	} {
		if attachment.Cached() != want {
			t.Errorf("%+v: want %v", attachment, want)
		}
	}
}

func TestListedDiskKeepsAzuresFieldsAndTheModelsChanges(t *testing.T) {
	disk := Attachment{LUN: 2, Name: "log", SKU: PremiumSSD, Caching: CacheNone, Tier: "P40", Shared: true}
	listed := disk.Listed()
	listed.Size, disk.Size = units.TiB, units.TiB
	if got := DiskOf(listed); got != disk || got.Listed() != listed {
		t.Errorf("got %+v, want %+v", got, disk)
	}
}

func TestAnotherCloudsVMIsNotAzures(t *testing.T) {
	for vm, want := range map[*stack.VM]bool{nil: false, {}: false, {Own: []string{"other"}}: false, {Own: &Facts{}}: true} {
		if got := Is(&stack.Host{VM: vm}); got != want {
			t.Errorf("%+v: got %v", vm, got)
		}
	}
}
