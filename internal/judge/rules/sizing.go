package rules

import (
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/trend"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
)

// LoadOn is what Set.Sizing asks of one disk: the rate that lifts a limit, and the one that its whole history needs.
// mayLower is true if all above need can be given up.
func (a *Audit) LoadOn(disk *stack.Disk) (lift, need units.Rate, mayLower bool) {
	mayLower = len(a.Carried[disk.Name]) > 0
	for _, volume := range a.Carried[disk.Name] {
		w, count := a.Set.Sizing.Volumes[volume.Mount], len(a.Host.DisksOf(volume))
		share := func(f trend.Figures) units.Rate {
			return units.Rate{IOPS: f.DiskRate().IOPS / units.IOPS(count), Throughput: f.DiskRate().Throughput / units.Throughput(count)}
		}
		lift, need, mayLower = units.Higher(lift, share(w.Lift)), units.Higher(need, share(w.Need)), mayLower && w.MayLower
	}
	return lift, units.Higher(lift, need), mayLower
}

// FitDisks returns the ways to lift the limit of a volume's disks, the one without a copy first, or else the change that gives up unused speed.
func (a *Audit) FitDisks(volume *stack.Volume) (ways []*change.Change, less *change.Change) {
	own := a.Model.DisksOnly().Ceiling(volume.Device)
	if a.platform.Planner == nil || !own.Known() || a.Misplaced(volume) {
		return nil, nil
	}
	short := slices.ContainsFunc(a.Host.DisksOf(volume), func(disk *stack.Disk) bool {
		lift, _, _ := a.LoadOn(disk)
		return !Reaches(a.Model.Rate(disk.Attachment.Value).Value.Rate, lift)
	})
	if !short {
		return nil, a.platform.Planner.Retune(a, volume, false)
	}
	rebuilt, _ := a.rebuild(volume)
	if rebuilt != nil {
		if _, err := rebuilt.Plan(); err != nil && a.platform.Planner.Retune(a, volume, true) != nil {
			rebuilt = nil
		}
	}
	setting := a.platform.Planner.Retune(a, volume, rebuilt == nil)
	return slices.DeleteFunc([]*change.Change{setting, rebuilt}, func(c *change.Change) bool { return c == nil }), nil
}

// SpareCache is the change that takes the cache from the loads on a cache's limit which held one of the mounts, or nil.
func (a *Audit) SpareCache(r *trend.Report, held []string) *change.Change {
	if a.platform.Planner == nil || r == nil || len(held) == 0 {
		return nil
	}
	var volumes []*stack.Volume
	for _, t := range r.Troubles {
		for _, part := range t.Parts {
			if slices.Contains(a.Model.Size.Value.CacheLimits, t.ID) {
				volumes = append(volumes, part.Volumes...)
			}
		}
	}
	return a.platform.Planner.Uncache(a.Model, limits.Devices(volumes))
}

// FitMachine is Planner.Size on a platform that has one.
func (s Set) FitMachine(m *limits.Model, wanted trend.Wanted) (size string, lifts bool, err error) {
	if planner := s.platformOf(m.Host).Planner; planner != nil {
		return planner.Size(m, wanted)
	}
	return "", false, nil
}

// Least is the rate below which the vendors of a volume's databases do not let it fall.
func (a *Audit) Least(volume *stack.Volume) (least units.Rate) {
	for _, role := range volume.Roles() {
		least = units.Higher(least, a.need(role).Least)
	}
	return least
}
