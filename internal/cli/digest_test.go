package cli_test

import (
	"encoding/json"
	"fmt"

	"github.com/rogpeppe/go-internal/testscript"
)

// digest cuts the JSON of check down to its roles, ceilings and verdicts, so
// that a script can pin them all in lines that a person can review.
func digest(ts *testscript.TestScript, _ bool, _ []string) {
	var report struct {
		Hosts []struct {
			Name, Platform string
			Volumes        []struct {
				Mount, Role string
				Ceiling     struct {
					IOPS, MiBps float64
					IOPSLimit   string `json:"iops_limit"`
					MiBpsLimit  string `json:"mibps_limit"`
				}
			}
			Findings []struct{ Rule, Subject, Status string }
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
	out := ts.Stdout()
	for _, host := range report.Hosts {
		fmt.Fprintln(out, host.Name, "on", host.Platform)
		for _, volume := range host.Volumes {
			fmt.Fprintln(out, " ", volume.Mount, volume.Role, volume.Ceiling)
		}
		passes := 0
		for _, finding := range host.Findings {
			if finding.Status == "pass" {
				passes++
			} else {
				fmt.Fprintln(out, " ", finding.Status, finding.Rule, finding.Subject)
			}
		}
		fmt.Fprintln(out, " ", passes, "pass")
	}
}
