package oracle

import (
	"path"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
)

var layout = plan.Layout{
	Parts: layoutParts, Backups: func(sid string) string { return "/oracle/" + sid + "/backups" },
	Defaults: func(n *plan.Needs) {
		n.Assume(&n.Log, 32*units.GiB, "--log", "")
		n.Assume(&n.Archive, n.ArchiveSize(), "--archive", "a tenth of the data, 4 hours of redo, at least 128 GiB")
	},
	Optional: []stack.Use{stack.Archive}, Demands: demandsIn,
	Variants: []plan.Variant{{Flag: "asm", Usage: "Oracle: disk groups in place of file systems", Of: onASM}},
	IsMirror: func(volume *stack.Volume) bool {
		return strings.HasPrefix(strings.ToLower(path.Base(volume.Mount)), "mirrlog")
	},
}

// layoutParts pairs the redo logs crosswise, so that no log shares a disk with its mirror.
func layoutParts(n plan.Needs) []plan.Part {
	home := "/oracle/" + n.SID
	redo := n.Part("redo", stack.Log, "", max(n.Log, 2*units.GiB))
	redo.Groups = nil
	for _, pair := range [][2]string{{"A", "B"}, {"B", "A"}} {
		_, original := plan.NewVolume(n.Rules, redo.Role, n.SID, home+"/origlog"+pair[0], "lv_origlog"+pair[0])
		_, mirror := plan.NewVolume(n.Rules, redo.Role, n.SID, home+"/mirrlog"+pair[1], "lv_mirrlog"+pair[1])
		original.Size = redo.Size / 2 / units.GiB * units.GiB
		redo.Groups = append(redo.Groups, plan.Group{Name: "vg_oracle_redo" + pair[0], Volumes: []plan.Volume{original, mirror}})
	}
	return []plan.Part{
		n.Part("home", stack.Home, home, plan.HomeSize),
		n.Part("data", stack.Data, home+"/sapdata1", n.Data),
		redo,
		n.Part("archive", stack.Archive, home+"/oraarch", n.ArchiveSize()),
	}
}
