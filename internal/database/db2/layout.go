package db2

import (
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
)

// layout has the mounts of Microsoft's dbms-guide-ibm.
var layout = plan.Layout{
	Parts: layoutParts, Backups: func(sid string) string { return root + "/" + sid + "/backup" },
	Defaults: func(n *plan.Needs) {
		n.Assume(&n.Log, min(max(n.Data/10, 64*units.GiB), 512*units.GiB), "--log", "a tenth of the data, 64 to 512 GiB")
		n.Assume(&n.Temp, max(n.Data/8, 64*units.GiB), "--temp", "an eighth of the data, at least 64 GiB")
		n.Assume(&n.Archive, n.ArchiveSize(), "--archive", "a tenth of the data, 4 hours of log, at least 128 GiB")
	},
	Optional: []stack.Use{stack.Temp, stack.Archive}, EvenData: true,
}

func layoutParts(n plan.Needs) []plan.Part {
	system := root + "/" + n.SID
	return []plan.Part{
		n.Part("home", stack.Home, root, plan.HomeSize),
		n.Part("data", stack.Data, system+"/sapdata", n.Data),
		n.Part("log", stack.Log, system+"/log_dir", n.Log),
		n.Part("temp", stack.Temp, system+"/saptmp", n.Temp),
		n.Part("archive", stack.Archive, system+"/offline_log_dir", n.ArchiveSize()),
	}
}
