package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
)

// item is a subject with what is worth comparing of it. Kernel names, UUIDs
// and other things that differ without meaning are no part of it.
type item struct {
	subject, summary string
	properties       []property
}

// property has an empty value if it is unknown.
type property struct{ name, value string }

func (i item) value(name string) string {
	for _, property := range i.properties {
		if property.name == name {
			return property.value
		}
	}
	return ""
}

// describers report false where a host's inputs do not show the section.
var describers = map[Section]func(check.Host) ([]item, bool){
	Machine: describeMachine, Volumes: describeVolumes, Disks: describeDisks, Databases: describeDatabases, Settings: describeSettings,
}

func known[T any](fact stack.Fact[T]) string {
	if !fact.Known {
		return ""
	}
	return fmt.Sprint(fact.Value)
}

func unlessZero[T comparable](value T) string {
	var zero T
	return known(stack.Fact[T]{Value: value, Known: value != zero})
}

func listed(words []string) string {
	words = slices.Sorted(slices.Values(words))
	return strings.Join(slices.Compact(words), ", ")
}

func describeMachine(host check.Host) ([]item, bool) {
	properties := []property{
		{"platform", string(host.ReportedPlatform())}, {"system", strings.TrimSpace(host.OS.ID + " " + host.OS.Version)}, {"kernel", host.OS.Kernel},
	}
	if vm := host.VM; vm != nil {
		accelerated := 0
		for _, nic := range vm.AcceleratedNetworking.Value {
			if nic.Accelerated {
				accelerated++
			}
		}
		share := fmt.Sprintf("%d of %d interfaces", accelerated, len(vm.AcceleratedNetworking.Value))
		properties = append(properties, property{"VM size", known(vm.Size)}, property{"region", vm.Location}, property{"zone", vm.Zone},
			property{"accelerated networking", known(stack.Fact[string]{Value: share, Known: vm.AcceleratedNetworking.Known})},
			property{"deallocated", fmt.Sprint(vm.Deallocated)})
	}
	return []item{{subject: "host", properties: properties}}, true
}

func describeVolumes(host check.Host) ([]item, bool) {
	var items []item
	for i := range host.Volumes {
		volume := &host.Volumes[i]
		var roles, disks, types, layers []string
		for _, role := range volume.Roles() {
			roles = append(roles, string(role))
		}
		for _, disk := range host.DisksOf(volume) {
			disks = append(disks, disk.Size.String())
			if disk.Attachment.Known {
				types = append(types, attachmentInWords(host, disk.Attachment.Value))
			}
		}
		if len(types) < len(disks) {
			types = nil
		}
		for _, layer := range volume.Device.Layers() {
			layers = append(layers, string(layer.Kind))
		}
		properties := []property{
			{"role", listed(roles)}, {"file system", volume.FSType}, {"block size", known(volume.BlockSize)},
			{"layers", strings.Join(slices.Compact(layers), " on ")}, {"stripes", stripesOf(volume)},
			{"disks", tallied(disks)}, {"disk types", tallied(types)},
			{"mount options", listed(volume.Options)}, {"ceiling", ceilingInWords(host.Ceilings[volume].Alone)},
			{"fstab options", fstabOptions(host, volume)},
		}
		if volume.Device != nil {
			properties = append(properties, property{"size", unlessZero(volume.Device.Size)})
		} else {
			properties = append(properties, property{"source", volume.Source})
		}
		if volume.Usage.Known {
			properties = append(properties, property{"used", fmt.Sprintf("%.0f%%", 100*volume.Usage.Value.Share())})
		}
		summary := slices.DeleteFunc([]string{listed(roles), volume.FSType, tallied(disks)}, func(text string) bool { return text == "" })
		items = append(items, item{"mount:" + volume.Mount, strings.Join(summary, ", "), properties})
	}
	return items, len(items) > 0 && !host.Inferred
}

func stripesOf(volume *stack.Volume) string {
	var kinds []string
	for _, stripe := range volume.Device.Stripes().Value {
		if stripe.Width == 1 {
			kinds = append(kinds, "none")
		} else {
			kinds = append(kinds, fmt.Sprintf("%d of %s", stripe.Width, stripe.Chunk))
		}
	}
	return strings.Join(kinds, " and ")
}

func fstabOptions(host check.Host, volume *stack.Volume) string {
	if entries := host.FstabEntries(volume.Mount); len(entries) > 0 {
		return listed(entries[0].Options)
	}
	return known(stack.Fact[string]{Value: "not in fstab", Known: host.Fstab.Known})
}

func ceilingInWords(ceiling limits.Ceiling) string {
	var sides []string
	if ceiling.IOPSLimit != "" {
		sides = append(sides, ceiling.IOPS.String())
	}
	if ceiling.ThroughputLimit != "" {
		sides = append(sides, ceiling.Throughput.String())
	}
	if len(sides) > 0 && ceiling.Basis == limits.AtMost {
		return "at most " + strings.Join(sides, ", ")
	}
	return strings.Join(sides, ", ")
}

func attachmentInWords(host check.Host, attachment stack.Attachment) string {
	kind := cmp.Or(host.Model.Rate(attachment).Value.Tier, attachment.SKU.Title(), "unknown type")
	return kind + " (cache " + cmp.Or(string(attachment.Caching), "unknown") + ")"
}

// tallied turns P40, P40, P30 into "1 x P30, 2 x P40".
func tallied(words []string) string {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	var parts []string
	for word, count := range counts {
		parts = append(parts, fmt.Sprintf("%d x %s", count, word))
	}
	return listed(parts)
}

// describeDisks covers Azure's disks, which keep their LUN. Others show under their volumes.
func describeDisks(host check.Host) ([]item, bool) {
	if host.VM == nil || !host.VM.DataDisks.Known {
		return nil, false
	}
	describe := func(subject string, attachment stack.Attachment) item {
		rating := host.Model.Rate(attachment).Value
		return item{subject, attachmentInWords(host, attachment), []property{
			{"type", string(attachment.SKU)}, {"size", unlessZero(attachment.Size)}, {"caching", string(attachment.Caching)},
			{"limit", known(stack.Fact[units.Rate]{Value: rating.Rate, Known: rating.Rate.Known()})},
			{"Write Accelerator", known(attachment.WriteAccelerator)},
		}}
	}
	items := []item{describe("os-disk", host.VM.OSDisk.Value)}
	for _, attachment := range host.VM.DataDisks.Value {
		items = append(items, describe(fmt.Sprint("lun:", attachment.LUN), attachment))
	}
	return items, true
}
