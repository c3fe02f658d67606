package maxdb

import (
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
)

var layout = plan.Layout{
	Parts: layoutParts, Backups: func(sid string) string { return root + "/" + sid + "/backup" },
	Defaults: func(n *plan.Needs) { n.Assume(&n.Log, 32*units.GiB, "--log", "") },
}

func layoutParts(n plan.Needs) []plan.Part {
	system := root + "/" + n.SID
	return []plan.Part{
		n.Part("home", stack.Home, root, plan.HomeSize),
		n.Part("data", stack.Data, system+"/sapdata", n.Data),
		n.Part("log", stack.Log, system+"/saplog", n.Log),
	}
}
