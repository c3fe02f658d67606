package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

func describeSettings(host Side) ([]item, bool) {
	tuning := host.Tuning
	if tuning == nil {
		return nil, false
	}
	properties := []Property{
		{"tuned profile", KnownOrNone(tuning.TunedProfile)}, {"periodic trim", Known(tuning.PeriodicTrim)}, {"Defender", Known(tuning.Defender)},
		{"UEFI", Known(tuning.Boot.UEFI)}, {"Secure Boot", Known(tuning.Boot.SecureBoot)}, {"GRUB", KnownOrNone(tuning.Boot.GRUB)},
		{"schedulers", distinct(tuning.Schedulers)}, {"NVMe timeouts", distinct(tuning.NVMeTimeouts)},
	}
	for _, name := range slices.Sorted(maps.Keys(tuning.Settings)) {
		numbers := tuning.Settings[name]
		text := stack.Fact[string]{Value: strings.Trim(fmt.Sprint(numbers.Value), "[]"), Known: numbers.Known}
		properties = append(properties, Property{string(name), KnownOrNone(text)})
	}
	return []item{{subject: "host", properties: properties}}, true
}

// KnownOrNone keeps what was seen to be empty from passing for unknown.
func KnownOrNone(fact stack.Fact[string]) string {
	fact.Value = cmp.Or(fact.Value, "none")
	return Known(fact)
}

// distinct lists the values that occur, since their keys are kernel names. It is empty if one is unknown.
func distinct[T any](byDevice map[string]stack.Fact[T]) string {
	var values []string
	for _, fact := range byDevice {
		if !fact.Known {
			return ""
		}
		values = append(values, Known(fact))
	}
	return Listed(values)
}
