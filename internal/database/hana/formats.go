package hana

import (
	"bytes"

	"sapwood/internal/database/hana/hcmt"
	"sapwood/internal/database/hana/hwcct"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/model/stack"
)

var formats = []input.Format{
	input.ScriptOutput(Kind, func(output *tagged.Output) collect.Facts { return collect.Facts{Host: fromScript(output)} },
		`Welcome to the SAP HANA|Type: +\\h|\\q to quit`),
	{Name: "HANA's global.ini", Read: input.OfPromptedHost(input.SavedText(input.MaxSettings, fromINI, "[persistence", "[fileio"))},
	{Name: "HANA's mini checks", Read: readMiniChecks},
	{Name: "Power BI gateway log", Read: readGatewayLog, Late: true},
	{Name: "HCMT", Shape: input.Measured, ReadRuns: hcmt.Parse, Foreign: hcmt.ErrNoResult, IsPacked: hcmt.IsArchive, OwnsZip: hcmt.OwnsZip},
	{Name: "HWCCT", Shape: input.Measured, ReadRuns: hwcct.Parse, Foreign: hwcct.ErrNoResult, Late: true},
}

// gatewayFault is where a Power BI gateway's log shows a key of the wrong provider.
type gatewayFault struct{ line int }

// readGatewayLog knows a log by the one error that sapwood can cure.
func readGatewayLog(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
	before, _, found := bytes.Cut(bytes.ToLower(text), []byte("invalid provider type specified"))
	if !found {
		return nil, false, nil
	}
	// The name keeps the gateway from being joined to a database host.
	host := stack.Host{Name: "Power BI gateway", Own: gatewayFault{line: 1 + bytes.Count(before, []byte("\n"))}}
	return []collect.Facts{{Host: host}}, true, nil
}
