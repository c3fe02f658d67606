package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// claims are a fact's values by what they are of, such as each setting by its name.
type claims map[string]string

// dispute is what the inputs about one database, newest first, may disagree on.
type dispute struct {
	*referee
	joined *stack.Instance
	inputs []*stack.Instance
}

// forgetDisputes makes unknown what inputs of one age state differently.
// Counters are not disputed: two inputs show two periods.
func forgetDisputes(r *referee, joined *stack.Instance, inputs []*stack.Instance) {
	d := dispute{r, joined, inputs}
	switch {
	case len(inputs) < 2:
	case joined.ASE != nil:
		d.ase()
	case joined.HANA != nil:
		d.hana()
	case joined.Oracle != nil:
		d.oracle()
	}
}

func (d dispute) ase() {
	type in = *stack.Instance
	arbitrate(d, func(i in) *stack.Fact[[]stack.ASEDevice] { return &i.ASE.Devices }, func(_ in, devices []stack.ASEDevice) claims {
		found := claims{"the number of devices": fmt.Sprint(len(devices))}
		for _, device := range devices {
			found["the device "+device.Name] = fmt.Sprintf("%s at %s", device.Size, device.Path)
			if device.FlagsInWords {
				found["how "+device.Name+" is written"] = device.Writes()
			}
		}
		return found
	})
	arbitrate(d, func(i in) *stack.Fact[map[string]int64] { return &i.ASE.Settings }, func(_ in, settings map[string]int64) claims {
		found := claims{}
		for name, value := range settings {
			found["'"+name+"'"] = fmt.Sprint(value)
		}
		return found
	})
	arbitrate(d, func(i in) *stack.Fact[[]stack.ASEFragment] { return &i.ASE.Fragments }, func(i in, _ []stack.ASEFragment) claims {
		found := claims{}
		for database, size := range i.ASE.LogSizes(d.joined.Name).Value {
			found["the log of "+database] = size.String()
		}
		return found
	})
	arbitrate(d, func(i in) *stack.Fact[[]string] { return &i.ASE.Expanding }, func(_ in, segments []string) claims {
		return claims{"automatic expansion": cmp.Or(strings.Join(slices.Sorted(slices.Values(segments)), ", "), "off")}
	})
	arbitrate(d, func(i in) *stack.Fact[stack.HADRStatus] { return &i.ASE.HADRStatus }, func(_ in, status stack.HADRStatus) claims {
		found := claims{}
		for _, site := range status.Sites {
			found["the site "+site.Name] = strings.TrimSpace(site.Role + " " + site.Activity)
		}
		for _, path := range status.Paths {
			found["the path "+path.From+"."+path.To+"."+path.Database] = path.State
		}
		return found
	})
	arbitrate(d, func(i in) *stack.Fact[stack.SSSD] { return &i.ASE.SSSD }, func(_ in, sssd stack.SSSD) claims {
		found := claims{}
		// The host's own view, with conf.d, outranks a copy of the one file.
		if sssd.SnippetsUnseen == d.joined.ASE.SSSD.Value.SnippetsUnseen {
			for _, domain := range sssd.Domains {
				found["enumerate of "+domain.Name] = cmp.Or(domain.Enumerate.Value, "false")
				found["subdomain_enumerate of "+domain.Name] = cmp.Or(domain.SubdomainEnumerate.Value, "none")
			}
		}
		return found
	})
	arbitrate(d, func(i in) *stack.Fact[bool] { return &i.ASE.InHADR }, single[bool]("whether HADR is on"))
	arbitrate(d, func(i in) *stack.Fact[units.Bytes] { return &i.ASE.PageSize }, single[units.Bytes]("the page size"))
}

func (d dispute) hana() {
	type in = *stack.Instance
	// Each database has settings of its own, and a copy of global.ini is one layer of them.
	of := func(i in) string { return " of " + cmp.Or(strings.Join(i.HANA.Answered, ", "), "global.ini") }
	arbitrate(d, func(i in) *stack.Fact[[]stack.HANASetting] { return &i.HANA.FileIO }, func(i in, settings []stack.HANASetting) claims {
		found := claims{}
		for _, setting := range settings {
			found[setting.Key+of(i)] = strings.ToLower(setting.Value)
		}
		return found
	})
	arbitrate(d, func(i in) *stack.Fact[[]stack.HANABasePath] { return &i.HANA.BasePaths }, func(i in, paths []stack.HANABasePath) claims {
		found := claims{}
		for _, base := range paths {
			found[base.Key+of(i)] = base.Path
		}
		return found
	})
	arbitrate(d, func(i in) *stack.Fact[units.Bytes] { return &i.HANA.Memory }, single[units.Bytes]("the memory"))
}

