package emit

import (
	_ "embed"
	"fmt"
	"io"
	"regexp"
	"text/template"

	"sapwood/internal/base/units"
	"sapwood/internal/report/view/term"
)

// HostLayout is the storage that the host script builds. It knows no platform:
// Finder says how this one names its disks.
type HostLayout struct {
	Finder DiskFinder
	// Groups are built in this order, so a mount follows the one above it.
	Groups []VolumeGroup
}

// DiskFinder turns a disk's ID into a device. All ways that find one must agree.
type DiskFinder struct {
	// Noun stands before an ID in messages, as in "LUN".
	Noun string
	// Links are beginnings of paths under /dev, which the ID completes.
	Links []string
	// NVMeModel, if set, also finds the namespace ID+NVMeOffset of that controller model.
	NVMeModel  string
	NVMeOffset int
	// SCSIDriver, if set, also finds the target ID on any controller with that driver.
	SCSIDriver string
}

// GroupWork is what happens to a volume group.
type GroupWork string

// The kinds of work. Each is a function of the script.
const (
	// CreateGroup makes a group of blank disks.
	CreateGroup GroupWork = "new_group"
	// ExtendGroup adds blank disks to a group that exists.
	ExtendGroup GroupWork = "add_to_group"
	// ResizeGroup takes up the space that the group's disks have gained.
	ResizeGroup GroupWork = "resize_in_group"
)

// VolumeGroup is a set of equal disks, with the volumes that are striped over all of them.
type VolumeGroup struct {
	Name     string
	Work     GroupWork
	Disks    []string
	DiskSize units.Bytes
	// Stripe is ignored on one disk.
	Stripe     units.Bytes
	Volumes    []LogicalVolume
	Extensions []Extension
}

// LogicalVolume is a new volume with XFS, a mount and a line in fstab.
type LogicalVolume struct {
	Name, Mount string
	// Size is zero for all that is left on the disks.
	Size units.Bytes
	// Like is a directory whose owner and mode the new one gets, if any.
	Like string
}

// Extension enlarges a mounted volume and its file system.
type Extension struct {
	Name, Mount string
	// UUID is the file system's, by which the script knows that it is on the right host.
	UUID string
	Size units.Bytes
}

// The script puts names into LVM's paths and fstab's fields, where quotes do not help.
var (
	lvmName   = regexp.MustCompile(`^\w[\w.+-]*$`)
	mountPath = regexp.MustCompile(`^(/\w[\w.+-]*)+$`)
)

// ScriptFuncs quote texts and round sizes in a script's template.
var ScriptFuncs = template.FuncMap{
	"sh": ShellLiteral, "ps": PowerShellLiteral, "comment": term.Clean,
	"gib": func(size units.Bytes) int64 { return size.CeilIn(units.GiB) },
	"mib": func(size units.Bytes) int64 { return size.CeilIn(units.MiB) },
	"kib": func(size units.Bytes) int64 { return size.CeilIn(units.KiB) },
}

//go:embed script_host.tmpl
var hostTemplate string

var hostScript = template.Must(template.New("").Funcs(ScriptFuncs).Parse(hostTemplate))

// HostScript writes the script that builds a layout, as root on the host.
func HostScript(w io.Writer, title string, layout HostLayout) error {
	script := struct {
		HostLayout
		Title                                         string
		Adds, ExtendsGroup, Resizes, Creates, Extends bool
	}{HostLayout: layout, Title: title}
	for _, group := range layout.Groups {
		if err := group.checkNames(); err != nil {
			return err
		}
		script.Adds = script.Adds || group.Work != ResizeGroup
		script.Resizes = script.Resizes || group.Work == ResizeGroup
		script.ExtendsGroup = script.ExtendsGroup || group.Work == ExtendGroup
		script.Creates = script.Creates || len(group.Volumes) > 0
		script.Extends = script.Extends || len(group.Extensions) > 0
	}
	return hostScript.Execute(w, script)
}

func (g VolumeGroup) checkNames() error {
	names := []string{g.Name}
	for _, volume := range g.Volumes {
		if !mountPath.MatchString(volume.Mount) {
			return fmt.Errorf("the host script takes only plain mount points, not %q", volume.Mount)
		}
		names = append(names, volume.Name)
	}
	for _, extension := range g.Extensions {
		names = append(names, extension.Name)
	}
	for _, name := range names {
		if !lvmName.MatchString(name) {
			return fmt.Errorf("%q is no name for LVM", name)
		}
	}
	return nil
}
