package archive

import (
	"fmt"
	"io"
	"strings"

	"sapwood/internal/units"
)

// The limits of an archive. docs/landscape.md states them.
const (
	maxUnpacked = 8 * units.GiB
	maxMembers  = 1_000_000
	// Past freelyUnpacked, an archive may be maxRatio times its packed size.
	// Logs shrink to a fiftieth, and a file made to unpack without end to far less.
	freelyUnpacked = 128 * units.MiB
	maxRatio       = 250

	// These bound the files that are kept, and so the memory and time to parse them.
	maxKept      = 64 * units.MiB
	maxKeptLines = 1_000_000
	maxLine      = units.MiB
	maxDevices   = 10_000
	maxMounts    = 10_000
)

// refusal is an error about an archive that is intact.
type refusal struct{ error }

func refusef(format string, arguments ...any) error { return refusal{fmt.Errorf(format, arguments...)} }

var (
	errTooLarge = refusef("it unpacks to more than the limit of %s: unpack it, and name the folder", maxUnpacked)
	errTooMany  = refusef("it holds more than the limit of %d files", maxMembers)
)

// counter counts the bytes that are read.
type counter struct {
	io.Reader
	size units.Bytes
}

func (c *counter) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	c.size += units.Bytes(n)
	return n, err
}

// unpacking ends a stream that outgrows its limits, be it in files or in headers.
type unpacking struct {
	counter
	packed *counter
}

func (u *unpacking) Read(buffer []byte) (int, error) {
	switch {
	case u.size > maxUnpacked:
		return 0, errTooLarge
	case u.size > freelyUnpacked+maxRatio*u.packed.size:
		return 0, refusef("it unpacks to more than the limit of %d times its size: unpack it, and name the folder", maxRatio)
	}
	return u.counter.Read(buffer)
}

// count charges a text that is kept, which takes a line at least.
func (c *content) count(text string) error {
	c.size += units.Bytes(len(text))
	for line := range strings.Lines(text) {
		if c.lines++; units.Bytes(len(line)) > maxLine {
			return refusef("one of its files about storage has a line longer than the limit of %s", maxLine)
		}
	}
	if c.size > maxKept || c.lines > maxKeptLines {
		return refusef("its files about storage are larger than the limit of %s or %d lines", maxKept, maxKeptLines)
	}
	return nil
}

// checkTables refuses tables whose rows are compared with each other.
func (c *content) checkTables(devices deviceSet) error {
	if len(devices) > maxDevices || strings.Count(c.files["/proc/mdstat"], "[") > 4*maxDevices {
		return refusef("it lists more than the limit of %d block devices", maxDevices)
	}
	for name, text := range c.files {
		if (name == "/etc/fstab" || strings.Contains(name, "/mount")) && strings.Count(text, "\n") > maxMounts {
			return refusef("its %s has more than the limit of %d lines", name, maxMounts)
		}
	}
	return nil
}
