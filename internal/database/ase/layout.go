package ase

import (
	"sapwood/internal/base/units"
	"sapwood/internal/database/ase/hadr"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
)

var layout = plan.Layout{
	Parts: layoutParts, Backups: func(sid string) string { return "/sybase/" + sid + "/backups" },
	Defaults: func(n *plan.Needs) {
		n.Assume(&n.Log, min(max(n.Data/10, 64*units.GiB), 512*units.GiB), "--log", "a tenth of the data, 64 to 512 GiB")
		n.Assume(&n.Temp, max(n.Data/10, 32*units.GiB), "--temp", "a tenth of the data, at least 32 GiB")
	},
	Optional: []stack.Use{stack.Temp}, Units: &growthUnits, Replicate: hadr.Plan,
}

// largeTemp is the size above which SAP's temp database gets disks of its own.
const largeTemp = 256 * units.GiB

func layoutParts(n plan.Needs) []plan.Part {
	home := "/sybase/" + n.SID
	system := n.Part("system", stack.System, home+"/sybsystem", 8*units.GiB)
	system.Groups[0].Volumes[0].Size = system.Size
	beside := func(use stack.Use, name string, size units.Bytes) {
		_, volume := plan.NewVolume(n.Rules, stack.RoleOf(Kind, use), n.SID, home+"/"+name, "")
		volume.Size = size
		system.Groups[0].Volumes = append(system.Groups[0].Volumes, volume)
		system.Size += size
	}
	beside(stack.System, "sybsecurity", 8*units.GiB)
	beside(stack.System, "sapdiag", 16*units.GiB)
	beside(stack.Temp, "sybtemp", 16*units.GiB)
	var further []plan.Part
	if n.Temp > largeTemp || n.Queue > 0 {
		temp := n.Part("temp", stack.Temp, home+"/saptemp", n.Temp)
		temp.Groups[0].Name = "vg_saptemp"
		further = append(further, temp)
	} else {
		beside(stack.Temp, "saptemp", n.Temp)
	}
	volumes := system.Groups[0].Volumes
	volumes[len(volumes)-1].Size = 0
	if n.Queue > 0 {
		further = append(further, n.Part("queue", stack.Queue, home+"/repdata", n.Queue))
	}
	return append([]plan.Part{
		n.Part("home", stack.Home, home, plan.HomeSize),
		n.Part("data", stack.Data, home+"/sapdata_1", n.Data),
		n.Part("log", stack.Log, home+"/saplog_1", n.Log),
		system,
	}, further...)
}
