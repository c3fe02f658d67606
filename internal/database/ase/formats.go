package ase

import (
	"cmp"
	"fmt"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
	"sapwood/internal/evidence/parse/tagged"
)

var formats = withinLimits(
	input.ScriptOutput(Kind, func(output *tagged.Output) collect.Facts { return collect.Facts{Host: fromScript(output)} }, `\(return status`),
	input.Format{Name: "saved isql session", Read: input.SavedText(input.MaxSession, fromSession,
		"physical_name", "physical disk", "run value", "i/o management", "delayed by", "hadr status")},
	input.Format{Name: "dev_sapdbctrl", Read: input.SavedText(input.MaxSession, fromStartTrace, "saphostcontrol", "longer found", "after startup")},
	input.Format{Name: "sssd.conf", Read: input.SavedText(input.MaxSettings, fromSSSDFile, "[sssd", "[domain/")},
)

// withinLimits makes the formats refuse far more devices than any server has.
func withinLimits(formats ...input.Format) []input.Format {
	const maxListed = 2000
	for i, format := range formats {
		formats[i].Read = func(text []byte, options collect.Options) ([]collect.Facts, bool, error) {
			all, recognised, err := format.Read(text, options)
			for _, facts := range all {
				ase := Of(facts.Host.Instances[0])
				if ase != nil && max(len(ase.Devices.Value), len(ase.Sysmon.Value.Devices), len(ase.HADRStatus.Value.Sites), len(ase.HADRStatus.Value.Paths)) > maxListed {
					return nil, true, cmp.Or(err, fmt.Errorf("it lists more devices or paths than the limit of %d", maxListed))
				}
			}
			return all, recognised, err
		}
	}
	return formats
}
