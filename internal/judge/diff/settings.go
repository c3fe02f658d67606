package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
)

func describeSettings(host check.Host) ([]item, bool) {
	tuning := host.Tuning
	if tuning == nil {
		return nil, false
	}
	properties := []property{
		{"tuned profile", knownOrNone(tuning.TunedProfile)}, {"periodic trim", known(tuning.PeriodicTrim)}, {"Defender", known(tuning.Defender)},
		{"UEFI", known(tuning.Boot.UEFI)}, {"Secure Boot", known(tuning.Boot.SecureBoot)}, {"GRUB", knownOrNone(tuning.Boot.GRUB)},
		{"schedulers", distinct(tuning.Schedulers)}, {"NVMe timeouts", distinct(tuning.NVMeTimeouts)},
	}
	for _, name := range slices.Sorted(maps.Keys(tuning.Settings)) {
		numbers := tuning.Settings[name]
		text := stack.Fact[string]{Value: strings.Trim(fmt.Sprint(numbers.Value), "[]"), Known: numbers.Known}
		properties = append(properties, property{string(name), knownOrNone(text)})
	}
	return []item{{subject: "host", properties: properties}}, true
}

// knownOrNone keeps what was seen to be empty from passing for unknown.
func knownOrNone(fact stack.Fact[string]) string {
	fact.Value = cmp.Or(fact.Value, "none")
	return known(fact)
}

// distinct lists the values that occur, since their keys are kernel names. It is empty if one is unknown.
func distinct[T any](byDevice map[string]stack.Fact[T]) string {
	var values []string
	for _, fact := range byDevice {
		if !fact.Known {
			return ""
		}
		values = append(values, known(fact))
	}
	return listed(values)
}
