package rules

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

var vmSupport = Rule{
	ID:    "vm-support",
	Title: "SAP supports the VM's size, and certifies it for HANA",
	Why:   "On any other size SAP may decline a support case, and HANA's storage has not been shown to meet its KPIs.",
	Verdicts: "The lists come from SAP's and Microsoft's checking tools, since SAP's notes need a login. So a size that they " +
		"rule out only warns, or informs outside production, and one that they omit or disagree on is unknown.",
	Sources: []Source{sapNote("1928533"), qualityCheck, healthChecks},
	check: func(a *audit) {
		if a.host.VM == nil || !a.runsAny() {
			return
		}
		size := catalog.Of(a.model).Size.Value
		approval, want := size.SAPSupported, "a size that SAP supports"
		if a.runs(stack.HANA) {
			approval, want = size.HANACertified, "a size certified for HANA"
		}
		finding := Finding{Status: Pass, Got: size.Name, Want: want, Seen: "the catalog of " + catalog.Date}
		switch {
		case !a.model.Size.Known:
			finding = unknown(catalog.Of(a.model).Size.Origin)
		case approval == catalog.SupportNo && !a.host.Production:
			finding.Status = Info
		case approval == catalog.SupportNo || size.X86 == catalog.SupportNo:
			finding.Status = Warn
			finding.Fix = advice(`Confirm it in SAP note 1928533 and SAP's directory of certified hardware. "sapwood plan" finds a size that is listed.`)
		case approval == catalog.SupportUnknown:
			finding = unknown("the catalog does not say whether " + size.Name + " is " + want + ": see SAP note 1928533")
		}
		a.onHost(nil, finding)
	},
}

var distributions = map[stack.Database][]string{stack.ASE: {"sles", "rhel"}, stack.HANA: {"sles", "rhel"}, stack.Oracle: {"ol"}}

var osSupport = Rule{
	ID:       "os-support",
	Title:    "On Azure, the distribution suits the database",
	Why:      "SAP supports ASE and HANA there on SUSE and Red Hat, and Oracle on Oracle Linux only.",
	Verdicts: "One of these three under the wrong database warns. Any other distribution is unknown.",
	Sources:  []Source{sapNote("1928533"), oracleGuide, qualityCheck},
	check: func(a *audit) {
		if a.host.VM == nil || !a.runsAny() {
			return
		}
		id := strings.TrimSuffix(a.host.OS.ID, "_sap")
		if !slices.Contains([]string{"sles", "rhel", "ol"}, id) {
			a.onHost(nil, unknown(fmt.Sprintf("sapwood knows of no SAP support for the distribution %q: see SAP note 1928533", id)))
			return
		}
		finding := Finding{Status: Pass, Got: a.host.OS.ID, Want: a.host.OS.ID, Seen: "/etc/os-release"}
		for _, database := range []stack.Database{stack.ASE, stack.HANA, stack.Oracle} {
			if a.runs(database) && !slices.Contains(distributions[database], id) {
				finding.Status, finding.Want = Warn, strings.Join(distributions[database], " or ")+" for "+database.Title()
				finding.Fix = advice("Confirm it in SAP note 1928533, and plan a move to a supported distribution.")
			}
		}
		a.onHost(nil, finding)
	},
}
