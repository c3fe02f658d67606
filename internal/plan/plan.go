package plan

import (
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

// Plan is what to build or change. All its texts are whole sentences.
type Plan struct {
	Title string
	// Warnings are to be read before anything else.
	Warnings []string
	// Needs restates what was asked, measured and assumed.
	Needs []Remark
	Nodes []*Node
	// Added is true if the nodes' items are what a change adds to the bill.
	Added bool
	// PriceBasis is empty on a platform without prices.
	PriceBasis   string
	Reasons      []Remark
	Alternatives []Alternative
	// SQL is for isql, once the volumes are mounted.
	SQL   []string
	Notes []string
}

// Remark is a text with the word that it stands under.
type Remark struct{ About, Text string }

// Alternative is another plan, in brief.
type Alternative struct {
	// Flags ask for it, added to the others or in their place. Their --data includes the growth.
	Flags string
	// What names its VM and data disks, and Gain what it does better or worse.
	What, Gain string
	// More is the added cost of a node per month; it is negative for a saving.
	More stack.Fact[units.Money]
	// Needs are those that it meets.
	Needs Needs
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
