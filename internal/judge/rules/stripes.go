package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// judgeLayout gives each data and log volume on data disks a finding, where
// judge has one, with the runbook that builds the volume anew.
func (a *audit) judgeLayout(judge func(*stack.Volume) (finding Finding, applies bool)) {
	for _, volume := range a.onDataDisks(stack.Data, stack.Log) {
		if finding, applies := judge(volume); applies {
			if finding.Status == Warn || finding.Status == Fail {
				finding.Fix = a.rebuild(volume)
			}
			a.onMount(volume.Mount, finding)
		}
	}
}

func (a *audit) mainRole(volume *stack.Volume) stack.Role {
	return slices.MinFunc(a.directories(volume), func(x, y stack.Directory) int {
		return slices.Index(stack.DatabaseRoles, x.Role) - slices.Index(stack.DatabaseRoles, y.Role)
	}).Role
}

var lvmUsed = Rule{
	ID:    "lvm-used",
	Title: "Data and log lie on a logical volume",
	Why:   "A volume manager lets a volume be striped, grown and moved to other disks. A file system on a bare disk can do none of that.",
	Verdicts: "A bare disk or partition warns under ASE, and informs under HANA and Oracle. " +
		"An md array passes, as Microsoft stripes with either.",
	Sources: []Source{aseGuide, databaseGuide, fieldLayout},
	check: func(a *audit) {
		a.judgeLayout(func(volume *stack.Volume) (Finding, bool) {
			device := volume.Device
			finding := Finding{Status: Pass, Got: device.Path, Want: "a logical volume", Seen: "/sys/class/block"}
			switch {
			case device.Layer(stack.LogicalVolume) != nil || device.Layer(stack.MDArray) != nil:
			case device.Layer(stack.OtherDevice) != nil:
				return unknown("the kind of " + device.Layer(stack.OtherDevice).Path + " was not recognised"), true
			case a.mainRole(volume).Database() == stack.ASE:
				finding.Status, finding.Got = Warn, "a file system directly on "+device.Path
			default:
				finding.Status, finding.Got = Info, "a file system directly on "+device.Path
			}
			return finding, true
		})
	},
}

var stripeCount = Rule{
	ID:    "stripe-count",
	Title: "Data is striped over at least two disks",
	Why: "A stripe adds up its disks' IOPS and throughput. Disks that are only chained together fill one after " +
		"the other, so a busy table gets the speed of one.",
	Verdicts: "Data or log that is chained over several disks warns. So does data on one Premium or Standard SSD, " +
		"unless it is spread over several volumes: HANA's data volume partitions, or the files of any database but ASE. One Premium SSD v2 or Ultra Disk passes, as does a log " +
		"on one disk. Off Azure, one disk only informs.",
	Sources: []Source{aseGuide, hanaPremiumGuide, fieldLayout},
	check:   func(a *audit) { a.judgeLayout(a.judgeStripeCount) },
}

func (a *audit) judgeStripeCount(volume *stack.Volume) (Finding, bool) {
	stripes, disks, role := volume.Device.Stripes(), a.host.DisksOf(volume), a.mainRole(volume)
	if !stripes.Known || len(disks) == 0 {
		return unknown(stripes.Origin), true
	}
	width, partitions := stripes.Value[0].Width, a.partitionsOf(volume)
	finding := Finding{Status: Pass, Got: count(width, "stripe"), Want: "2 or more", Seen: stripes.Origin}
	switch {
	case width > 1:
	case chained(volume.Device):
		finding.Status, finding.Got = Warn, "1 stripe, chained over "+count(len(disks), "disk")
	case len(partitions) > 1:
		finding.Got, finding.Want = "1 of "+count(len(partitions), "data volume partition"), "2 or more stripes or partitions"
	case role.Use() == stack.Log, disks[0].Attachment.Value.SKU.Provisioned(), (role == "oracle-data" || role == "data") && a.spreadOverDisks(role):
		finding.Want = "1 or more"
	case a.host.VM == nil:
		finding.Status, finding.Details = Info, []string{"The storage behind the disk may stripe by itself."}
	case !disks[0].Attachment.Known:
		return unknown(disks[0].Attachment.Origin), true
	default:
		finding.Status = Warn
	}
	return finding, true
}