func (d dispute) oracle() {
	type in = *stack.Instance
	arbitrate(d, func(i in) *stack.Fact[units.Bytes] { return &i.Oracle.RedoBlock }, single[units.Bytes]("the redo block size"))
	arbitrate(d, func(i in) *stack.Fact[units.Bytes] { return &i.Oracle.DataBlock }, single[units.Bytes]("the data block size"))
	arbitrate(d, func(i in) *stack.Fact[string] { return &i.Oracle.IOOptions }, func(_ in, options string) claims {
		return claims{"FILESYSTEMIO_OPTIONS": cmp.Or(options, "not set")}
	})
	arbitrate(d, func(i in) *stack.Fact[[]stack.RedoGroup] { return &i.Oracle.RedoGroups }, func(_ in, groups []stack.RedoGroup) claims {
		found := claims{}
		for _, group := range groups {
			var paths []string
			for _, member := range group.Members {
				paths = append(paths, member.Path)
			}
			slices.Sort(paths)
			found[fmt.Sprint("redo group ", group.Number)] = fmt.Sprintf("%s at %s", group.Size, strings.Join(paths, ", "))
		}
		return found
	})
}

func single[T any](what string) func(*stack.Instance, T) claims {
	return func(_ *stack.Instance, value T) claims { return claims{what: fmt.Sprint(value)} }
}

// arbitrate holds each claim against the newest input that makes it.
func arbitrate[T any](d dispute, fact func(*stack.Instance) *stack.Fact[T], read func(*stack.Instance, T) claims) {
	newest := map[string]sighting[string]{}
	for _, input := range d.inputs {
		if !fact(input).Known {
			continue
		}
		made := read(input, fact(input).Value)
		for _, what := range slices.Sorted(maps.Keys(made)) {
			first, seen := newest[what]
			if !seen {
				newest[what] = sighting[string]{made[what], input.Source}
			} else if first.value != made[what] && d.ties(first.source, input.Source) {
				why := fmt.Sprintf("%s is %s in %s, but %s in %s", what, first.value, first.source.Label(), made[what], input.Source.Label())
				addGaps(d.joined, "Inputs of one age disagree: "+why+". Leave out the one that is out of date.")
				*fact(d.joined) = stack.Missing[T](why)
				return
			}
		}
	}
}

// keepWorst lets the worst of several periods or starts of one age count, so
// that the order in which they were named decides nothing.
func keepWorst(joined *stack.Instance, inputs []*stack.Instance) {
	if joined.ASE == nil {
		return
	}
	joined.ASE.Start = worst(inputs, func(ase *stack.ASEInstance) stack.Fact[stack.StartTrace] { return ase.Start },
		func(a, b stack.StartTrace) bool { return a.Lost && !b.Lost || a.Lost == b.Lost && a.Error > b.Error })
	trouble := func(sysmon stack.Sysmon) (count int64) {
		for _, delayed := range sysmon.Delayed {
			count += delayed.Count
		}
		return count
	}
	joined.ASE.Sysmon = worst(inputs, func(ase *stack.ASEInstance) stack.Fact[stack.Sysmon] { return ase.Sysmon },
		func(a, b stack.Sysmon) bool {
			return cmp.Or(cmp.Compare(trouble(a), trouble(b)), cmp.Compare(a.Synchronous.Value, b.Synchronous.Value)) > 0
		})
}

func worst[T any](inputs []*stack.Instance, read func(*stack.ASEInstance) stack.Fact[T], worse func(a, b T) bool) stack.Fact[T] {
	var found stack.Fact[T]
	var newest stack.Source
	for _, input := range inputs {
		if fact := read(input.ASE); !found.Known {
			fill(&found, fact)
			newest = input.Source
		} else if fact.Known && sameAge(newest, input.Source) && worse(fact.Value, found.Value) {
			found = fact
		}
	}
	return found
}
