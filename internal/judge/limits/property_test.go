package limits_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

var tiers = []string{"P10", "P15", "P20", "P30", "P40"}

func randomDisks(t *testing.T, random *rand.Rand) []azurevm.Attachment {
	var members []azurevm.Attachment
	for range 1 + random.IntN(5) {
		mode := []azurevm.Caching{azurevm.CacheNone, azurevm.CacheReadOnly, azurevm.CacheReadWrite}[random.IntN(3)]
		members = append(members, disks(t, tiers[random.IntN(len(tiers))], mode)...)
	}
	return members
}

func below(a, b units.Rate) bool {
	return a.IOPS < b.IOPS*0.99999 || a.Throughput < b.Throughput*0.99999
}

func TestFasterPartsNeverLowerACeiling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sizes := []string{"E4s_v3", "E8s_v3", "E16s_v3", "E32s_v3", "E64s_v3"}
	for range 500 {
		members, size := randomDisks(t, random), random.IntN(len(sizes)-1)
		m, devices := model(sizes[size], members)
		before := m.Ceiling(devices[0]).Rate

		faster := slices.Clone(members)
		faster[random.IntN(len(faster))].Tier = "P50"
		for _, variant := range []struct {
			size  string
			disks []azurevm.Attachment
		}{{sizes[size], faster}, {sizes[size+1], members}} {
			m, devices = model(variant.size, variant.disks)
			if after := m.Ceiling(devices[0]).Rate; below(after, before) {
				t.Fatalf("%s with %v gives %s, down from %s", variant.size, variant.disks, after, before)
			}
		}
	}
}

func TestSharingStaysWithinEveryLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	sizes := catalog.Embedded().VMs()
	for range 500 {
		size := sizes[random.IntN(len(sizes))]
		m, devices := model(size.Name, randomDisks(t, random), randomDisks(t, random), randomDisks(t, random))
		together := m.Together(devices)
		for i, device := range devices {
			if alone := m.Ceiling(device); below(alone.Rate, together[i].Rate) {
				t.Fatalf("%s: %s when all are busy, but %s alone", size.Name, together[i], alone)
			}
		}
		if limit := size.Remote.Uncached; limit.Known() && below(limit, m.Total(devices)) {
			t.Fatalf("%s lets through %s, above its %s", size.Name, m.Total(devices), limit)
		}
		slices.Reverse(devices)
		reversed := m.Together(devices)
		slices.Reverse(reversed)
		if fmt.Sprint(reversed) != fmt.Sprint(together) {
			t.Fatalf("the order of the volumes matters: %v, then %v", together, reversed)
		}
	}
}
