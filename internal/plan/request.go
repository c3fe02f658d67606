package plan

import (
	"fmt"

	"sapwood/internal/base/units"
)

// Machine is the least that a VM has. A zero side is unknown.
type Machine struct {
	VCPUs  int
	Memory units.Bytes
}

func (m Machine) String() string { return fmt.Sprintf("%d vCPUs and %s of memory", m.VCPUs, m.Memory) }

// Place is one VM: what it is called, and where it stands.
type Place struct {
	Name, Group, Account string
	// Region is Azure's short name, such as westeurope.
	Region string
	// Zone is empty for a VM outside the zones, as in an availability set.
	Zone, Set string
}

func (p Place) String() string {
	switch {
	case p.Zone != "":
		return p.Region + ", zone " + p.Zone
	case p.Set != "":
		return p.Region + ", availability set " + p.Set
	}
	return p.Region + ", no zone"
}
