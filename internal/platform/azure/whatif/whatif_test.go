package whatif_test

import (
	"slices"
	"strings"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
	"sapwood/internal/platform/azure/whatif"
)

func model(t *testing.T, size, spec string, mode azurevm.Caching, role stack.Role) *limits.Model {
	t.Helper()
	disks, err := layout.ParseDisks(spec, catalog.Embedded())
	if err == nil {
		disks, err = layout.WithCaching(disks, mode)
	}
	if err != nil {
		t.Fatal(err)
	}
	volume := layout.Volume{Mount: "/db", Disks: disks, Directories: []stack.Directory{{Role: role}}}
	return limits.New(layout.Host(size, volume), catalog.Embedded())
}

func TestResizesAreSafeAndCheapestFirst(t *testing.T) {
	for role, approval := range map[stack.Role]func(catalog.VMSize) catalog.Support{
		"ase-data":  func(size catalog.VMSize) catalog.Support { return size.SAPSupported },
		"hana-data": func(size catalog.VMSize) catalog.Support { return size.HANACertified },
	} {
		m := model(t, "E32ds_v4", "20xP30", azurevm.CacheNone, role)
		resizes, last := whatif.Resizes(m), 0.0
		if len(resizes) < 10 {
			t.Fatalf("%s: only %d sizes", role, len(resizes))
		}
		for i, resize := range resizes {
			size, _ := catalog.Of(m).VM(resize.Size)
			if approval(size) != catalog.SupportYes || size.X86 != catalog.SupportYes || size.Retiring ||
				size.VCPUs < 32 || size.Memory < 256*units.GiB || size.MaxDataDisks < 20 {
				t.Errorf("%s: %s is proposed", role, size.Name)
			}
			if strings.HasSuffix(size.Name, "_v6") && !resize.ToNVMe {
				t.Errorf("%s is not marked as a move to NVMe", size.Name)
			}
			if price, ok := catalog.Of(m).VMPrice(size.Name); ok && i >= len(whatif.Successors(m)) {
				if price.Amount < last {
					t.Errorf("%s comes after a dearer size", size.Name)
				}
				last = price.Amount
			}
		}
	}
}

func TestUncachingSaysWhatItLowers(t *testing.T) {
	m := model(t, "E8s_v3", "3xP40", azurevm.CacheReadOnly, "ase-data")
	trial, _ := whatif.Uncaching(m, m.Host.Volumes[0].Device)
	outcome := whatif.Try(m, trial)
	if got, want := limits.Downside(outcome.Lowered), "This lowers cached reads on /db from 16,000 to 12,800 IOPS."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := limits.PriceText(outcome.PerMonth); got != "no added cost" {
		t.Errorf("the price is %q", got)
	}
	if azurevm.DiskOf(m.Host.Disks[0].Attachment.Value).Caching != azurevm.CacheReadOnly {
		t.Error("trying a change altered the host")
	}
}

func TestLiftsAddressTheBindingLimit(t *testing.T) {
	small, large := limits.Workload{BlockSize: 8 * units.KiB, ReadShare: 1}, limits.Workload{BlockSize: 128 * units.KiB, ReadShare: 1}
	for _, c := range []struct {
		size, disks string
		mode        azurevm.Caching
		load        limits.Workload
		want        []string
	}{
		{"E64s_v3", "2xP30", azurevm.CacheNone, small, []string{"run the 2 disks at performance tier P40"}},
		{"E64s_v3", "2xP50", azurevm.CacheNone, small, nil}, // P60 needs more than 4,096 GiB
		{"E64s_v3", "PremiumV2:100GiB:3000:125", azurevm.CacheNone, small, []string{"provision 6,000 IOPS and 125 MB/s"}},
		{"E8s_v3", "3xP40", azurevm.CacheReadOnly, large, []string{
			"set caching None", "resize the VM to Standard_E8s_v5", "resize the VM to Standard_E16s_v6",
		}},
	} {
		m := model(t, c.size, c.disks, c.mode, "ase-data")
		lifts := whatif.Lifts(m, m.Host.Volumes[0].Device, c.load, 0)
		if !slices.EqualFunc(lifts, c.want, func(lift whatif.Lift, want string) bool {
			return strings.HasPrefix(lift.String(), want) && lift.PerMonth.Known
		}) {
			t.Errorf("%s with %s: got %v, want %q", c.size, c.disks, lifts, c.want)
		}
	}
}
