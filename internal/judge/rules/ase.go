package rules

import (
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/model/stack"
)

var aseRules = []Rule{
	aseDeviceSeparation, aseDeviceSync, aseAutogrow, aseIOSettings, aseDelayedIO, aseDeviceLatency, aseEmptyPartitions,
	hadrDrift, hadrLogSize, hadrState, aseStartFault, aseUserLookup, sssdEnumeration,
}

var (
	aseManuals      = Source{"SAP, ASE 16 reference and tuning manuals", "https://help.sap.com/docs/SAP_ASE"}
	fieldPartitions = Source{"it-implementor.co.uk, empty BW partitions on ASE", fieldLayout.URL}
	fieldHADR       = Source{"it-implementor.co.uk, ASE HADR with a DR node", fieldLayout.URL}
	fieldFault127   = Source{"it-implementor.co.uk, ASE process no longer found after startup", fieldLayout.URL}
)

// perDatabase makes the check of a rule that judges each database of a product.
// A judge returns no status where the rule does not apply.
func perDatabase(kind stack.Database, judge func(*audit, *stack.Instance) Finding) func(*audit) {
	return func(a *audit) {
		for _, instance := range a.host.InstancesOf(kind) {
			if instance.ASE == nil && instance.HANA == nil {
				continue
			}
			if finding := judge(a, instance); finding.Status != "" {
				a.onInstance(instance, finding)
			}
		}
	}
}

// restingOn settles a finding by the list that it was judged from. A fault in a
// part of the list stands; the absence of one proves nothing.
func restingOn[T any](fact stack.Fact[T], finding Finding) Finding {
	switch {
	case !fact.Asked():
		return Finding{}
	case fact.Known:
		finding.Seen = fact.Origin
	case finding.Status == Fail || finding.Status == Warn:
		finding.Seen = "a part of the output"
		finding.Details = append(finding.Details, "There may be more: "+strings.TrimSuffix(fact.Origin, ".")+".")
	default:
		return unknown(fact.Origin)
	}
	return finding
}

// firstFew lists a few of many.
func firstFew(words []string) string {
	const shown = 6
	if len(words) <= shown {
		return prose.List(words)
	}
	return prose.AtMost(shown, words)
}

// tsql makes a string literal of Transact-SQL.
func tsql(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
