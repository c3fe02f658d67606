package vsphere

import (
	"errors"

	"sapwood/internal/evidence/input"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/vsphere/vsphereexport"
)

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
