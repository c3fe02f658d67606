package ase

import (
	"slices"
	"strings"

	"sapwood/internal/judge/rules"
)

var aseRules = slices.Concat(rules.WithMounts(volumeNaming),
	[]rules.Rule{aseDeviceSeparation, aseDeviceSync, aseAutogrow, aseIOSettings, aseDelayedIO, aseDeviceLatency, aseEmptyPartitions,
		hadrDrift, hadrLogSize, hadrState},
	rules.NotOnWindows(aseStartFault, aseUserLookup, sssdEnumeration))

var (
	aseManuals      = rules.Source{Name: "SAP, ASE 16 reference and tuning manuals", URL: "https://help.sap.com/docs/SAP_ASE"}
	fieldPartitions = rules.Source{Name: "it-implementor.co.uk, empty BW partitions on ASE", URL: rules.FieldLayout.URL}
	fieldHADR       = rules.Source{Name: "it-implementor.co.uk, ASE HADR with a DR node", URL: rules.FieldLayout.URL}
	fieldFault127   = rules.Source{Name: "it-implementor.co.uk, ASE process no longer found after startup", URL: rules.FieldLayout.URL}
)

// tsql makes a string literal of Transact-SQL.
func tsql(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
