package assemble

import (
	"fmt"
	"slices"

	"sapwood/internal/collect"
	"sapwood/internal/stack"
)

// sighting is a value as one input shows it.
type sighting[T any] struct {
	value  T
	source stack.Source
}

func newestFirst[T any](sightings []sighting[T]) []sighting[T] {
	slices.SortStableFunc(sightings, func(a, b sighting[T]) int { return b.source.Collected.Compare(a.source.Collected) })
	return sightings
}

// referee settles the facts of one host, and keeps what is worth saying of them.
type referee struct {
	gaps    []string
	sources []stack.Source
}

// settle returns the newest value that read finds, and the sighting that gave
// it. The fact is unknown if one of the same age differs, and then its origin names both.
func settle[S any, T comparable](r *referee, what string, sightings []sighting[S], read func(S) T) (stack.Fact[T], *sighting[S]) {
	var none T
	first := slices.IndexFunc(sightings, func(s sighting[S]) bool { return read(s.value) != none })
	if first < 0 {
		return stack.Fact[T]{}, nil
	}
	newest := &sightings[first]
	value := read(newest.value)
	for _, other := range sightings[first+1:] {
		rival := read(other.value)
		if rival == none || rival == value {
			continue
		}
		both := fmt.Sprintf("%v in %s, but %v in %s", value, newest.source.Label(), rival, other.source.Label())
		if sameAge(newest.source, other.source) {
			r.gaps = append(r.gaps, fmt.Sprintf("Inputs of one age disagree, so %s is unknown: it is %s.", what, both))
			return stack.Missing[T](what + " is " + both), nil
		}
		if newest.source.FileTime {
			r.gaps = append(r.gaps, fmt.Sprintf("Inputs disagree on %s: it is %s. The first counts, since its file is newer; "+
				"leave it out if it is a copy of an old export.", what, both))
			break
		}
	}
	return stack.Seen(value, newest.source.Label()), newest
}

// forgetConflicts makes unknown what another view from inside, of the same
// age, shows differently.
func forgetConflicts(joined, other *collect.Facts) {
	host := &joined.Host
	conflict := func(what string) string {
		why := fmt.Sprintf("%s and %s disagree on %s", joined.Source.Label(), other.Source.Label(), what)
		host.Gaps = append(host.Gaps, "Inputs of one age conflict: "+why+".")
		return why
	}
	sameEntry := func(a, b stack.FstabEntry) bool {
		return a.Source == b.Source && a.Target == b.Target && slices.Equal(a.Options, b.Options)
	}
	if host.Fstab.Known && other.Host.Fstab.Known && !slices.EqualFunc(host.Fstab.Value, other.Host.Fstab.Value, sameEntry) {
		host.Fstab = stack.Missing[[]stack.FstabEntry](conflict("/etc/fstab"))
	}
	for i := range host.Volumes {
		volume := &host.Volumes[i]
		rival := other.Host.Volume(volume.Mount)
		if rival == nil || volume.Device == nil {
			continue
		}
		if volume.FSType != rival.FSType || !slices.Equal(volume.Options, rival.Options) {
			conflict("the file system or options of " + volume.Mount + "; the first is shown")
		}
		if ours, theirs := volume.Device.Stripes(), rival.Device.Stripes(); ours.Known && theirs.Known && !slices.Equal(ours.Value, theirs.Value) {
			device := *volume.Device
			device.Segments = []stack.Segment{{Layout: stack.UnknownLayout, Length: device.Size, Members: volume.Device.Members()}}
			device.Origin, volume.Device = conflict("the stripes of "+volume.Mount), &device
		}
	}
}
