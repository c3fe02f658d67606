// Package azure holds all that is particular to Microsoft Azure.
package azure

import (
	"sapwood/internal/judge/diff"
	"sapwood/internal/platform"
	"sapwood/internal/platform/azure/advisor"
	"sapwood/internal/platform/azure/azurerules"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// Platform is Azure.
var Platform = platform.Platform{
	Name:        azurevm.Platform,
	Rules:       azurerules.Platform,
	Advisor:     advisor.Advisor{},
	Collect:     collector,
	Formats:     formats,
	Join:        machineJoin,
	Redact:      redactable,
	Bench:       benchVendor,
	Report:      reportSections{"Azure"},
	Diff:        diff.Platform{Resource: resourcePath, Machine: comparedMachine, Disk: comparedDisk},
	Plan:        &planning,
	Figures:     &platform.Figures{Date: catalog.Date, Load: loadCatalog, Refresh: refreshCatalog},
	ShareLevels: serviceLevels,
}
