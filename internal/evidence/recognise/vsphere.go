package recognise

import (
	"errors"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/vsphere"
)

func readVSphere(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
	inventory, err := vsphere.Parse(text)
	if err != nil {
		return nil, !errors.Is(err, vsphere.ErrOtherKind), err
	}
	facts := collect.Facts{View: collect.Outside, Inventory: inventory}
	if inventory.Format != "" {
		facts.Source = stack.Source{Kind: "vSphere recording", Collected: inventory.Collected}
	}
	return []collect.Facts{facts}, true, nil
}
