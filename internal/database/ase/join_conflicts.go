package ase

import (
	"cmp"
	"fmt"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/model/stack"
)

func settleDisputes(d assemble.Dispute) {
	if Of(d.Joined) == nil {
		return
	}
	type in = *stack.Instance
	assemble.Arbitrate(d, func(i in) *stack.Fact[[]Device] { return &Of(i).Devices }, func(_ in, devices []Device) assemble.Claims {
		found := assemble.Claims{"the number of devices": fmt.Sprint(len(devices))}
		for _, device := range devices {
			found["the device "+device.Name] = fmt.Sprintf("%s at %s", device.Size, device.Path)
			if device.FlagsInWords {
				found["how "+device.Name+" is written"] = device.Writes()
			}
		}
		return found
	})
	assemble.Arbitrate(d, func(i in) *stack.Fact[map[string]int64] { return &Of(i).Settings }, func(_ in, settings map[string]int64) assemble.Claims {
		found := assemble.Claims{}
		for name, value := range settings {
			found["'"+name+"'"] = fmt.Sprint(value)
		}
		return found
	})
	assemble.Arbitrate(d, func(i in) *stack.Fact[[]Fragment] { return &Of(i).Fragments }, func(i in, _ []Fragment) assemble.Claims {
		found := assemble.Claims{}
		for database, size := range Of(i).LogSizes(d.Joined.Name).Value {
			found["the log of "+database] = size.String()
		}
		return found
	})
	assemble.Arbitrate(d, func(i in) *stack.Fact[[]Segment] { return &Of(i).Expanding }, func(_ in, segments []Segment) assemble.Claims {
		return assemble.Claims{"automatic expansion": cmp.Or(strings.Join(lists.Map(segments, Segment.String), ", "), "off")}
	})
	assemble.Arbitrate(d, func(i in) *stack.Fact[HADRStatus] { return &Of(i).HADRStatus }, func(_ in, status HADRStatus) assemble.Claims {
		found := assemble.Claims{}
		for _, site := range status.Sites {
			found["the site "+site.Name] = strings.TrimSpace(site.Role + " " + site.Activity)
		}
		for _, path := range status.Paths {
			found["the path "+path.Name()] = path.State
		}
		return found
	})
	assemble.Arbitrate(d, func(i in) *stack.Fact[SSSD] { return &Of(i).SSSD }, func(_ in, sssd SSSD) assemble.Claims {
		found := assemble.Claims{}
		// The host's own view, with conf.d, outranks a copy of the one file.
		if sssd.SnippetsUnseen == Of(d.Joined).SSSD.Value.SnippetsUnseen {
			for _, domain := range sssd.Domains {
				found["enumerate of "+domain.Name] = cmp.Or(domain.Enumerate.Value, "false")
				found["subdomain_enumerate of "+domain.Name] = cmp.Or(domain.SubdomainEnumerate.Value, "none")
			}
		}
		return found
	})
	assemble.Arbitrate(d, func(i in) *stack.Fact[bool] { return &Of(i).InHADR }, assemble.Single[bool]("whether HADR is on"))
	assemble.Arbitrate(d, func(i in) *stack.Fact[units.Bytes] { return &Of(i).PageSize }, assemble.Single[units.Bytes]("the page size"))
	keepWorst(d.Joined, d.Inputs)
}

// keepWorst lets the worst of several periods or starts of one age count, so
// that the order in which they were named decides nothing.
func keepWorst(joined *stack.Instance, inputs []*stack.Instance) {
	Of(joined).Start = worstOfOneAge(inputs, func(ase *Server) stack.Fact[StartTrace] { return ase.Start },
		func(a, b StartTrace) bool { return a.Lost && !b.Lost || a.Lost == b.Lost && a.Error > b.Error })
	trouble := func(sysmon Sysmon) (count int64) {
		for _, delayed := range sysmon.Delayed {
			count += delayed.Count
		}
		return count
	}
	Of(joined).Sysmon = worstOfOneAge(inputs, func(ase *Server) stack.Fact[Sysmon] { return ase.Sysmon },
		func(a, b Sysmon) bool {
			return cmp.Or(cmp.Compare(trouble(a), trouble(b)), cmp.Compare(a.Synchronous.Value, b.Synchronous.Value)) > 0
		})
}

func worstOfOneAge[T any](inputs []*stack.Instance, read func(*Server) stack.Fact[T], worse func(a, b T) bool) stack.Fact[T] {
	var found stack.Fact[T]
	var newest stack.Source
	for _, input := range inputs {
		if fact := read(Of(input)); !found.Known {
			assemble.Fill(&found, fact)
			newest = input.Source
		} else if fact.Known && assemble.SameAge(newest, input.Source) && worse(fact.Value, found.Value) {
			found = fact
		}
	}
	return found
}
