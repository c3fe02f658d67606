package planner

import (
	"errors"
	"fmt"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/judge/trend"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/aws/awschange"
	"sapwood/internal/platform/aws/awsfix"
	"sapwood/internal/platform/aws/awsrules"
	"sapwood/internal/platform/aws/catalog"
	"sapwood/internal/platform/aws/ec2"
)

// ForHosts implements rules.Planner: it plans for instances that exist.
type ForHosts struct{}

// Uncache is nil, since EBS has no cache.
func (ForHosts) Uncache(*limits.Model, []*stack.Device) *change.Change { return nil }

// Disks buys the cheapest set that is no smaller or slower than what it replaces, and that the rules accept.
func (ForHosts) Disks(a *rules.Audit, order rules.Order) (to change.Purchase, err error) {
	host, figures, role := a.Host, catalog.Of(a.Model), order.Directory.Role
	part := plan.Part{Role: role, Size: max(order.Size, units.GiB), Stripe: order.Stripe}
	if least := a.Set.NeedOf(host, role).Size; least != nil && len(order.Partitions) == 1 {
		part.Size = max(part.Size, least(figures.Size.Value.Memory))
	}
	var old ec2.Volume
	if disks := host.DisksOf(order.From); len(disks) > 0 {
		old = ec2.Behind(disks[0])
	}
	load, types := a.Set.Sizing.Volumes[order.From.Mount], []ec2.VolumeType{ec2.GP3}
	if order.Whole {
		if own := a.Model.DisksOnly().Ceiling(order.From.Device); own.OnlyBound() {
			return to, errors.New("new volumes must be no slower than the old, and " + own.MissingFigures()[0])
		}
		if part.Rate = a.Model.Ceiling(order.From.Device).Rate; load.MayLower {
			part.Rate = units.Lower(part.Rate, load.Need.DiskRate())
		} else if load.Held {
			part.Rate = units.Higher(part.Rate, load.Need.DiskRate())
		}
		if old.Type == ec2.IO1 || old.Type == ec2.IO2 {
			types[0] = ec2.IO2 // it may have been chosen for its latency
		}
	}
	least := awsrules.Least(role)
	if host.InProduction() && !rules.Reaches(part.Rate, rules.ShareOf(least, order.Partitions)) {
		least = awsrules.Aim(a.Model, role)
	}
	part.Rate = units.Higher(units.Higher(part.Rate, load.Lift.DiskRate()), rules.ShareOf(least, order.Partitions))
	set, found := cheapestSet(figures.Catalog, part, types, true)
	// Fewer volumes than before would have to buy what each of the old had for free.
	if asWide, ok := setOf(figures.Catalog, part, types[0], order.Width); ok && order.Width > set.Count && asWide.Price.Value.Amount < set.Price.Value.Amount {
		set = asWide
	}
	switch taken := len(host.VM.DataDisks.Value) + len(order.Taken); {
	case !host.VM.DataDisks.Known:
		return to, errors.New(`no input lists the instance's volumes, so no device name is known to be free: add the output of "aws ec2 describe-volumes"`)
	case !found || taken+set.Count > room(figures.Size.Value):
		return to, fmt.Errorf("the instance has %d data volumes, which leaves no room for %s: detach unused ones in a window before", taken, plan.WholeGiB(part.Size))
	}
	set.Volume.Key = old.Key
	on := awsfix.On{VM: host.VM}
	to.Noisy = true
	for i, volume := range set.Volumes(host, role, awsfix.FreeDevices(set.Count, host, &stack.Host{VM: &stack.VM{}, Disks: order.Taken}), order.Taken...) {
		name, _ := order.NextDisk(host, i)
		variable := awsfix.SerialVariable + awsfix.Number(volume)
		path := fix.Fill(ec2.LinkPrefix+"%s", fix.AskLate(variable, "the serial of the new volume "+volume.Name+", which the step that adds it prints: its ID without the hyphen"))
		if figures.Size.Value.Xen {
			path = fix.AskLate(variable+"_PATH", "the name under /dev of the new volume that is attached as "+volume.Device)
		}
		to.Paths, to.Add = append(to.Paths, path), append(to.Add, awsfix.Add{On: on, Volume: volume})
		to.Disks = append(to.Disks, stack.Disk{Name: name, Size: volume.Size, SectorSize: change.Will(units.Sector), Attachment: change.Will(volume.Listed())})
	}
	to.Add = append(to.Add, awsfix.ShowSerials{On: on})
	to.Protect = []fix.Step{{Optional: true, Say: "If a backup or a replication selects this instance's volumes by tag or ID, add the new ones of " + order.Directory.RealPath +
		" before the window. They lack the old ones' tags."}}
	to.Notes = []string{fmt.Sprintf("New for %s: %s, encrypted, %s a month.", order.Directory.RealPath, set, set.Price.Value)}
	return to, nil
}

// setTo gives each volume its cheapest setting for a rate, and reports whether all get there.
// A type whose speed follows from its size becomes gp3, and an io1 io2, which never costs more.
func setTo(m *limits.Model, disks []*stack.Disk, rate units.Rate) (wanted []ec2.Volume, reach bool) {
	reach = true
	for _, disk := range disks {
		volume, rating := ec2.Behind(disk), m.Rate(disk.Attachment.Value)
		if !disk.Attachment.Known || !rating.Known || volume.MultiAttach && volume.Type != ec2.IO2 { // AWS changes nothing of such an io1
			return nil, false
		}
		name, need := ec2.GP3, rate
		if volume.Type == ec2.IO1 || volume.Type == ec2.IO2 {
			name = ec2.IO2
		}
		if volume.Type == ec2.GP2 {
			need = units.Higher(need, rating.Value.Burst)
		}
		set, reaches := catalog.Of(m).Provision(volume, name, need)
		wanted, reach = append(wanted, set), reach && reaches
	}
	return wanted, reach && len(disks) > 0
}

