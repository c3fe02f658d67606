package recognise

import (
	"bytes"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
)

// readGatewayLog knows a log by the one error that sapwood can cure.
func readGatewayLog(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
	before, _, found := bytes.Cut(bytes.ToLower(text), []byte("invalid provider type specified"))
	if !found {
		return nil, false, nil
	}
	// The name keeps the gateway from being joined to a database host.
	host := stack.Host{Name: "Power BI gateway", Tuning: &stack.Tuning{GatewayFault: 1 + bytes.Count(before, []byte("\n"))}}
	return []collect.Facts{{Host: host}}, true, nil
}
