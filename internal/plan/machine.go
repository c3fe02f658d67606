package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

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

// SizeNamed finds a VM size, or names the closest ones.
func SizeNamed(figures *catalog.Catalog, name string) (catalog.VMSize, error) {
	if size, ok := figures.VM(name); ok {
		return size, nil
	}
	bare := func(text string) string {
		return strings.NewReplacer("standard", "", "_", "", " ", "").Replace(strings.ToLower(text))
	}
	typed := bare(name[:min(len(name), 64)])
	distance := map[string]int{}
	var names []string
	for _, size := range figures.VMs() {
		names, distance[size.Name] = append(names, size.Name), levenshtein.Distance(typed, bare(size.Name), nil)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(distance[a]-distance[b], strings.Compare(a, b)) })
	return catalog.VMSize{}, fmt.Errorf("the catalog has no VM size %.64q. The closest are %s; --catalog adds others", name, prose.List(names[:3]))
}
