// Package vsphere holds all that is particular to VMware vSphere and vSAN.
package vsphere

import (
	"sapwood/internal/platform"
	"sapwood/internal/platform/vsphere/vsan"
	"sapwood/internal/platform/vsphere/vsphererules"
	"sapwood/internal/platform/vsphere/vspherevm"
)

// Platform is vSphere.
var Platform = platform.Platform{
	Name:    vspherevm.Platform,
	Rules:   vsphererules.Platform,
	Collect: collector,
	Formats: formats,
	Join:    machineJoin,
	Report:  reportSections{"VMware"},
	Plan:    &vsan.Platform,
	Lacks: map[platform.Part]string{
		platform.Advisor: "VMware publishes no limits", platform.PublishedFigures: "VMware publishes no limits or prices",
		platform.Redact: "it has no probe that records names", platform.Bench: "it has no profile of its own",
		platform.Diff: "diff compares what the guest shows", platform.ShareLevels: "it sells no NFS shares",
	},
}
