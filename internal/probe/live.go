package probe

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sapwood/internal/parse/cib"
)

// Live is the Source for the machine that sapwood runs on. It reads the
// kernel's own file systems itself, and all that can hang through a child.
type Live struct {
	// MetadataURL is the scheme and host of the metadata service.
	MetadataURL string
	worker      worker
}

// Probe implements Source.
func (l *Live) Probe(id ID, argument string) (string, error) {
	return newReply(l.read(id, argument)).result()
}

func (l *Live) read(id ID, argument string) (string, error) {
	switch id {
	case Attribute:
		return readFile(argument, strings.TrimSpace)
	case SysfsEntries:
		return listNames(argument, "")
	case SysfsLink:
		return os.Readlink(argument)
	case DeviceLinks:
		return listLinks(argument)
	case Udev:
		return readFile("/run/udev/data/b"+argument, scrubUdev)
	case Mountinfo:
		return readFile(argument, ScrubMountinfo)
	case DMTable:
		table, err := runDMSetup("table")
		return ScrubDMTable(table), err
	case DMPools:
		// Without --noflush, asking makes each pool commit its metadata.
		return runDMSetup("status", "--noflush", "--target", "thin-pool")
	case Metadata:
		return fetchMetadata(l.MetadataURL, metadataDeadline, firstRetryPause)
	default:
		if added, ok := addedProbe(id); ok && !added.inChild {
			return added.read(argument)
		}
		return l.worker.ask(request{id, argument})
	}
}

// reader is the live side of a probe that has a file of its own.
type reader struct {
	// read returns scrubbed text. Unless inChild, it keeps its own deadline.
	read func(argument string) (string, error)
	// inChild is for all that can hang in the kernel, such as a file on NFS.
	inChild bool
}

func addedProbe(id ID) (reader, bool) {
	for _, readers := range []map[ID]reader{databaseProbes, aixProbes, tuningProbes} {
		if found, ok := readers[id]; ok {
			return found, true
		}
	}
	return reader{}, false
}

// Close ends the child.
func (l *Live) Close() { l.worker.stop() }

// probeInChild runs the probes that touch a disk or a server.
func probeInChild(id ID, argument string) (string, error) {
	switch id {
	case Fstab:
		return readFile(argument, ScrubFstab)
	case Settings:
		return readFile(argument, scrubSettings)
	case MountUnits:
		return listNames(argument, ".mount")
	case Cluster:
		file, err := os.Open(argument)
		if err != nil {
			return "", err
		}
		defer file.Close()
		return allowedFields(cib.Parse(file))
	case Stat:
		return stat(argument)
	case Entries:
		return listEntries(argument)
	case Space:
		return space(argument)
	case DiskHead:
		return diskHead(argument)
	case OpenDevices:
		return openDevices(argument)
	default:
		if added, ok := addedProbe(id); ok {
			return added.read(argument)
		}
		return "", fmt.Errorf("no such probe: %s", id)
	}
}

func readFile(name string, scrub func(string) string) (string, error) {
	content, err := os.ReadFile(name)
	return scrub(string(content)), err
}

func listNames(dir, suffix string) (string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			names = append(names, entry.Name())
		}
	}
	return strings.Join(names, "\n"), err
}

// listLinks gives a line "LINK DEVICE" for each symbolic link below dir.
func listLinks(dir string) (string, error) {
	var lines []string
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil && name == dir {
			return err
		}
		if err == nil && entry.Type() == fs.ModeSymlink {
			if target, err := os.Readlink(name); err == nil {
				lines = append(lines, name+" "+path.Base(target))
			}
		}
		return nil
	})
	return strings.Join(lines, "\n"), err
}
