package check

import (
	"fmt"
	"strings"
	"time"

	"sapwood/internal/base/config"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
)

// waive marks the findings that a waiver covers, and notes each waiver for
// these hosts that has expired or covers nothing.
func (r *Result) waive(waivers []config.Waiver, now time.Time) {
	for _, waiver := range waivers {
		expired := !waiver.Until.IsZero() && now.Format(time.DateOnly) > waiver.Until.Format(time.DateOnly)
		concerned, used := false, false
		for _, host := range r.Hosts {
			if !isFor(waiver, host) {
				continue
			}
			concerned = true
			for i := range host.Findings {
				finding := &host.Findings[i]
				if finding.Status != rules.Pass && finding.Rule.ID == waiver.Rule && (waiver.Subject == "" || waiver.Subject == finding.Subject) {
					if used = true; !expired {
						apply(waiver, finding)
					}
				}
			}
			rules.Sort(host.Findings)
		}
		switch name := fmt.Sprintf("The waiver for %s on line %d of the configuration", waiver.Rule, waiver.Line); {
		case concerned && expired:
			r.Notes = append(r.Notes, name+" expired after "+waiver.Until.Format(time.DateOnly)+".")
		case concerned && !used:
			r.Notes = append(r.Notes, name+" matches no finding.")
		}
	}
}

// isFor takes a name with or without its domain, in any letter case.
func isFor(waiver config.Waiver, host Host) bool {
	short, _, _ := strings.Cut(host.Name, ".")
	return waiver.Host == "" || strings.EqualFold(waiver.Host, host.Name) || strings.EqualFold(waiver.Host, short)
}

func apply(waiver config.Waiver, finding *rules.Finding) {
	reason := "Waived: " + waiver.Reason
	if !waiver.Until.IsZero() {
		reason += " (until " + waiver.Until.Format(time.DateOnly) + ")"
	}
	finding.Wasted = units.Money{}
	finding.Status, finding.Details = rules.Waived, append(finding.Details, reason)
}
