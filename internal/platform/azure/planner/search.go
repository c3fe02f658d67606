package planner

import (
	"cmp"
	"fmt"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
)

// choice is a VM size with a set of disks for each part.
type choice struct {
	size  pricedSize
	parts []plan.Part
	sets  []Set
	disks float64
	// luns counts those that are taken or kept free.
	luns int
}

func (c choice) cost() float64 { return c.size.price + c.disks }

type pricedSize struct {
	catalog.VMSize
	price  float64
	priced bool
}

// search holds what is the same for all needs of one command.
type search struct {
	*SetFinder
	// sizes are all that may be proposed, the cheapest first.
	sizes []pricedSize
	// offered spares working out a part's sets again for each size.
	offered map[offer][]Set
}

func newSearch(figures *catalog.Catalog, set rules.Set, database stack.Database) *search {
	s := &search{SetFinder: NewSetFinder(figures, set), offered: map[offer][]Set{}}
	for _, size := range figures.VMs() {
		if priced := s.priced(size); priced.priced && DoubtsAbout(size, database) == nil {
			s.sizes = append(s.sizes, priced)
		}
	}
	// At one price, more of everything is better.
	slices.SortStableFunc(s.sizes, func(a, b pricedSize) int {
		return cmp.Or(compareCosts(a.price, b.price), b.VCPUs-a.VCPUs, cmp.Compare(b.Memory, a.Memory),
			cmp.Compare(b.Remote.Uncached.Throughput, a.Remote.Uncached.Throughput))
	})
	return s
}

func (s *search) priced(size catalog.VMSize) pricedSize {
	price, ok := s.figures.VMPrice(size.Name)
	return pricedSize{size, price.Amount, ok}
}

// DoubtsAbout lists what keeps a size from being proposed for a database.
func DoubtsAbout(size catalog.VMSize, database stack.Database) []string {
	var doubts []string
	approval, what := size.SAPSupported, "supported by SAP"
	if database == catalog.HANA {
		approval, what = size.HANACertified, "certified for HANA"
	}
	for _, fact := range []struct {
		support catalog.Support
		what    string
	}{{approval, what}, {size.X86, "an x86 size"}} {
		switch fact.support {
		case catalog.SupportNo:
			doubts = append(doubts, "is not "+fact.what)
		case catalog.SupportUnknown:
			doubts = append(doubts, "is not known to be "+fact.what)
		}
	}
	if size.Retiring {
		doubts = append(doubts, "is being retired")
	}
	if size.AcceleratedNetworking == catalog.SupportNo {
		doubts = append(doubts, "has no accelerated networking")
	}
	return doubts
}

func (s *search) candidates(n plan.Needs) []pricedSize {
	if size, fixed := s.figures.VM(n.VM); fixed {
		return []pricedSize{s.priced(size)}
	}
	return s.sizes
}

// offers holds each part's sets, before any VM has had its say.
type offers struct {
	parts []plan.Part
	sets  [][]Set
}

// offer is all that a part's sets depend on.
type offer struct {
	role          stack.Role
	size          units.Bytes
	rate, visible units.Rate
	fast          bool
	types         string
}

// offersFor takes the size, since HANA's rates follow it. The zero size asks the least.
func (s *search) offersFor(n plan.Needs, size catalog.VMSize) offers {
	types, _ := allowedTypes(n)
	o := offers{parts: partsOn(n, size)}
	for _, part := range o.parts {
		key := offer{part.Role, part.Size, part.Rate, part.Visible, part.Fast, fmt.Sprint(types)}
		sets, known := s.offered[key]
		if !known {
			sets = s.Sets(part, types)
			s.offered[key] = sets
		}
		o.sets = append(o.sets, sets)
	}
	return o
}

