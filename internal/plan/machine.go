package plan

import (
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

// Machine is the least that a VM has. A zero side is unknown.
type Machine struct {
	VCPUs  int
	Memory units.Bytes
}

func (m Machine) String() string { return fmt.Sprintf("%d vCPUs and %s of memory", m.VCPUs, m.Memory) }

// examples are Microsoft's machines by the size of the database; the last holds for all larger ones.
// ASE's are from dbms-guide-sapase. The guide for Oracle has none, so its rows are those for AnyDB
// of Microsoft's deployment framework, from configure-extra-disks. Each first row has 256 GiB of disks.
var examples = map[stack.Database][]struct {
	upToGiB, memoryGiB units.Bytes
	vcpus              int
}{
	stack.ASE:    {{256, 32, 4}, {750, 128, 16}, {2000, 432, 64}, {4000, 672, 96}, {0, 1024, 64}},
	stack.Oracle: {{256, 32, 4}, {512, 64, 8}, {1024, 128, 16}, {2048, 256, 32}, {5120, 512, 64}, {20_480, 1024, 64}, {0, 2048, 128}},
}

// exampleMachine is zero for HANA, which is sized by its memory.
func (n Needs) exampleMachine() (machine Machine) {
	for _, row := range examples[n.Database] {
		if machine = (Machine{row.vcpus, row.memoryGiB * units.GiB}); n.Data <= row.upToGiB*units.GiB {
			break
		}
	}
	return machine
}

// memoryPerVCPU is that of the E sizes, which most of Microsoft's examples are.
const memoryPerVCPU = 8 * units.GiB

// assumeMachine takes Microsoft's example. Whoever gives one side has sized the
// machine, so the other then goes no further than in proportion.
func (n *Needs) assumeMachine() []string {
	example := n.exampleMachine()
	why := fmt.Sprintf("Microsoft's example for %s of data", n.Data)
	switch {
	case n.Memory == 0 && n.VCPUs == 0:
		n.Memory, n.VCPUs = example.Memory, example.VCPUs
		return []string{fmt.Sprintf("--memory %s and --vcpus %d (%s)", n.Memory, n.VCPUs, why)}
	case n.Memory == 0:
		if n.Memory = example.Memory; n.VCPUs < example.VCPUs {
			n.Memory, why = min(n.Memory, units.Bytes(n.VCPUs)*memoryPerVCPU), "up to 8 GiB for each vCPU"
		}
		return []string{fmt.Sprintf("--memory %s (%s)", n.Memory, why)}
	case n.VCPUs == 0:
		if n.VCPUs = example.VCPUs; n.Memory < example.Memory {
			n.VCPUs, why = min(n.VCPUs, max(int(n.Memory/memoryPerVCPU), 2)), "up to one for each 8 GiB"
		}
		return []string{fmt.Sprintf("--vcpus %d (%s)", n.VCPUs, why)}
	}
	return nil
}

// AtLeastSmallest raises each known side to that of Microsoft's smallest example.
func (m Machine) AtLeastSmallest() Machine {
	smallest := Needs{Database: stack.Oracle}.exampleMachine()
	if m.VCPUs > 0 {
		m.VCPUs = max(m.VCPUs, smallest.VCPUs)
	}
	if m.Memory > 0 {
		m.Memory = max(m.Memory, smallest.Memory)
	}
	return m
}

// Add puts what was measured into a plan, and warns if its VM has less than was in use.
func (p *Plan) Add(figures *catalog.Catalog, m Measured) {
	p.Needs, p.Warnings = append(p.Needs, m.Remarks...), append(p.Warnings, m.Warnings...)
	size, known := figures.VM(p.Nodes[0].VM.Size.Value)
	if known && size.VCPUs < m.Machine.VCPUs {
		p.Warnings = append(p.Warnings, fmt.Sprintf("The measured load needs %d vCPUs, and %s has %d.", m.Machine.VCPUs, size.Name, size.VCPUs))
	}
	if known && size.Memory < m.Machine.Memory {
		p.Warnings = append(p.Warnings, fmt.Sprintf("The measured database needs %s of memory, and %s has %s.", m.Machine.Memory, size.Name, size.Memory))
	}
}
