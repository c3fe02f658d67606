package vsphereexport_test

import (
	"testing"

	"sapwood/internal/model/stack"
	"sapwood/internal/platform/vsphere/vsphereexport"
	"sapwood/internal/platform/vsphere/vspherevm"
)

func TestDefaultPolicies(t *testing.T) {
	rules := []vsphereexport.Capability{{ID: "stripeWidth", Value: "1"}}
	for name, want := range map[string]bool{
		"vSAN Default Storage Policy": true, "Virtual SAN Default Storage Policy": true, "vSAN ESA Default Policy - RAID6": true,
		"vSAN Stretched ESA Default Policy - RAID5": true, "vSAN ESA Auto RAID Policy": true, "Management Storage Policy - Regular": true,
		"cl01 - Optimal Datastore Default Policy - AutoRAID": true,
		"Clone of vSAN Default Storage Policy":               false, "vSAN ESA Default Policy - RAID5 for HANA": false, "HANA default": false,
	} {
		if got := (vsphereexport.Policy{Name: name, Rules: rules}).Values().Default; got != want {
			t.Errorf("%s: default is %v", name, got)
		}
	}
	if !(vsphereexport.Policy{Name: "renamed", SystemType: "VsanDefaultProfile", Rules: rules}).Values().Default {
		t.Error("a renamed default policy is not recognised")
	}
}

func TestAutoRAIDGoesByTheHosts(t *testing.T) {
	policy := vsphereexport.Policy{Rules: []vsphereexport.Capability{{ID: "autoManagedRAID", Value: "true"}}}.Values()
	for hosts, want := range map[int]vspherevm.RAID{0: 0, 2: 0, 3: vspherevm.RAID5, 5: vspherevm.RAID5, 6: vspherevm.RAID6} {
		level := policy.On(vspherevm.VSANCluster{Hosts: stack.Fact[int]{Value: hosts, Known: hosts > 0}}).Level()
		if level.Value != want || level.Known != (want != 0) {
			t.Errorf("%d hosts: %+v", hosts, level)
		}
	}
}
