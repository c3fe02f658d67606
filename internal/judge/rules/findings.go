package rules

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// NotSeen is the finding on what no input shows.
func NotSeen(why string) Finding { return Finding{Status: Unknown, Seen: why} }

// MountsOf returns the volumes' mount points.
func MountsOf(volumes []*stack.Volume) []string {
	return lists.Map(volumes, func(volume *stack.Volume) string { return volume.Mount })
}

// Count is prose.Count without commas between the thousands.
func Count(number int, noun string) string {
	return fmt.Sprint(number, " ", prose.Plural(number, noun))
}

// RoleTitles lists roles in prose.
func RoleTitles(roles []stack.Role) string {
	titles := lists.Map(roles, stack.Role.Title)
	return prose.List(titles)
}

// DiskNames returns the disks' kernel names.
func DiskNames(disks []*stack.Disk) []string {
	return lists.Map(disks, func(disk *stack.Disk) string { return disk.Name })
}

// Advice is a fix of one step.
func Advice(say string, actions ...fix.Action) *fix.Fix {
	return &fix.Fix{Steps: []fix.Step{fix.Do(say, actions...)}}
}

// RestingOn settles a finding by the list that it was judged from. A fault in a
// part of the list stands; the absence of one proves nothing.
func RestingOn[T any](fact stack.Fact[T], finding Finding) Finding {
	switch {
	case !fact.Asked():
		return Finding{}
	case fact.Known:
		finding.Seen = fact.Origin
	case finding.Status.IsFault():
		finding.Seen = "a part of the output"
		finding.Details = append(finding.Details, "There may be more: "+strings.TrimSuffix(fact.Origin, ".")+".")
	default:
		return NotSeen(fact.Origin)
	}
	return finding
}

// FirstFew lists a few of many.
func FirstFew(words []string) string {
	const shown = 6
	if len(words) <= shown {
		return prose.List(words)
	}
	return prose.AtMost(shown, words)
}

// WithMount adds the mount of a place, if it is known and new.
func WithMount(mounts []string, place stack.Place) []string {
	if place.Mount == "" || slices.Contains(mounts, place.Mount) {
		return mounts
	}
	return append(mounts, place.Mount)
}

// WatchUnderLoad is the fix for slow I/O of unknown cause.
func WatchUnderLoad() *fix.Fix {
	return &fix.Fix{Steps: []fix.Step{
		fix.Do("On the host, while it is slow, find the limit that the disks run into.", fix.WatchDisks),
	}}
}

// WarnIf is Warn or Pass.
func WarnIf(bad bool) Status {
	if bad {
		return Warn
	}
	return Pass
}