// cheapest returns the cheapest choice that meets the needs.
func (s *search) cheapest(n plan.Needs) (best choice, found bool) {
	o := s.offersFor(n, catalog.VMSize{})
	// No VM makes the disks cheaper than this.
	floor := 0.0
	for i, sets := range o.sets {
		if len(sets) == 0 {
			return choice{}, false
		}
		floor += slices.MinFunc(sets, func(a, b Set) int { return cmp.Compare(a.Cost(), b.Cost()) }).Cost() * float64(len(o.parts[i].Groups))
	}
	for _, size := range s.candidates(n) {
		if found && compareCosts(size.price+floor, best.cost()) >= 0 {
			break
		}
		if next, obstacle := s.equip(size, n); obstacle == nil && (!found || compareCosts(next.cost(), best.cost()) < 0) {
			best, found = next, true
		}
	}
	return best, found
}

// obstacle puts in words what rules out a size. Most are never asked.
type obstacle func() string

func because(format string, values ...any) obstacle {
	return func() string { return fmt.Sprintf(format, values...) }
}

// equip finds the cheapest disks for one size. The parts compete for LUNs only,
// so it keeps the cheapest choice so far for each number of LUNs.
func (s *search) equip(size pricedSize, n plan.Needs) (choice, obstacle) {
	switch {
	case size.Memory < n.Memory:
		return choice{}, because("%s has %s of memory", size.Name, size.Memory)
	case size.VCPUs < n.VCPUs:
		return choice{}, because("%s has %d vCPUs", size.Name, size.VCPUs)
	case size.MaxDataDisks == 0:
		return choice{}, because("the catalog does not say how many data disks %s takes", size.Name)
	}
	o := s.offersFor(n, size.VMSize)
	choices := []choice{{size: size, parts: o.parts}}
	var forData []Set
	fastParts := len(lists.Filter(o.parts, func(part plan.Part) bool { return part.Fast }))
	for i, part := range o.parts {
		// The log and the queue share Write Accelerator's disks equally.
		quota := size.WriteAcceleratorDisks / max(1, len(part.Groups)*fastParts)
		sets, obstacle := s.through(size.VMSize, part, o.sets[i], quota, n.VM != "")
		if len(sets) == 0 {
			return choice{}, obstacle
		}
		if choices = extend(choices, part, sets); part.Role.Use() == stack.Data {
			forData = sets
		}
	}
	fewest := choices[0].luns
	choices = slices.DeleteFunc(choices, func(c choice) bool { return c.luns > min(size.MaxDataDisks, layout.MaxDisks) })
	if len(choices) == 0 {
		return choice{}, because("%s takes %d data disks, and this layout needs %d LUNs with those kept free for one --grow", size.Name, size.MaxDataDisks, fewest)
	}
	return choices[len(choices)-1].stripedIfFree(forData), nil
}

// stripedIfFree takes two disks for the data where they cost what one does: a
// volume cannot be striped later, and each Premium SSD v2 brings its own free share.
func (c choice) stripedIfFree(sets []Set) choice {
	i := c.index(stack.Data)
	one, part := c.sets[i], c.parts[i]
	j := slices.IndexFunc(sets, func(set Set) bool { return set.Count == 2 && compareCosts(set.Cost(), one.Cost()) == 0 })
	if one.Count > 1 || j < 0 {
		return c
	}
	if luns := c.luns + lunsFor(part, sets[j]) - lunsFor(part, one); luns <= min(c.size.MaxDataDisks, layout.MaxDisks) {
		c.sets, c.luns = slices.Clone(c.sets), luns
		c.sets[i] = sets[j]
	}
	return c
}

// extend adds a part to each choice. It returns, by rising LUNs, those that are
// cheaper than all with fewer.
func extend(choices []choice, part plan.Part, sets []Set) []choice {
	var longer []choice
	for _, before := range choices {
		for _, set := range sets {
			next := before
			next.sets = append(slices.Clip(before.sets), set)
			next.disks += set.Cost() * float64(len(part.Groups))
			next.luns += lunsFor(part, set)
			longer = append(longer, next)
		}
	}
	slices.SortStableFunc(longer, func(a, b choice) int { return cmp.Or(a.luns-b.luns, compareCosts(a.disks, b.disks)) })
	kept := longer[:1]
	for _, next := range longer[1:] {
		if compareCosts(next.disks, kept[len(kept)-1].disks) < 0 {
			kept = append(kept, next)
		}
	}
	return kept
}

