package explain

import "sapwood/internal/model/measure"

// The reasons for which something that was read plays no part in a verdict.
const (
	// OtherMachine is for a host that the run was not made on.
	OtherMachine measure.Reason = "other-machine"
	// OtherDisks is for fio's counters of disks that are not the volume's.
	OtherDisks measure.Reason = "other-disks"
	// UnknownDisk is for rows of disks that the host lacks.
	UnknownDisk measure.Reason = "unknown-disk"
	// NoVolume is for rows of disks under no mounted volume.
	NoVolume measure.Reason = "no-volume"
	// Overridden is for what a stored result says of itself, where a flag says otherwise.
	Overridden measure.Reason = "overridden"
	// IdleFlag is for a flag that has no bearing on the run.
	IdleFlag measure.Reason = "idle-flag"
)

// Unused is a part of the inputs or flags that a verdict does not rest on.
type Unused struct {
	Reason measure.Reason
	Names  []string
	Text   string
}

func (v *Verdict) passOver(reason measure.Reason, names []string, text string) {
	v.Unused = append(v.Unused, Unused{reason, names, text})
}
