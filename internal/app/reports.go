package app

import (
	"sapwood/internal/judge/diff"
	"sapwood/internal/model/stack"
	"sapwood/internal/report"
)

// Reports holds what each vendor adds to a report.
var Reports = func() report.Vendors {
	vendors := report.Vendors{Databases: map[stack.Database]report.Database{}, Platforms: map[stack.Platform]report.Platform{}}
	for _, product := range Databases {
		vendors.Databases[product.Kind] = product.Report
	}
	for _, platform := range Platforms {
		vendors.Platforms[platform.Name] = platform.Report
	}
	return vendors
}()

// Diffs holds what each vendor adds to a comparison of hosts.
var Diffs = func() diff.Vendors {
	vendors := diff.Vendors{Databases: map[stack.Database]diff.Database{}, Platforms: map[stack.Platform]diff.Platform{}}
	for _, product := range Databases {
		vendors.Databases[product.Kind] = product.Diff
	}
	for _, platform := range Platforms {
		vendors.Platforms[platform.Name] = platform.Diff
	}
	return vendors
}()