// chained reports whether the segments of any layer lie on different disks.
func chained(device *stack.Device) bool {
	return slices.ContainsFunc(device.Layers(), func(layer *stack.Device) bool {
		return slices.ContainsFunc(layer.Segments, func(segment stack.Segment) bool {
			return !slices.Equal(disksOfSegment(segment), disksOfSegment(layer.Segments[0]))
		})
	})
}

func disksOfSegment(segment stack.Segment) []string {
	var names []string
	for _, member := range segment.Members {
		names = append(names, member.DiskNames()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a *audit) spreadOverDisks(role stack.Role) bool {
	carrying := 0
	for i := range a.host.Disks {
		if slices.Contains(a.rolesOn(&a.host.Disks[i]), role) {
			carrying++
		}
	}
	return carrying > 1
}

// stripeRange is the stripe sizes that a role accepts, and the one to build.
type stripeRange struct{ least, most, best units.Bytes }

var stripeRanges = map[stack.Role]stripeRange{
	"ase-data":    {64 * units.KiB, 256 * units.KiB, 128 * units.KiB},
	"ase-log":     {4 * units.KiB, 128 * units.KiB, 32 * units.KiB},
	"hana-data":   {256 * units.KiB, 256 * units.KiB, 256 * units.KiB},
	"hana-log":    {64 * units.KiB, 64 * units.KiB, 64 * units.KiB},
	"oracle-data": {64 * units.KiB, 4 * units.MiB, 256 * units.KiB},
	"oracle-log":  {32 * units.KiB, 1 * units.MiB, 128 * units.KiB},
}

// BestStripe is the stripe size to build for a role.
func BestStripe(role stack.Role) units.Bytes { return cmp.Or(stripeRanges[role].best, 128*units.KiB) }

func (r stripeRange) String() string {
	if r.least == r.most {
		return r.best.String()
	}
	return fmt.Sprintf("%s to %s, best %s", r.least, r.most, r.best)
}

var stripeSize = Rule{
	ID:    "stripe-size",
	Title: "The stripe size suits the database's requests",
	Why: "A request that crosses stripes is split, and each piece counts against the IOPS limit. " +
		"With too wide a stripe, one disk does all of a log's work.",
	Verdicts: "It warns outside 64 to 256 KiB for ASE data, above 128 KiB for an ASE log, and at anything but 256 KiB " +
		"for HANA data or 64 KiB for a HANA log on Azure; elsewhere HANA only informs. No size is required for Oracle: " +
		"an unusual one informs. An unstriped volume gets no finding.",
	Sources: []Source{aseGuide, hanaGuide, fieldLayout},
	check: func(a *audit) {
		a.judgeLayout(func(volume *stack.Volume) (Finding, bool) {
			stripes, role := volume.Device.Stripes(), a.mainRole(volume)
			if role.Database() == "" {
				return unknown("the right size depends on the database, which is unknown"), len(volume.Device.DiskNames()) != 1
			}
			if !stripes.Known {
				return unknown(stripes.Origin), len(volume.Device.DiskNames()) != 1
			}
			accepted := stripeRanges[role]
			finding := Finding{Status: Pass, Want: accepted.String(), Seen: stripes.Origin}
			for _, stripe := range stripes.Value {
				if stripe.Width > 1 && finding.Status == Pass {
					if finding.Got = stripe.Chunk.String(); stripe.Chunk < accepted.least || stripe.Chunk > accepted.most {
						finding.Status = Warn
					}
				}
			}
			if finding.Status == Warn && (role.Database() == stack.Oracle || role.Database() == stack.HANA && a.host.VM == nil) {
				finding.Status = Info
			}
			return finding, finding.Got != ""
		})
	},
}

var stripeMembers = Rule{
	ID:       "stripe-members",
	Title:    "The disks of a stripe are alike",
	Why:      "A stripe runs at the pace of its slowest disk, so what the others cost more is lost.",
	Verdicts: "It warns where the disks of one stripe differ in type, tier, provisioned rate or cache mode, and where HANA's data volume partitions differ in speed. Off Azure, different sizes inform.",
	Sources:  []Source{hanaGuide, cachingGuide},
	check: func(a *audit) {
		for _, volume := range a.onDataDisks(stack.Data, stack.Log) {
			finding, applies := a.judgeMembers(volume)
			if lagging, lags := a.judgePartition(volume); lags && finding.Status != Warn {
				finding, applies = lagging, true
			}
			if applies {
				a.onMount(volume.Mount, finding)
			}
		}
	},
}

func (a *audit) judgeMembers(volume *stack.Volume) (finding Finding, applies bool) {
	if stripes := volume.Device.Stripes(); !stripes.Known {
		return unknown(stripes.Origin), len(volume.Device.DiskNames()) != 1
	}
	for _, layer := range volume.Device.Layers() {
		for _, segment := range layer.Segments {
			if disks := a.host.DisksUnder(disksOfSegment(segment)); segment.Width > 1 && len(disks) > 1 {
				if next := a.compareMembers(volume, disks); !applies || next.Status.Compare(finding.Status) < 0 {
					finding, applies = next, true
				}
			}
		}
	}
	return finding, applies
}

func (a *audit) compareMembers(volume *stack.Volume, disks []*stack.Disk) Finding {
	var kinds, modes, labels []string
	finding := Finding{Status: Pass, Want: "equal disks", Seen: "/sys/block"}
	for _, disk := range disks {
		kind, attachment := disk.Size.String(), disk.Attachment.Value
		if a.host.VM != nil {
			rating := a.model.Rate(attachment)
			if !disk.Attachment.Known {
				return unknown(disk.Attachment.Origin)
			}
			otherType := func(other *stack.Disk) bool { return other.Attachment.Value.SKU != attachment.SKU }
			if !rating.Known && (attachment.SKU == "" || !slices.ContainsFunc(disks, otherType)) {
				return unknown(rating.Origin)
			}
			kind, finding.Seen = strings.TrimSpace(string(attachment.SKU)+" "+rating.Value.Tier), disk.Attachment.Origin
			if attachment.Provisioned.Known() {
				kind += " " + attachment.Provisioned.String()
			}
		}
		kinds, modes = append(kinds, kind), append(modes, string(attachment.Caching))
		labels = append(labels, strings.TrimSpace(disk.Label()+" "+kind+" "+string(attachment.Caching)))
	}
	sameKind, sameMode := len(slices.Compact(kinds)) == 1, len(slices.Compact(modes)) == 1
	finding.Got = strings.Join(labels, "; ")
	switch {
	case sameKind && sameMode:
		finding.Got = fmt.Sprintf("%d of %s", len(disks), kinds[0])
	case a.host.VM == nil:
		finding.Status = Info
	case sameKind:
		finding.Status, finding.Fix = Warn, a.alignCaching(disks)
	default:
		finding.Status, finding.Fix = Warn, a.rebuild(volume)
	}
	return finding
}

var stripeSegments = Rule{
	ID:    "stripe-segments",
	Title: "A volume that has grown is striped alike throughout",
	Why:   "A volume extended onto fewer disks is slower in its newest part, where the newest and busiest data lies.",
	Verdicts: "It warns where segments differ in their number of stripes or in stripe size. " +
		"A volume of one segment gets no finding.",
	Sources: []Source{fieldLayout, manual("lvextend", "8")},
	check: func(a *audit) {
		a.judgeLayout(func(volume *stack.Volume) (Finding, bool) {
			stripes := volume.Device.Stripes()
			if !stripes.Known {
				return unknown(stripes.Origin), len(volume.Device.DiskNames()) != 1
			}
			var kinds []string
			for _, stripe := range slices.Backward(stripes.Value) {
				if stripe.Width == 1 {
					kinds = append(kinds, "no stripes")
				} else {
					kinds = append(kinds, fmt.Sprintf("%d stripes of %s", stripe.Width, stripe.Chunk))
				}
			}
			finding := Finding{Status: Pass, Got: "segments with " + prose.List(kinds), Want: "one striping throughout", Seen: stripes.Origin}
			if len(kinds) > 1 {
				finding.Status = Warn
			}
			return finding, slices.ContainsFunc(volume.Device.Layers(), func(layer *stack.Device) bool { return len(layer.Segments) > 1 })
		})
	},
}