// shareOf is what each disk of a volume must sustain.
func shareOf(host *stack.Host, volume *stack.Volume, rate units.Rate) units.Rate {
	if stripes := volume.Device.Stripes(); stripes.Known && len(stripes.Value) > 0 {
		narrowest := stripes.Value[0]
		for _, stripe := range stripes.Value {
			if stripe.Width < narrowest.Width {
				narrowest = stripe
			}
		}
		return share(rate, narrowest.Width, narrowest.Chunk)
	}
	return share(rate, max(1, len(host.DisksOf(volume))), 0)
}

// raised is setTo for a volume's rate, with all its disks alike and none slower than before.
func raised(m *limits.Model, volume *stack.Volume, rate units.Rate) (wanted []ec2.Volume, reach bool) {
	disks, each := m.Host.DisksOf(volume), shareOf(m.Host, volume, rate)
	for _, disk := range disks {
		each = units.Higher(each, m.Rate(disk.Attachment.Value).Value.Rate)
	}
	return setTo(m, disks, each)
}

// SpeedUp implements rules.Planner.
func (ForHosts) SpeedUp(m *limits.Model, volume *stack.Volume, rate units.Rate) *change.Change {
	wanted, reach := raised(m, volume, rate)
	if passes := m.Size.Value.Rate; !reach || passes.Known() && !rules.Reaches(passes, rate) {
		return nil
	}
	return awschange.Volumes(m, m.Host.DisksOf(volume), wanted)
}

// Retune implements rules.Planner. The disks of a stripe get one setting.
func (ForHosts) Retune(a *rules.Audit, volume *stack.Volume, orMost bool) *change.Change {
	disks, figures := a.Host.DisksOf(volume), catalog.Of(a.Model)
	var has, lift, need units.Rate
	mayLower, short := true, false
	for _, disk := range disks {
		rate := a.Model.Rate(disk.Attachment.Value).Value.Rate
		more, enough, lower := a.LoadOn(disk)
		for _, carried := range a.Carried[disk.Name] {
			need = units.Higher(need, shareOf(a.Host, carried, a.Least(carried)))
		}
		has, lift, need = units.Higher(has, rate), units.Higher(lift, more), units.Higher(need, enough)
		mayLower, short = mayLower && lower && !disk.Attachment.Value.Shared, short || !rules.Reaches(rate, more)
	}
	rate := units.Higher(has, lift)
	if !short {
		rate = units.Lower(has, need)
	}
	wanted, reach := setTo(a.Model, disks, rate)
	more := catalog.More(figures.PriceOf(wanted...), figures.PriceOf(lists.Map(disks, ec2.Behind)...))
	if wanted == nil || !reach && (!short || !orMost) || !short && (!mayLower || !more.Known || more.Value.Amount > -1) {
		return nil
	}
	return awschange.Volumes(a.Model, disks, wanted)
}

// barrier says why an instance cannot be given a type by a stop and a start, or returns "".
func barrier(m *limits.Model, size catalog.Instance) string {
	now := catalog.Of(m).Size
	switch {
	case !now.Known:
		return "the way back needs its present type, and " + now.Origin
	case size.ARM != now.Value.ARM:
		return "that has another processor architecture, which takes a new installation"
	case size.Xen != now.Value.Xen:
		return "a move between Xen and Nitro renames every disk and needs other drivers: follow AWS's guide to it"
	case len(m.Host.VM.DataDisks.Value) > room(size):
		return fmt.Sprintf("that takes only %d data volumes", room(size))
	case slices.ContainsFunc(m.Host.DatabaseVolumes(stack.Data, stack.Log), func(v *stack.Volume) bool { return v.Role().Database() == hana }) &&
		size.HANA != catalog.Production && (size.HANA == "" || now.Value.HANA == catalog.Production):
		return "it " + doubtAbout(catalog.Of(m).Catalog, size, hana)
	}
	return ""
}

// Resize implements rules.Planner.
func (ForHosts) Resize(m *limits.Model, name string) (*change.Change, error) {
	size, err := named(catalog.Of(m).Catalog, name)
	if err != nil || size.Name == m.Host.VM.Size.Value {
		return nil, err
	}
	if why := barrier(m, size); why != "" {
		return nil, fmt.Errorf("%s cannot become %s: %s", m.Host.Name, size.Name, why)
	}
	return awschange.Retype(m, size), nil
}

// successors are the types that an instance could get without losing anything, the cheapest first.
func successors(m *limits.Model) []catalog.Instance {
	now := catalog.Of(m).Size.Value
	return lists.Filter(Search{catalog.Of(m).Catalog}.candidates(plan.Needs{Memory: now.Memory, VCPUs: now.VCPUs}), func(size catalog.Instance) bool {
		return barrier(m, size) == "" && plan.Meets(sustained(size), sustained(now))
	})
}

// Size implements rules.Planner. It only lifts: without a history of the processors, no other type is known to do for less.
func (ForHosts) Size(m *limits.Model, wanted trend.Wanted) (size string, lifts bool, err error) {
	has := trend.FiguresOf(m, true)
	if has.Cover(wanted.Lift, has) {
		return "", false, nil
	}
	for _, size := range successors(m) {
		if trend.FiguresOf(awschange.Retyped(m, size), true).Cover(wanted.Lift, has) {
			return size.Name, true, nil
		}
	}
	return "", true, errors.New("no type in the catalog that suits the host has room for the load: name one with --vm, or move or slow a job that can wait")
}