func lunsFor(p plan.Part, set Set) int {
	if p.Spare {
		return 2 * set.Count * len(p.Groups)
	}
	return set.Count * len(p.Groups)
}

// through keeps the sets whose rate the size lets through. A limit without a
// figure promises nothing, so it passes only on a size that the user has fixed.
func (s *search) through(size catalog.VMSize, part plan.Part, offered []Set, accelerated int, fixed bool) ([]Set, obstacle) {
	if !part.Hot() && len(offered) > 0 {
		return offered, nil
	}
	why := because("no disks of the allowed types hold %s of %s at %s", part.Size, part.Title, cmp.Or(plan.RateText(part.Rate), "any rate"))
	if !fixed {
		part.Rate = units.Higher(part.Rate, s.least.Rate)
	}
	// Each set meets the need itself, so the VM treats all of one kind alike.
	ceilings, shared := map[diskKind]limits.Ceiling{}, map[diskKind]limits.Bound{}
	var sets []Set
	var nearest float64
	for _, set := range offered {
		if set.Disk.WriteAccelerator.Value && (size.WriteAccelerator != catalog.SupportYes || set.Count > accelerated) {
			if nearest == 0 {
				why = because("a %s on Premium SSD needs Write Accelerator to stay under 1 ms, and %s is not known to offer it for enough disks", part.Title, size.Name)
			}
			continue
		}
		ceiling, known := ceilings[kindOf(set.Disk)]
		if !known {
			ceiling = s.Ceiling(size, part, set)
			ceilings[kindOf(set.Disk)] = ceiling
			if part.Shared > 0 {
				shared[kindOf(set.Disk)] = s.vmBound(size, part, set)
			}
		}
		bound := shared[kindOf(set.Disk)]
		switch reached, text := Shortfall(ceiling, onType(part, set.Disk.SKU)); {
		case reached < 1 && reached > nearest:
			nearest, why = reached, because("on %s, %s", size.Name, text)
		case reached < 1:
		case bound.ID != "" && !plan.Meets(bound.Rate, units.Rate{Throughput: part.Shared}):
			nearest, why = 1, because("on %s, %s (%s) lets %s through, and a dump or load needs %s with all that runs beside it",
				size.Name, bound.ID.Title(), bound.ID, bound.Rate.Throughput, part.Shared)
		case ceiling.Basis == limits.AtMost && !fixed:
			why = because("%s", ceiling.Unknown[0].Why)
		default:
			if finding := s.objection(size, part, set); finding == nil {
				sets = append(sets, set)
			} else {
				nearest, why = 1, because("on %s, the rule %s wants %s for the %s volume, and not %s", size.Name, finding.Rule.ID, finding.Want, part.Title, finding.Got)
			}
		}
	}
	return sets, why
}

// Shortfall returns the share of a part's rate that a ceiling reaches and,
// below 1, the limit in the way.
func Shortfall(ceiling limits.Ceiling, part plan.Part) (reached float64, limit string) {
	if plan.Meets(ceiling.Rate, part.Rate) {
		return 1, ""
	}
	id, most, need := ceiling.IOPSLimit, fmt.Stringer(ceiling.IOPS), fmt.Stringer(part.Rate.IOPS)
	reached = float64(ceiling.IOPS / part.Rate.IOPS)
	if bytes := float64(ceiling.Throughput / part.Rate.Throughput); bytes < reached {
		reached, id, most, need = bytes, ceiling.ThroughputLimit, ceiling.Throughput, part.Rate.Throughput
	}
	return reached, fmt.Sprintf("%s (%s) holds the %s volume to %s, and it needs %s", id.Title(), id, part.Title, most, need)
}
