package stack

import "cmp"

// Declared is a machine as a plan or state of Terraform has it. Copies of the host share it.
type Declared struct {
	Machine Resource
	// Planned is true of a plan, and false of a state.
	Planned bool
	// Absent is true if there is no machine to judge: the plan destroys it, or the host only stands for disks that have none.
	Absent bool
	// Disks are the data disks by LUN.
	Disks map[int]DeclaredDisk
	// Open are the disks that may or may not be this machine's.
	Open []OpenDisk
	// Prior are the data disks before the plan, and Losses what it does to them.
	Prior  []Attachment
	Losses []Loss
	// Ends is what the plan does to the machine itself, if it destroys or replaces it. Its Disk and Role are unset.
	Ends *Loss
	// Own is what only its cloud has, in a type of that platform's.
	Own any
}

// Resource is a place in a configuration.
type Resource struct {
	Address string
	// Block names a nested block in prose, or is empty.
	Block string
	// New is true if the plan creates it, and Kept if it leaves it as it is.
	New, Kept bool
}

func (r Resource) String() string {
	if r.Block == "" {
		return r.Address
	}
	return r.Address + " (" + r.Block + ")"
}

// DeclaredDisk says where a disk and its attachment are declared. Disk is zero if the document does not say.
type DeclaredDisk struct {
	Disk, Attachment Resource
	// Own is what only its cloud has, in a type of that platform's.
	Own any
}

// OpenDisk is a disk or an attachment whose other end is not known.
type OpenDisk struct {
	DeclaredDisk
	// Why is what the document leaves open.
	Why         string
	HoldsWrites bool
}

// Fate is what a plan does to a disk that exists.
type Fate string

// The fates.
const (
	Destroyed Fate = "destroyed"
	Replaced  Fate = "replaced"
	// Detached keeps the data, even if the disk comes back later in the same run.
	Detached Fate = "detached"
)

// Loss is a disk that a plan takes from its machine.
type Loss struct {
	Resource Resource
	// Disk is the index in Declared.Prior.
	Disk int
	Fate Fate
	// Because gives the plan's reason, and Undo the clauses that say what would undo it.
	Because string
	Undo    []string
	// Suspect is true of storage that is taken for a database's unless something shows otherwise.
	Suspect bool
	// Role is unknown if nothing shows what lies on the disk.
	Role Fact[Role]
}

// Place is the attachment, or the disk if it has none.
func (d DeclaredDisk) Place() Resource { return cmp.Or(d.Attachment, d.Disk) }

// Declared is nil unless a plan or a state of Terraform shows the host.
func (h *Host) Declared() *Declared {
	if h.VM == nil {
		return nil
	}
	return h.VM.Declared
}
