package probe

import (
	"os"
	"strings"

	"sapwood/internal/evidence/parse/cib"
)

// reader is the live side of a probe.
type reader struct {
	// read returns scrubbed text. Unless inChild, it keeps its own deadline.
	read func(argument string) (string, error)
	// inChild is for all that can hang in the kernel, such as a file on NFS.
	inChild bool
}

// readers holds the probes that need nothing of a vendor.
var readers = map[ID]reader{
	Attribute:    {read: scrubbedFile(strings.TrimSpace)},
	SysfsEntries: {read: namesEnding("")},
	SysfsLink:    {read: os.Readlink},
	DeviceLinks:  {read: listLinks},
	Udev:         {read: udevRecord},
	Mountinfo:    {read: scrubbedFile(ScrubMountinfo)},
	DMTable:      {read: dmTable},
	DMPools:      {read: dmPools},
	Fstab:        {inChild: true, read: scrubbedFile(ScrubFstab)},
	Settings:     {inChild: true, read: scrubbedFile(scrubSettings)},
	MountUnits:   {inChild: true, read: namesEnding(".mount")},
	Cluster:      {inChild: true, read: clusterConfig},
	Stat:         {inChild: true, read: stat},
	Entries:      {inChild: true, read: listEntries},
	Space:        {inChild: true, read: space},
	OpenDevices:  {inChild: true, read: openDevices},

	UserLookup:   {inChild: true, read: func(user string) (string, error) { return timeLookup(systemProgram("id"), user, lookupDeadline) }},
	NameServices: {inChild: true, read: scrubbedFile(ScrubNameServices)},
	Memory:       {read: scrubbedFile(ScrubMemory)},

	Boot:         {read: boot},
	HistoryFiles: {inChild: true, read: historyFiles},
	History:      {inChild: true, read: historyFile},

	TunedProfile: {inChild: true, read: scrubbedFile(profileNames.FindString)},
	EFIState:     {inChild: true, read: efiState},
	GRUBPackages: {inChild: true, read: grubPackages},

	AIXHost:       onAIX(func(string) (string, error) { return os.Hostname() }),
	AIXMounts:     onAIX(aixCommands[AIXMounts].read),
	AIXFileSystem: onAIX(aixCommands[AIXFileSystem].read),
	AIXVolume:     onAIX(aixCommands[AIXVolume].read),
	AIXPlacement:  onAIX(aixCommands[AIXPlacement].read),
	AIXDisk:       onAIX(aixCommands[AIXDisk].read),
	AIXAttributes: onAIX(aixCommands[AIXAttributes].read),
}

func scrubbedFile(scrub func(string) string) func(string) (string, error) {
	return func(name string) (string, error) { return readFile(name, scrub) }
}

func namesEnding(suffix string) func(string) (string, error) {
	return func(dir string) (string, error) { return listNames(dir, suffix) }
}

func udevRecord(number string) (string, error) { return readFile("/run/udev/data/b"+number, scrubUdev) }

func dmTable(string) (string, error) {
	table, err := runDMSetup("table")
	return ScrubDMTable(table), err
}

func dmPools(string) (string, error) {
	// Without --noflush, asking makes each pool commit its metadata.
	return runDMSetup("status", "--noflush", "--target", "thin-pool")
}

func clusterConfig(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return AllowedFields(cib.Parse(file))
}
