// Package collect turns one input into typed facts. It joins no inputs and
// judges nothing.
package collect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/evidence/parse/keyvalue"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azureexport"
	"sapwood/internal/platform/vsphere/vsphereexport"
)

// View is the side from which an input sees a machine.
type View int

// The views.
const (
	// Fragment is an input that names no machine, such as a database's output or a log.
	Fragment View = iota
	// Inside is the operating system's view.
	Inside
	// Outside is the view of Azure or vSphere.
	Outside
)

// Facts is what one input shows of a host.
type Facts struct {
	// View says how much of a machine the input shows.
	View View
	// Source describes the input. Package recognise fills what a reader leaves empty.
	Source stack.Source
	// Host lacks roles and the disks' attachments. Its volumes are all
	// visible mounts, those of the kernel's own file systems too.
	Host stack.Host
	// Found are the database directories that their names gave away.
	Found []FoundDirectory
	// Overrides are the paths of Options.Roles that exist.
	Overrides []stack.Directory
	// Configured are the places that hold their files.
	Configured []stack.Directory
	// DiskRoles repeats Options.DiskRoles.
	DiskRoles []stack.DiskRole
	// AzureGap is the one of Host.Gaps that an export of the VM closes.
	AzureGap string
	// ComputerName is the host name that Azure gave the VM.
	ComputerName string
	// NICs are the IDs of the VM's network interfaces.
	NICs []string
	// PassedOver names the parts of the input that no reader took.
	PassedOver []string
	// Resources is set, and Host is empty, for the part of an export that is no VM.
	Resources *azureexport.Export
	// Inventory is set, and Host is empty, for what vSphere says of any number of VMs.
	Inventory *vsphereexport.Inventory
}

// Directories lists the configured directories, then those that were found.
func (f *Facts) Directories() []stack.Directory {
	directories := slices.Clone(f.Configured)
	for _, found := range f.Found {
		directories = append(directories, found.Directory)
	}
	return directories
}

// Options say what to look at beyond the usual.
type Options struct {
	// AskMetadata asks the metadata service even if DMI does not say Azure.
	AskMetadata bool
	// Roles are the user's own database directories.
	Roles map[string]stack.Role
	// DiskRoles are the user's own names of Azure disks.
	DiskRoles []stack.DiskRole
	// QueryDatabases runs the read-only scripts through the vendors' clients.
	QueryDatabases bool
}

// linux holds what the parts of one collection share.
type linux struct {
	source  probe.Source
	gaps    []string
	devices *deviceGraph
	mounts  mountTable
	// hung lists the mounts that stopped answering; they are not asked again.
	hung []string
	// unseen lists the directories that could not be searched, by the cause.
	unseen map[string][]string
	// rawDevices are the block devices that database directories link to.
	rawDevices []*stack.Device
}

// Host collects a Linux or AIX host, live or recorded.
func Host(source probe.Source, options Options) Facts {
	if facts, ok := aix(source, options); ok {
		facts.View, facts.Host.Inside = Inside, true
		return facts
	}
	return Linux(source, options)
}

// Linux collects a Linux host, live or recorded.
func Linux(source probe.Source, options Options) Facts {
	l := &linux{source: source, unseen: map[string][]string{}}
	platform := l.platform()
	metadata := l.startMetadata(platform == stack.Azure || options.AskMetadata)

	host := stack.Host{Name: l.attribute("/proc/sys/kernel/hostname"), Platform: platform, Inside: true}
	host.Identity.BIOSUUID = l.attribute("/sys/class/dmi/id/product_uuid")
	l.mounts = l.readMounts()
	l.devices = l.readDevices()
	host.OS = l.operatingSystem()
	host.Fstab = l.readFstab()
	host.Cluster = l.readCluster()
	host.Swap = l.readSwap()
	facts := Facts{View: Inside, DiskRoles: options.DiskRoles, Found: l.findDirectories()}
	l.addConfigured(&facts, options.Roles)
	l.addDatabases(&host, &facts, options)
	l.addUnseenGaps()
	host.Volumes = l.volumes(host.Cluster, facts)

	facts.AzureGap = l.addAzure(&host, <-metadata)
	host.Disks = l.disks(&host)
	l.addClaims(&host)
	l.addOracle(&host)
	l.addTuning(&host)
	l.addGuest(&host)
	l.addVanishedGap()
	host.Gaps = l.gaps
	facts.Host = host
	return facts
}

func (l *linux) gap(format string, arguments ...any) {
	if text := fmt.Sprintf(format, arguments...); !slices.Contains(l.gaps, text) {
		l.gaps = append(l.gaps, text)
	}
}

// attribute returns "" for a kernel attribute that cannot be read.
func (l *linux) attribute(name string) string {
	text, _ := l.source.Probe(probe.Attribute, name)
	return text
}

func (l *linux) number(name string) stack.Fact[int] {
	text, err := l.source.Probe(probe.Attribute, name)
	if err != nil {
		return stack.Missing[int](unreadable(name, err))
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 {
		return stack.Missing[int](name + " holds no number")
	}
	return stack.Seen(number, name)
}

// lines returns no lines for a probe that failed.
func (l *linux) lines(id probe.ID, argument string) []string {
	text, _ := l.source.Probe(id, argument)
	return splitLines(text)
}

func splitLines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func unreadable(what string, err error) string {
	return fmt.Sprintf("%s could not be read: %v", what, err)
}

// azureAssetTag is the chassis asset tag of every Azure VM.
const azureAssetTag = "7783-7084-3265-9085-8269-3286-77"

func (l *linux) platform() stack.Platform {
	switch {
	case l.attribute("/sys/class/dmi/id/chassis_asset_tag") == azureAssetTag:
		return stack.Azure
	case strings.HasPrefix(l.attribute("/sys/class/dmi/id/sys_vendor"), "VMware"):
		return stack.VMware
	default:
		return stack.OtherPlatform
	}
}

func (l *linux) operatingSystem() stack.OS {
	release, _ := l.source.Probe(probe.Settings, "/etc/os-release")
	_, err := l.source.Probe(probe.Stat, "/run/systemd/system")
	return stack.OS{
		Family:  stack.Linux,
		ID:      keyvalue.Lookup(release, "ID"),
		Version: keyvalue.Lookup(release, "VERSION_ID"),
		Kernel:  l.attribute("/proc/sys/kernel/osrelease"),
		Systemd: err == nil,
	}
}
