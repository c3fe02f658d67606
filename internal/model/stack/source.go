package stack

import (
	"cmp"
	"fmt"
	"time"
)

// Source is one input that a host's facts come from.
type Source struct {
	// Kind is the format in prose, such as "sos archive".
	Kind string
	// Input names the file. It is empty for a live host.
	Input     string
	Collected time.Time
	// FileTime is true if the content has no date, so that Collected is the
	// file's. Copying a file can make that later than the truth.
	FileTime bool
	// Impossible is true if Collected cannot be right, as a date in the future.
	Impossible bool
	// LocalClock is true if Collected is a time of an unknown zone, read as UTC.
	LocalClock bool
	// Repeat counts how often the file has shown the same thing before.
	Repeat int
	// Line is where a table starts, in a text with several.
	Line int
	// Apart is true of what a file says of disks and interfaces apart from their machine.
	Apart bool
	// Lacks says what an input of the kind cannot show, as in "mounts and stripes".
	Lacks string
}

// Dated reports whether the content has a date that can order it among others.
func (s Source) Dated() bool { return !s.FileTime && !s.Impossible }

// File is the source without its place within the file.
func (s Source) File() Source {
	s.Repeat, s.Line, s.Apart = 0, 0, false
	return s
}

// Label names the source in prose, with its date.
func (s Source) Label() string {
	name := cmp.Or(s.Input, s.Kind)
	if s.Line > 0 {
		return fmt.Sprintf("line %d of %s", s.Line, name)
	}
	if s.Repeat > 0 {
		name += fmt.Sprintf(" (entry %d)", s.Repeat+1)
	}
	if s.Collected.IsZero() {
		return name
	}
	return name + " of " + s.Collected.UTC().Format("2006-01-02 15:04 UTC")
}

// Age says in prose how long before now the source was made.
func (s Source) Age(now time.Time) string {
	const day = 24 * time.Hour
	switch age := now.Sub(s.Collected); {
	case s.Collected.IsZero():
		return "of unknown age"
	case age < -time.Hour:
		return "dated in the future"
	case age < 2*time.Hour:
		return "under 2 hours old"
	case age < 2*day:
		return fmt.Sprintf("%d hours old", age/time.Hour)
	default:
		return fmt.Sprintf("%d days old", age/day)
	}
}

// Identity tells a machine from others of its name. Empty fields are unknown.
type Identity struct {
	// BIOSUUID is DMI's product UUID, which a hypervisor knows too.
	BIOSUUID string
	// VMID is the cloud's ID for the VM.
	VMID string
	// Account and Group are the cloud's scopes, within which a VM's name is its own.
	Account, Group string
	// Pasted is true of a host that only its tools' output shows. Lines are its first and last, in a text with several.
	Pasted bool
	Lines  [2]int
}

// DiskRole gives a role to the cloud's disks whose names match a pattern.
type DiskRole struct {
	// Pattern is in lower case, for path.Match. With a slash it is "vm/disk".
	Pattern string
	Role    Role
}
