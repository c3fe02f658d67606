package catalog_test

import (
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/platform/azure/catalog"
)

func TestRefreshedLaysAzuresFiguresOverACopy(t *testing.T) {
	before, _ := catalog.Embedded().VM("E8s_v3")
	faster := units.Rate{IOPS: 99000}
	fresh := catalog.Embedded().Refreshed([]catalog.VMSize{
		{Name: "standard_e8s_v3", Remote: catalog.RemoteLimits{Uncached: faster}}, {Name: "Standard_Z1_v9", Cached: faster},
	})
	want := before
	want.Remote.Uncached.IOPS, want.Remote.Burst.IOPS = faster.IOPS, 0
	if got, _ := fresh.VM("E8s_v3"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if added, _ := fresh.VM("Z1_v9"); added.Cached != faster {
		t.Errorf("the new size is %+v", added)
	}
	if after, _ := catalog.Embedded().VM("E8s_v3"); after != before {
		t.Error("the embedded catalog has changed")
	}
}
