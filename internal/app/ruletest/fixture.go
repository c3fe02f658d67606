// Package ruletest builds hosts for the tests of rules in any folder, and judges them by all rules.
package ruletest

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
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
	"sapwood/internal/report/emit"
)

// The mounts of ASE's hosts, and the subjects of findings on data and log.
const (
	ASEData    = "/sybase/AS1/sapdata_1"
	ASELog     = "/sybase/AS1/saplog_1"
	OnASEData  = "mount:" + ASEData
	OnASELog   = "mount:" + ASELog
	OnHANAData = "mount:/hana/data"
	OnHANALog  = "mount:/hana/log"
)

// Fixture is a host that is sound until a test changes it.
type Fixture struct {
	*stack.Host
	T testing.TB
}

// New is a production VM of a size, such as "M64s", with its OS disk only.
func New(t testing.TB, size string) Fixture {
	host := layout.Host("Standard_" + size)
	host.Name, host.OS = "dbhost", stack.OS{Family: stack.Linux, ID: "sles", Version: "15.5", Kernel: "5.14.21", Systemd: true}
	host.Inside, host.Fstab = true, stack.Seen[[]stack.FstabEntry](nil, "/etc/fstab")
	vm := host.VM
	vm.Name, vm.Location, host.Identity = "dbhost", "westeurope", stack.Identity{Account: "sub-1", Group: "sap-rg"}
	vm.Own = &azurevm.Facts{
		ResourceGroup: "sap-rg", Subscription: "sub-1", AcceleratedNetworking: stack.Seen([]azurevm.Interface{{Name: "eth0", Accelerated: true}}, "test"),
	}
	vm.OSDisk = stack.Seen(azurevm.Attachment{Name: "os", SKU: azurevm.PremiumSSD, Size: 128 * units.GiB, Caching: azurevm.CacheReadWrite}.Listed(), "test")
	host.Disks = []stack.Disk{{Name: "sda", Kind: stack.OSDisk, Attachment: vm.OSDisk}}
	host.Volumes = []stack.Volume{{
		Mount: "/", FSType: "xfs", Device: &stack.Device{Name: "sda", Path: "/dev/sda", Kind: stack.WholeDisk},
		Usage: stack.Seen(stack.Usage{Used: units.GiB, Available: 9 * units.GiB}, "test"),
	}}
	return Fixture{host, t}
}

// Mount adds a volume on disks of its own, with its line in fstab.
func (f Fixture) Mount(dir string, role stack.Role, spec string, mode azurevm.Caching, stripeKiB units.Bytes) Fixture {
	f.T.Helper()
	disks, err := layout.ParseDisks(spec, catalog.Embedded())
	if err == nil {
		disks, err = layout.WithCaching(disks, mode)
	}
	if err != nil {
		f.T.Fatal(err)
	}
	for i := range disks {
		disks[i].Name = layout.DiskName(len(f.VM.DataDisks.Value) + i)
	}
	directory := DirectoryAt(dir, role)
	group, lv, ok := app.Rules.ConventionalNames(directory)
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

// DirectoryAt is a directory of the system AS1.
func DirectoryAt(dir string, role stack.Role) stack.Directory {
	return stack.Directory{Path: dir, RealPath: dir, Role: role, SID: "AS1"}
}

// Place puts a directory on whichever volume covers it.
func (f Fixture) Place(dir string, role stack.Role) *stack.Directory {
	volume := f.Covering(dir)
	volume.Directories = append(volume.Directories, DirectoryAt(dir, role))
	return &volume.Directories[len(volume.Directories)-1]
}

// LUN returns a data disk's settings, to be changed.
func (f Fixture) LUN(number int) *stack.Attachment {
	return &f.Disk(layout.DiskName(number)).Attachment.Value
}

// Cache sets a data disk's cache mode.
func (f Fixture) Cache(lun int, mode azurevm.Caching) {
	azurevm.Edit(f.LUN(lun), func(disk *azurevm.Attachment) { disk.Caching = mode })
}

// Accelerate switches Write Accelerator on.
func (f Fixture) Accelerate(luns ...int) Fixture {
	for _, number := range luns {
		azurevm.Edit(f.LUN(number), func(disk *azurevm.Attachment) { disk.WriteAccelerator.Value = true })
		f.VM.DataDisks.Value[number] = *f.LUN(number)
	}
	return f
}

// Judge applies all rules.
func (f Fixture) Judge() []rules.Finding {
	return app.Rules.Judge(limits.New(f.Host, catalog.Embedded()))
}

// Finding returns the zero Finding if there is none.
func (f Fixture) Finding(rule, subject string) rules.Finding {
	for _, finding := range f.Judge() {
		if finding.Rule.ID == rule && finding.Subject == subject {
			return finding
		}
	}
	return rules.Finding{}
}

// Script is a finding's fix as a shell script.
func Script(finding rules.Finding) string { return strings.Join(emit.Lines(finding.Fix()), "\n") }

// InOrder demands the parts in the text, one after the other.
func InOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}
