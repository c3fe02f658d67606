package vcenter

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vmware/govmomi/pbm"
	"github.com/vmware/govmomi/pbm/types"

	"sapwood/internal/base/lists"
	"sapwood/internal/platform/vsphere/vsphereexport"
)

const policyPrivilege = "a role with StorageProfile.View (VM storage policies, View) on vCenter itself"

// diskSet holds disks by the policy service's key for them.
type diskSet map[string]*vsphereexport.Disk

func (s diskSet) references(wanted func(*vsphereexport.Disk) bool) []types.PbmServerObjectRef {
	var references []types.PbmServerObjectRef
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if wanted(s[key]) {
			references = append(references, types.PbmServerObjectRef{ObjectType: string(types.PbmObjectTypeVirtualDiskId), Key: key})
		}
	}
	return references
}

func (s diskSet) assign(key string, ids []types.PbmProfileId) {
	if disk := s[key]; disk != nil && len(ids) > 0 {
		disk.Policy = &ids[0].UniqueId
	} else if disk != nil {
		disk.Policy = new("")
	}
}

func (r *recorder) readPolicies(ctx context.Context) {
	client, err := pbm.NewClient(ctx, r.client)
	if r.gap("The storage policies", err, policyPrivilege) {
		return
	}
	disks := diskSet{}
	for _, vm := range r.VMs {
		for i := range vm.Disks {
			disks[fmt.Sprint(vm.ID, ":", vm.Disks[i].Key)] = &vm.Disks[i]
		}
	}
	r.gap("The storage policies", readAssignments(ctx, client, disks), policyPrivilege)
	r.gap("The storage policies", r.readRules(ctx, client, disks), policyPrivilege)
	for batch := range slices.Chunk(disks.references(hasPolicy), batchSize) {
		results, err := client.FetchComplianceResult(ctx, batch)
		if r.gap("The disks' compliance", err, policyPrivilege) {
			break
		}
		for _, result := range results {
			if disk := disks[result.Entity.Key]; disk != nil {
				disk.Compliance = result.ComplianceStatus
			}
		}
	}
}

func hasPolicy(disk *vsphereexport.Disk) bool { return disk.Policy != nil && *disk.Policy != "" }

// readAssignments asks in bulk, and then for each disk that the answer left out.
func readAssignments(ctx context.Context, client *pbm.Client, disks diskSet) error {
	unread := func(disk *vsphereexport.Disk) bool { return disk.Policy == nil }
	for batch := range slices.Chunk(disks.references(unread), batchSize) {
		results, _ := client.QueryAssociatedProfiles(ctx, batch) // asking singly shows the error again
		for _, result := range results {
			if result.Fault == nil {
				disks.assign(result.Object.Key, result.ProfileId)
			}
		}
		for _, reference := range batch {
			if unread(disks[reference.Key]) {
				ids, err := client.QueryAssociatedProfile(ctx, reference)
				if err != nil {
					return err
				}
				disks.assign(reference.Key, ids)
			}
		}
	}
	return nil
}

func (r *recorder) readRules(ctx context.Context, client *pbm.Client, disks diskSet) error {
	var ids []types.PbmProfileId
	for _, reference := range disks.references(hasPolicy) {
		ids = lists.AppendNew(ids, types.PbmProfileId{UniqueId: *disks[reference.Key].Policy})
	}
	if len(ids) == 0 {
		return nil
	}
	profiles, err := client.RetrieveContent(ctx, ids)
	for _, profile := range profiles {
		r.Policies = append(r.Policies, policyOf(profile))
	}
	return err
}

func policyOf(profile types.BasePbmProfile) vsphereexport.Policy {
	policy := vsphereexport.Policy{ID: profile.GetPbmProfile().ProfileId.UniqueId, Name: profile.GetPbmProfile().Name}
	var ruleSets []types.PbmCapabilitySubProfile
	if withRules, ok := profile.(types.BasePbmCapabilityProfile); ok {
		policy.SystemType = withRules.GetPbmCapabilityProfile().SystemCreatedProfileType
		if constraints, ok := withRules.GetPbmCapabilityProfile().Constraints.(*types.PbmCapabilitySubProfileConstraints); ok {
			ruleSets = constraints.SubProfiles
		}
	}
	for _, ruleSet := range ruleSets {
		for _, capability := range ruleSet.Capability {
			var values []string
			for _, constraint := range capability.Constraint {
				for _, property := range constraint.PropertyInstance {
					values = append(values, fmt.Sprintf("%s %v", property.Operator, property.Value))
				}
			}
			policy.AddRule(capability.Id.Namespace, capability.Id.Id, values)
		}
	}
	return policy
}
