// Package reporttest serves the tests of the published schemas.
package reporttest

import (
	"maps"
	"slices"

	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
	"sapwood/internal/report"
)

// Hosts has a host in JSON for each platform, with a disk and an instance of each database.
func Hosts(vendors report.Vendors) (samples []any) {
	for _, platform := range slices.Sorted(maps.Keys(vendors.Platforms)) {
		device := &stack.Device{Name: "sda", Kind: stack.WholeDisk}
		host := &stack.Host{Platform: platform, Disks: []stack.Disk{{Name: device.Name}}, Volumes: []stack.Volume{{Device: device}}}
		for _, kind := range slices.Sorted(maps.Keys(vendors.Databases)) {
			host.Instances = append(host.Instances, &stack.Instance{Kind: kind})
		}
		samples = append(samples, report.HostJSON(vendors.Of(check.Host{Host: host})))
	}
	return samples
}
