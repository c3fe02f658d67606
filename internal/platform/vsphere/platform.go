// Package vsphere holds all that is particular to VMware vSphere and vSAN.
package vsphere

import (
	"errors"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform"
	"sapwood/internal/platform/vsphere/vsan"
	"sapwood/internal/platform/vsphere/vsphereexport"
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
		platform.Terraform: "the resources of its provider are not read",
		platform.Advisor:   "VMware publishes no limits", platform.PublishedFigures: "VMware publishes no limits or prices",
		platform.Redact: "it has no probe that records names", platform.Bench: "it has no profile of its own",
		platform.Diff: "diff compares what the guest shows", platform.ShareLevels: "it sells no NFS shares",
	},
}

var formats = []input.Format{{Name: "govc export", Shape: input.Document, Read: readVSphere, Stored: vsphereexport.Format}}

func readVSphere(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
	inventory, err := vsphereexport.Parse(text)
	if err != nil {
		return nil, !errors.Is(err, vsphereexport.ErrOtherKind), err
	}
	facts := collect.Facts{View: collect.Outside, Payload: inventory}
	if inventory.Format != "" {
		facts.Source = stack.Source{Kind: "vSphere recording", Collected: inventory.Collected}
	}
	return []collect.Facts{facts}, true, nil
}
