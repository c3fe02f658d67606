package rules

import (
	"regexp"
	"slices"

	"sapwood/internal/model/stack"
)

// noDatabaseFiles matches the names of disks and mounts that are known to hold something else.
var noDatabaseFiles = regexp.MustCompile(`(?i)usr[/_-]?sap|sapmnt|swap|pagefile`)

// judgeCachingWithoutRole warns of a write cache on a disk that has no role, and may yet hold a database's files.
func (a *audit) judgeCachingWithoutRole(disk *stack.Disk) (finding Finding, risky bool) {
	attachment := disk.Attachment.Value
	if a.host.VM == nil || disk.Kind != stack.DataDisk || attachment.Caching != stack.CacheReadWrite || !a.mayHoldDatabase(disk) {
		return Finding{}, false
	}
	finding = Finding{Status: Warn, Got: string(attachment.Caching), Want: string(stack.CacheNone), Seen: disk.Attachment.Origin}
	switch sign := a.databaseSign(); {
	case sign != "":
		finding.Details = []string{"The disk's role is unknown, but the VM is likely a database host, by " + sign + ". None is safe under data and log alike."}
	case !a.host.HasOtherJob() && slices.Contains(stack.Words(attachment.Name), "log"):
		finding.Details = []string{"No database is known on this VM, but the disk's name suggests a log."}
	default:
		return Finding{}, false
	}
	return finding, true
}

func (a *audit) databaseSign() string {
	if sign := a.host.DatabaseSign(); sign != "" || !a.runsAny() {
		return sign
	}
	return "its other disks"
}

// mayHoldDatabase is false for a disk with a role, and for one whose other use is known.
func (a *audit) mayHoldDatabase(disk *stack.Disk) bool {
	volumes := a.carried[disk.Name]
	if slices.ContainsFunc(volumes, func(volume *stack.Volume) bool { return volume.Holds() }) || disk.Claim.Value.IsDatabase() {
		return false
	}
	if a.host.Inferred {
		return len(volumes) == 0 && !noDatabaseFiles.MatchString(disk.Attachment.Value.Name)
	}
	if a.located(stack.Data) && a.located(stack.Log) {
		return false
	}
	return len(volumes) == 0 || slices.ContainsFunc(volumes, func(volume *stack.Volume) bool {
		return volume.Role() != stack.RoleOS && !noDatabaseFiles.MatchString(volume.Mount)
	})
}

func (a *audit) located(use stack.Use) bool {
	return slices.ContainsFunc(a.host.DatabaseVolumes(use), func(volume *stack.Volume) bool { return len(a.directories(volume, use)) > 0 })
}

func (a *audit) riskyWithoutRole() []*stack.Disk {
	var disks []*stack.Disk
	for i := range a.host.Disks {
		if _, risky := a.judgeCachingWithoutRole(&a.host.Disks[i]); risky {
			disks = append(disks, &a.host.Disks[i])
		}
	}
	return disks
}
