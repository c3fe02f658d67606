package check

import (
	"fmt"
	"strings"
)

// Labels names each host so that no two read alike: machines of one name, such
// as a system and its copy, get their cloud's group and then a number.
func Labels(hosts []Host) []string {
	labels := make([]string, len(hosts))
	for i, host := range hosts {
		labels[i] = host.Title()
	}
	qualifyTwins(labels, func(i, _ int) string {
		if group := hosts[i].Identity.Group; group != "" {
			return " (" + group + ")"
		}
		return ""
	})
	qualifyTwins(labels, func(_, nth int) string { return fmt.Sprint(" #", nth) })
	return labels
}

func qualifyTwins(labels []string, suffix func(index, nth int) string) {
	total, met := map[string]int{}, map[string]int{}
	for _, label := range labels {
		total[strings.ToLower(label)]++
	}
	for i, label := range labels {
		if key := strings.ToLower(label); total[key] > 1 {
			met[key]++
			labels[i] += suffix(i, met[key])
		}
	}
}
