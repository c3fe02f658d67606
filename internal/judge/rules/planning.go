package rules

import (
	"cmp"
	"path"
	"regexp"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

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

// aseNames holds the group and the volume's stem for each directory of an ASE instance.
var aseNames = map[string][2]string{
	"sapdata": {"vg_sapdata", "lv_sapdata"}, "saplog": {"vg_saplog", "lv_saplog"},
	"sybsecurity": {"vg_asedata", "lv_asesec"}, "sybsystem": {"vg_asedata", "lv_asesyst"},
	"saptemp": {"vg_asedata", "lv_saptemp"}, "sybtemp": {"vg_asedata", "lv_asetemp"}, "sapdiag": {"vg_asedata", "lv_asediag"},
	"repdata": {"vg_asehadr", "lv_repdata"}, "backups": {"vg_backups", "lv_backups"},
}

var numberedDirectory = regexp.MustCompile(`^([a-z]+)(_\d+)?$`)

// ConventionalNames gives the volume group and logical volume of an ASE directory.
func ConventionalNames(directory stack.Directory) (group, lv string, ok bool) {
	if directory.Role.Database() != stack.ASE || directory.SID == "" {
		return "", "", false
	}
	if directory.Role.Use() == stack.Home {
		return "vg_ase", "lv_ase" + directory.SID, true
	}
	match := numberedDirectory.FindStringSubmatch(path.Base(directory.Path))
	if match == nil {
		return "", "", false
	}
	names, ok := aseNames[match[1]]
	return names[0], names[1] + directory.SID + match[2], ok
}
