package app

import (
	"sapwood/internal/judge/diff"
	"sapwood/internal/model/stack"
	"sapwood/internal/report"
)

// Reports and Diffs hold what each vendor adds to a report, and to a comparison of hosts.
var Reports, Diffs = func() (report.Vendors, diff.Vendors) {
	reports := report.Vendors{Databases: map[stack.Database]report.Database{}, Platforms: map[stack.Platform]report.Platform{}}
	diffs := diff.Vendors{Databases: map[stack.Database]diff.Database{}, Platforms: map[stack.Platform]diff.Platform{}}
	for _, product := range Databases {
		reports.Databases[product.Kind], diffs.Databases[product.Kind] = product.Report, product.Diff
	}
	for _, platform := range Platforms {
		reports.Platforms[platform.Name], diffs.Platforms[platform.Name] = platform.Report, platform.Diff
	}
	return reports, diffs
}()
