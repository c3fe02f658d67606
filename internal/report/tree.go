package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/judge/check"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

// node is a line of a volume's tree.
type node struct {
	text     string
	children []node
}

func writeVolume(page *term.Page, host check.Host, volume *stack.Volume) {
	var about []string
	for _, role := range volume.Roles() {
		if role.IsDatabase() {
			about = append(about, role.Title())
		}
	}
	if volume.FSType != "" {
		about = append(about, volume.FSType)
	}
	if host.Inferred {
		about = append(about, "inferred from the disks' names")
	}
	if volume.BindSource != "" {
		about = append(about, "bind mount of "+volume.BindSource)
	}
	if title := volume.Mount + "  "; term.Columns(title) <= term.Width/2 {
		page.Text(strong(title), plain(strings.Join(about, ", ")))
	} else {
		page.Text(plain(""), strong(title+strings.Join(about, ", ")))
	}

	tree := node{text: volume.Source}
	if volume.Device != nil {
		tree = deviceNode(host, volume.Device, map[*stack.Device]bool{})
	}
	branches := []node{tree}
	if host.Inferred {
		branches = tree.children
	}
	if vm := vmText(host, volume); vm != "" {
		branches = append(branches, node{text: vm})
	}
	writeNodes(page, "", branches)
	writeCeilings(page, host, volume)
}

func writeNodes(page *term.Page, margin string, nodes []node) {
	for i, n := range nodes {
		branch, below := "├─ ", "│  "
		if i == len(nodes)-1 {
			branch, below = "└─ ", "   "
		}
		page.Hang(faint(margin+branch), faint(margin+below), plain(n.text))
		writeNodes(page, margin+below, n.children)
	}
}

func deviceNode(host check.Host, device *stack.Device, drawn map[*stack.Device]bool) node {
	if disk := host.Disk(device.Name); disk != nil && device.Kind == stack.WholeDisk {
		return node{diskText(host, disk), vsphereNodes(host, disk)}
	}
	name := device.Path
	if device.Kind == stack.LogicalVolume && device.LV != "" {
		name = device.Group + "/" + device.LV
	}
	if drawn[device] {
		return node{text: name + "  (as above)"}
	}
	drawn[device] = true
	about := []string{device.Size.String()}
	for _, segment := range device.Segments {
		if layout := layoutText(device, segment); !slices.Contains(about, layout) {
			about = append(about, layout)
		}
	}
	if len(device.Segments) > 1 {
		about = append(about, fmt.Sprint(len(device.Segments), " segments"))
	}
	n := node{text: name + "  " + strings.Join(about, ", ")}
	members := device.Members()
	slices.SortStableFunc(members, func(a, b *stack.Device) int { return firstLUN(host, a) - firstLUN(host, b) })
	for _, member := range members {
		n.children = append(n.children, deviceNode(host, member, drawn))
	}
	return n
}

func firstLUN(host check.Host, device *stack.Device) int {
	if disks := host.DisksUnder(device.DiskNames()); len(disks) > 0 {
		return disks[0].LUN.Value
	}
	return 0
}

func layoutText(device *stack.Device, segment stack.Segment) string {
	stripes := fmt.Sprintf("%d stripes of %s", segment.Width, segment.Chunk)
	switch {
	case segment.Layout == stack.UnknownLayout:
		return "layout unknown"
	case segment.Layout == stack.Striped && segment.Width > 1:
		return stripes
	case segment.Width > 1:
		return segment.Type + " with " + stripes
	case device.Kind == stack.Partition || device.Kind == stack.Multipath || device.Kind == stack.Crypt:
		return string(device.Kind)
	default:
		return cmp.Or(segment.Type, string(segment.Layout))
	}
}

var diskKindTitles = map[stack.DiskKind]string{stack.OSDisk: "OS disk", stack.TempDisk: "temp disk", stack.DVD: "DVD"}

