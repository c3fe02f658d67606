package check

import (
	"maps"
	"slices"

	"sapwood/internal/model/stack"
)

// UnusedShares names the configured shares that nothing mounts: a mistyped one
// would else go unnoticed. It is silent where no input shows mounts.
func UnusedShares(hosts []*stack.Host, shares map[string]*stack.Share) []string {
	if !slices.ContainsFunc(hosts, func(host *stack.Host) bool { return host.Tuning != nil }) {
		return nil
	}
	var notes []string
	for _, mount := range slices.Sorted(maps.Keys(shares)) {
		if !slices.ContainsFunc(hosts, func(host *stack.Host) bool { return host.Volume(mount) != nil && host.Volume(mount).IsNFS() }) {
			notes = append(notes, "The configuration describes a share at "+mount+", but no host has an NFS mount there.")
		}
	}
	return notes
}
