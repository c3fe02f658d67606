package grow

import (
	"fmt"
	"math"
	"slices"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/planner"
	"sapwood/internal/platform/azure/whatif"
)

// speed is a rate that all volumes of a use must sustain.
type speed struct {
	use   stack.Use
	rate  units.Rate
	flags string
}

func (g *growth) speeds() []speed {
	return slices.DeleteFunc([]speed{
		{stack.Data, g.DataRate, "--iops %.0f --mibps %.0f"}, {stack.Log, g.LogRate, "--log-iops %.0f --log-mibps %.0f"},
	}, func(s speed) bool { return s.rate == units.Rate{} })
}

// within is the part of the speed that a limit allows, as flags.
func (s speed) within(most units.Rate) string {
	return fmt.Sprintf(s.flags, math.Floor(float64(min(s.rate.IOPS, most.IOPS))), math.Floor(min(s.rate.Throughput, most.Throughput).In(units.MiBps)))
}

func (g *growth) withinReach(model *limits.Model) []string {
	var reachable []string
	for _, speed := range g.speeds() {
		for _, volume := range g.volumes(model.Host, speed.use) {
			if ceiling := model.Ceiling(volume.Device); !plan.Meets(ceiling.Rate, speed.rate) {
				reachable = append(reachable, speed.within(ceiling.Rate)+" on this size")
			}
		}
	}
	return slices.Compact(reachable)
}

// alter gives a disk of the node other settings.
func alter(node *plan.Node, disk *stack.Disk, to azurevm.Attachment) {
	lun := disk.LUN.Value
	disk.Attachment.Value = to.Listed()
	disk.Size = disk.Attachment.Value.Size
	if j := slices.IndexFunc(node.VM.DataDisks.Value, func(a stack.Attachment) bool { return a.LUN == lun }); j >= 0 {
		node.VM.DataDisks.Value[j] = disk.Attachment.Value
	}
}

// speedUp raises every member of a stripe alike, which Azure does online.
func (g *growth) speedUp() error {
	for _, speed := range g.speeds() {
		g.plan.Needs = append(g.plan.Needs, plan.Remark{About: "Needs", Text: fmt.Sprintf("each %s volume at %s", speed.use, plan.RateText(speed.rate))})
		for _, node := range g.plan.Nodes {
			volumes := g.volumes(node.Host.Host, speed.use)
			if len(volumes) == 0 {
				return fmt.Errorf("%s has no volume for the %s", node.Name, speed.use)
			}
			for _, volume := range volumes {
				if err := g.speedUpVolume(node, volume, speed); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (g *growth) speedUpVolume(node *plan.Node, volume *stack.Volume, speed speed) error {
	disks, err := managedDisks(node.Host.Host, volume)
	if err != nil {
		return err
	}
	stripes := volume.Device.Stripes()
	if !stripes.Known {
		return fmt.Errorf("the stripes of %s are unknown: %s", volume.Mount, stripes.Origin)
	}
	model, width := g.model(node), stripes.Value[0].Width
	each := planner.Share(speed.rate, width)
	for _, disk := range disks {
		rating := model.Rate(disk.Attachment.Value)
		if rating.Known && plan.Meets(rating.Value.Rate, each) {
			continue
		}
		faster, most := planner.Faster(model, azurevm.Behind(disk), units.Higher(each, rating.Value.Rate))
		if !plan.Meets(most, each) {
			most = units.Rate{IOPS: most.IOPS * units.IOPS(width), Throughput: most.Throughput * units.Throughput(width)}
			return &plan.Refusal{
				Limit:   fmt.Sprintf("the disks' own limits (disk-iops, disk-throughput) hold %s to %s, even at their highest setting", volume.Mount, most),
				Nearest: []string{speed.within(most), "a move to new disks, by sapwood plan without --grow"},
			}
		}
		alter(node, disk, faster)
		if faster.SKU.Provisioned() {
			g.plan.Reason(string(speed.use), "Every disk of %s is provisioned with at least %s and %.0f MB/s, online. Azure allows four changes in 24 hours.",
				volume.Mount, most.IOPS, most.Throughput.In(units.MBps))
		} else {
			g.plan.Reason(string(speed.use), "Every disk of %s runs at performance tier %s, online and at that tier's price. Performance plus cannot be added to a disk that exists.",
				volume.Mount, faster.Tier)
		}
	}
	return nil
}

func (g *growth) resize(node *plan.Node, size catalog.VMSize) {
	was := node.VM.Size.Value
	if was == size.Name {
		return
	}
	resize := whatif.Resize(g.model(node), size)
	outcome := whatif.Try(g.model(node), resize)
	if outcome.After.Host.VM.NVMe != node.VM.NVMe {
		g.plan.Warn("%s has another disk controller: prove first that the host boots with it.", size.Name)
	}
	node.VM.Size, node.VM.NVMe = outcome.After.Host.VM.Size, outcome.After.Host.VM.NVMe
	g.plan.Warn("NEEDS DOWNTIME. First resize the VM from %s to %s; the scripts do not, and stop on the old size. %s", was, size.Name, limits.Downside(outcome.Lowered))
	for _, caution := range resize.Cautions() {
		g.plan.Warn("%s", caution)
	}
	if doubts := planner.DoubtsAbout(size, g.Database); doubts != nil {
		g.plan.Warn("%s %s.", size.Name, prose.List(doubts))
	}
	node.Cost.Items = append(node.Cost.Items, plan.Item{For: "VM", What: size.Name + " in place of " + was, Price: outcome.PerMonth})
}

// bill adds what the changed disks cost more, and prices the whole node.
func (g *growth) bill(before *stack.Host, node *plan.Node) {
	var last plan.Item
	count := 0
	_, altered := planner.Changed(node)
	for _, after := range altered {
		i := slices.IndexFunc(before.Disks, func(disk stack.Disk) bool { return stack.Is(disk.LUN, after.LUN) })
		was, is := azurevm.Behind(&before.Disks[i]), after
		if was.SKU.Provisioned() && !was.Provisioned.Known() {
			was.Provisioned, is.Provisioned = catalog.FreeShare, units.Higher(is.Provisioned, catalog.FreeShare)
			g.plan.Note("What was provisioned for the disks is unknown; the added cost takes it to be the least.")
		}
		old, oldPriced := g.finder.Set(was, 1)
		set, priced := g.finder.Set(is, 1)
		what := fmt.Sprintf("%s at tier %s", is.Size, set.Tier)
		if is.SKU.Provisioned() {
			what = fmt.Sprintf("%s of %s", is.SKU.Title(), is.Size)
		}
		item := plan.Item{For: "changed", What: what, Price: g.finder.Money(set.Price-old.Price, priced && oldPriced)}
		if item != last {
			last, count, node.Cost.Items = item, 0, append(node.Cost.Items, item)
		}
		count++
		node.Cost.Items[len(node.Cost.Items)-1] = plan.Item{
			For: item.For, What: fmt.Sprintf("%d × now %s", count, what), Price: g.finder.Money(item.Price.Value.Amount*float64(count), item.Price.Known),
		}
	}
	node.Cost.VM.Value, node.Cost.VM.Known = g.figures.VMPrice(node.VM.Size.Value)
	node.Cost.Disks = g.finder.Money(0, true)
	for _, disk := range node.VM.DataDisks.Value {
		set, priced := g.finder.Set(azurevm.DiskOf(disk), 1)
		node.Cost.Disks = g.finder.Money(node.Cost.Disks.Value.Amount+set.Price, node.Cost.Disks.Known && priced)
	}
}