func diskText(host check.Host, disk *stack.Disk) string {
	var about []string
	if disk.LUN.Known {
		about = append(about, fmt.Sprint("LUN ", disk.LUN.Value))
	} else if title := diskKindTitles[disk.Kind]; title != "" {
		about = append(about, title)
	}
	if attachment := disk.Attachment.Value; disk.Attachment.Known {
		tier := cmp.Or(host.Model.Rate(attachment).Value.Tier, attachment.SKU.Title(), "unknown type")
		if attachment.Size > 0 {
			tier += " of " + attachment.Size.String()
		}
		about = append(about, tier, "cache "+cmp.Or(string(attachment.Caching), "unknown"))
		if attachment.WriteAccelerator.Value {
			about = append(about, "Write Accelerator")
		}
	} else {
		about = append(about, disk.Size.String())
	}
	if disk.QueueDepth.Known {
		about = append(about, fmt.Sprint("queue depth ", disk.QueueDepth.Value))
	}
	if len(disk.Paths) > 1 {
		about = append(about, fmt.Sprint(len(disk.Paths), " paths"))
	}
	return disk.Name + "  " + strings.Join(about, ", ")
}

func vmText(host check.Host, volume *stack.Volume) string {
	if host.VM == nil || volume.Device == nil {
		return ""
	}
	name := "VM " + cmp.Or(host.VM.Size.Value, "of unknown size")
	if remote := host.Model.Size.Value.Rate; remote.Known() {
		return name + "  uncached " + remote.String()
	}
	return name + "  limits unknown"
}

func writeCeilings(page *term.Page, host check.Host, volume *stack.Volume) {
	ceilings, table := host.Ceilings[volume], view.Table{Align: "lrlrl", Tight: true, Indent: "  "}
	row := func(label string, ceiling limits.Ceiling, tone term.Tone) {
		if !ceiling.Exists() {
			return
		}
		iops, throughput := "", ""
		if ceiling.IOPSLimit != "" {
			iops = ceiling.IOPS.String()
		}
		if ceiling.ThroughputLimit != "" {
			throughput = ceiling.Throughput.String()
		}
		table.AddSpans(plain(label+" "), tone.Of(iops), faint(shortLimit(ceiling.IOPSLimit)+" "), tone.Of(throughput), faint(string(ceiling.ThroughputLimit)))
	}
	alone := ceilings.Alone
	row("ceiling", alone, term.Strong)
	row("writes", ceilings.Write, term.Plain)
	if ceilings.Together.Exists() && ceilings.Together.Rate == alone.Rate {
		table.Add(term.Plain, "all busy", "the same")
	} else {
		row("all busy", ceilings.Together, term.Plain)
	}
	row("cache hit", ceilings.CacheHit, term.Plain)
	row("burst", ceilings.Burst, term.Plain)
	table.Write(page)
	label := plain("  ")
	switch why := strings.Join(alone.Unknown.Reasons(), "; "); {
	case host.VM == nil && !alone.Exists() && !volume.IsNFS():
	case volume.IsNFS() && alone.Exists():
		page.Text(label, faint("NFS also counts against the VM's network limit, which is not known."))
	case !alone.Exists():
		page.Text(label, faint("No ceiling is known: "+why+"."))
	case alone.Basis == limits.AtMost:
		page.Text(label, term.Span{Tone: term.Caution, Text: "At most: " + why + "."})
	case alone.Basis == limits.Doubtful || ceilings.CacheHit.Basis == limits.Doubtful || ceilings.Together.Basis == limits.Doubtful:
		page.Text(label, term.Span{Tone: term.Caution, Text: "Doubtful: the figure for the VM's cached limit may be off."})
	}
}

// shortLimit keeps the one ID that is too long for its column within the page.
func shortLimit(id limits.ID) string {
	if id == limits.WriteAcceleratorIOPS {
		return "write-accelerator"
	}
	return string(id)
}
