// Package collect turns one input into typed facts. It joins no inputs and
// judges nothing.
package collect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/evidence/parse/keyvalue"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/history"
	"sapwood/internal/model/stack"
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
	// LoadOnly shows no machine, and has only Recordings.
	LoadOnly
)

// Facts is what one input shows of a host.
type Facts struct {
	// View says how much of a machine the input shows.
	View View
	// Source describes the input. Package input fills what a reader leaves empty.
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
	// PlatformGap is the one of Host.Gaps that an export of the VM closes.
	PlatformGap string
	// ComputerName is the host name that Azure gave the VM.
	ComputerName string
	// Recordings are the load over time that the input holds.
	Recordings []*history.Recording
	// ByName is true of pasted text, which knows its machine by no ID.
	ByName bool
	// Prompted is the host in the prompt above a copy of a file. It only chooses among the machines that the copy fits.
	Prompted string
	// Excerpt is set for a host that was pieced together from pasted text.
	Excerpt Excerpt
	// Rivals are its other readings, where its outputs disagree and nothing shows which is newer.
	Rivals []Facts
	// NamedSize is the machine's size as the prose around such text names it.
	NamedSize stack.Fact[string]
	// PassedOver names the parts of the input that no reader took.
	PassedOver []string
	// Payload is for the platform's own join alone. Host is empty where it tells of no single machine.
	Payload any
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
	// Vendors are the databases and platforms to look for.
	Vendors Vendors
	// AskMetadata asks the metadata services even if the firmware names no cloud.
	AskMetadata bool
	// Roles are the user's own database directories.
	Roles map[string]stack.Role
	// DiskRoles are the user's own names of a cloud's disks.
	DiskRoles []stack.DiskRole
	// QueryDatabases runs the read-only scripts through the vendors' clients.
	QueryDatabases bool
	// Replies has, for each line of the mail that is being read, how many replies are newer.
	Replies []int
	// SkipHistory leaves sysstat's files unread.
	SkipHistory bool
}

// Inspection is one look at a running system, live or recorded. Its exported
// methods are what a database's or platform's own collector works with.
type Inspection struct {
	probe.Source
	options Options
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
	in := &Inspection{Source: source, options: options, unseen: map[string][]string{}}
	platform := in.detectPlatform()
	metadata := in.startMetadata(platform)

	host := stack.Host{Name: in.Attribute("/proc/sys/kernel/hostname"), Platform: platform.Name, Inside: true}
	host.Identity.BIOSUUID = in.Attribute("/sys/class/dmi/id/product_uuid")
	in.mounts = in.readMounts()
	in.devices = in.readDevices()
	host.OS = in.operatingSystem()
	host.Fstab = in.readFstab()
	host.Cluster = in.readCluster()
	host.Swap, host.SwapFiles = in.readSwap()
	facts := Facts{View: Inside, DiskRoles: options.DiskRoles, Found: in.findDirectories()}
	in.addConfigured(&facts, options.Roles)
	in.addInstances(&host, &facts)
	in.addUnseenGaps()
	host.Volumes = in.volumes(host.Cluster, facts)

	reply := <-metadata
	facts.PlatformGap = in.addMachine(&host, reply)
	host.Disks = in.disks(&host, reply.cloud)
	facts.PlatformGap = in.addForeign(&host, facts.PlatformGap)
	in.addClaims(&host)
	in.addAliases(&host)
	in.addTuning(&host)
	in.addCounters(&host)
	if platform.Finish != nil && platform.Name == host.Platform {
		platform.Finish(in, &host)
	}
	in.addNames(&host)
	if !options.SkipHistory {
		facts.Recordings = in.readHistory()
	}
	in.addVanishedGap()
	host.Gaps = in.gaps
	facts.Host = host
	return facts
}

// Gap notes, once, what could not be seen.
func (in *Inspection) Gap(format string, arguments ...any) {
	in.gaps = lists.AppendNew(in.gaps, fmt.Sprintf(format, arguments...))
}

// Attribute returns "" for a kernel attribute that cannot be read.
func (in *Inspection) Attribute(name string) string {
	text, _ := in.Probe(probe.Attribute, name)
	return text
}

// Number reads a kernel attribute that holds one.
func (in *Inspection) Number(name string) stack.Fact[int] {
	text, err := in.Probe(probe.Attribute, name)
	if err != nil {
		return stack.Missing[int](Unreadable(name, err))
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 {
		return stack.Missing[int](name + " holds no number")
	}
	return stack.Seen(number, name)
}

// Lines returns no lines for a probe that failed.
func (in *Inspection) Lines(id probe.ID, argument string) []string {
	text, _ := in.Probe(id, argument)
	return splitLines(text)
}

func splitLines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" })
}

// Unreadable says why something is unknown.
func Unreadable(what string, err error) string {
	return fmt.Sprintf("%s could not be read: %v", what, err)
}

func (in *Inspection) operatingSystem() stack.OS {
	release, _ := in.Probe(probe.Settings, "/etc/os-release")
	_, err := in.Probe(probe.Stat, "/run/systemd/system")
	return stack.OS{
		Family:  stack.Linux,
		ID:      keyvalue.Lookup(release, "ID"),
		Version: keyvalue.Lookup(release, "VERSION_ID"),
		Kernel:  in.Attribute("/proc/sys/kernel/osrelease"),
		Systemd: err == nil,
	}
}
