package rules_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
	"sapwood/internal/report/emit"
)

const (
	none      = stack.CacheNone
	readOnly  = stack.CacheReadOnly
	readWrite = stack.CacheReadWrite

	aseData = "/sybase/AS1/sapdata_1"
	aseLog  = "/sybase/AS1/saplog_1"
)

// fixture is a host that is sound until a test changes it.
type fixture struct {
	*stack.Host
	t testing.TB
}

func newFixture(t testing.TB, size string) fixture {
	host := layout.Host("Standard_" + size)
	host.Name, host.Production, host.OS = "dbhost", true, stack.OS{Family: stack.Linux, ID: "sles", Version: "15.5", Kernel: "5.14.21", Systemd: true}
	host.Inside, host.Fstab = true, stack.Seen[[]stack.FstabEntry](nil, "/etc/fstab")
	vm := host.VM
	vm.Name, vm.ResourceGroup, vm.Subscription, vm.Location = "dbhost", "sap-rg", "sub-1", "westeurope"
	vm.OSDisk = stack.Seen(stack.Attachment{Name: "os", SKU: stack.PremiumSSD, Size: 128 * units.GiB, Caching: readWrite}, "test")
	vm.AcceleratedNetworking = stack.Seen([]stack.Interface{{Name: "eth0", Accelerated: true}}, "test")
	host.Disks = []stack.Disk{{Name: "sda", Kind: stack.OSDisk, Attachment: vm.OSDisk}}
	host.Volumes = []stack.Volume{{
		Mount: "/", FSType: "xfs", Device: &stack.Device{Name: "sda", Path: "/dev/sda", Kind: stack.WholeDisk},
		Usage: stack.Seen(stack.Usage{Used: units.GiB, Available: 9 * units.GiB}, "test"),
	}}
	return fixture{host, t}
}

// mount adds a volume on disks of its own, with its line in fstab.
func (f fixture) mount(dir string, role stack.Role, spec string, mode stack.Caching, stripeKiB units.Bytes) fixture {
	f.t.Helper()
	disks, err := layout.ParseDisks(spec, catalog.Embedded())
	if err == nil {
		disks, err = layout.WithCaching(disks, mode)
	}
	if err != nil {
		f.t.Fatal(err)
	}
	for i := range disks {
		disks[i].Name = layout.DiskName(len(f.VM.DataDisks.Value) + i)
	}
	directory := directoryAt(dir, role)
	group, lv, ok := rules.ConventionalNames(directory)
	if !ok {
		group, lv = "vg_"+path.Base(dir), "lv"
	}
	layout.Add(f.Host, layout.Volume{Mount: dir, Disks: disks, Stripe: stripeKiB * units.KiB, Group: group, LV: lv, Directories: []stack.Directory{directory}})
	volume := f.Volume(dir)
	for _, disk := range f.DisksOf(volume) {
		disk.Link = fmt.Sprint("/dev/disk/azure/scsi1/lun", disk.LUN.Value)
	}
	volume.Usage, volume.Owner = f.Volume("/").Usage, stack.Seen(stack.NoOwner, "")
	f.Fstab.Value = append(f.Fstab.Value, stack.FstabEntry{
		Line: len(f.Fstab.Value) + 1, Source: volume.Source, Target: dir, Mount: dir, FSType: "xfs",
		Options: []string{"defaults"}, Device: stack.Seen(volume.Device, ""),
	})
	return f
}

func directoryAt(dir string, role stack.Role) stack.Directory {
	return stack.Directory{Path: dir, RealPath: dir, Role: role, SID: "AS1"}
}

// place puts a directory on whichever volume covers it.
func (f fixture) place(dir string, role stack.Role) *stack.Directory {
	volume := f.Covering(dir)
	volume.Directories = append(volume.Directories, directoryAt(dir, role))
	return &volume.Directories[len(volume.Directories)-1]
}

func (f fixture) lun(number int) *stack.Attachment {
	return &f.Disk(layout.DiskName(number)).Attachment.Value
}

func (f fixture) accelerate(luns ...int) fixture {
	for _, number := range luns {
		f.lun(number).WriteAccelerator.Value = true
		f.VM.DataDisks.Value[number].WriteAccelerator.Value = true
	}
	return f
}

// ase has data on LUNs 0 to 2 and the log on LUN 3.
func ase(t testing.TB) fixture {
	return newFixture(t, "E64s_v3").mount(aseData, "ase-data", "3xP30", readOnly, 128).mount(aseLog, "ase-log", "P20", none, 0)
}

// hana has data on LUNs 0 to 3 and the log on LUNs 4 to 6.
func hana(t testing.TB) fixture {
	return newFixture(t, "M64s").mount("/hana/data", "hana-data", "4xP15", none, 256).
		mount("/hana/log", "hana-log", "3xP15", none, 64).accelerate(4, 5, 6)
}

func (f fixture) judge() []rules.Finding {
	return app.Rules.Judge(limits.New(f.Host, catalog.Embedded()))
}

// finding returns the zero Finding if there is none.
func (f fixture) finding(rule, subject string) rules.Finding {
	for _, finding := range f.judge() {
		if finding.Rule.ID == rule && finding.Subject == subject {
			return finding
		}
	}
	return rules.Finding{}
}

func script(finding rules.Finding) string { return strings.Join(emit.Lines(finding.Fix), "\n") }

// inOrder demands the parts in the text, one after the other.
func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}
