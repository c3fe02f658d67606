package plan

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Plan is what to build or change. All its texts are whole sentences.
type Plan struct {
	Title string
	// Warnings are to be read before anything else.
	Warnings []string
	// Needs restates what was asked, measured and assumed.
	Needs []Remark
	// OfInputs are those of Needs that say what became of the inputs.
	OfInputs []Remark
	Nodes    []*Node
	// Added is true if the nodes' items are what a change adds to the bill.
	Added bool
	// PriceBasis is empty on a platform without prices.
	PriceBasis   string
	Reasons      []Remark
	Alternatives []Alternative
	Operations   []Operation
	// Side is what a vendor plans besides the volumes: nil, or a planreport.Side.
	Side any
	// Assumed is what was filled in, until it is added to Needs.
	Assumed Assumptions
	// SQL is for the database, once the volumes are mounted. SQLClient names the program that takes it.
	SQL       []string
	SQLClient string
	Notes     []string
}

// Remark is a text with the word that it stands under.
type Remark struct{ About, Text string }

// Alternative is another plan, in brief.
type Alternative struct {
	// Flags ask for it, added to the others or in their place.
	Flags string
	// SetsData is true if they give the data's size, which includes the growth.
	SetsData bool
	// What names its VM and data disks, and Gain what it does better or worse.
	What, Gain string
	// More is the added cost of a node per month; it is negative for a saving.
	More stack.Fact[units.Money]
	// Needs are those that it meets.
	Needs Needs
}

// Add puts what was measured into a plan, and warns if its VM has less than was in use.
func (p *Plan) Add(m Measured) {
	p.Needs, p.Warnings = append(p.Needs, m.Remarks...), append(p.Warnings, m.Warnings...)
	p.OfInputs = append(p.OfInputs, m.Remarks...)
	size, known := p.Nodes[0].Model.Size.Value, p.Nodes[0].Model.Size.Known
	if known && size.VCPUs < m.Machine.VCPUs {
		p.Warn("The measured load needs %d vCPUs, and %s has %d.", m.Machine.VCPUs, size.Name, size.VCPUs)
	}
	if known && size.Memory < m.Machine.Memory {
		p.Warn("The measured database needs %s of memory, and %s has %s.", m.Machine.Memory, size.Name, size.Memory)
	}
}

// Warn adds a warning, unless an equal node has.
func (p *Plan) Warn(format string, values ...any) {
	p.Warnings = lists.AppendNew(p.Warnings, fmt.Sprintf(format, values...))
}

// Note adds a note likewise.
func (p *Plan) Note(format string, values ...any) {
	p.Notes = lists.AppendNew(p.Notes, fmt.Sprintf(format, values...))
}

// Reason adds a reason likewise.
func (p *Plan) Reason(about, format string, values ...any) {
	p.Reasons = lists.AppendNew(p.Reasons, Remark{About: about, Text: fmt.Sprintf(format, values...)})
}

// Restate adds to the needs what was measured, the room for growth, and all that was assumed.
func (p *Plan) Restate(r Request) {
	p.Add(r.Measured)
	if r.Needs.Growth > 0 {
		p.Needs = append(p.Needs, Remark{"Growth", fmt.Sprintf("The data's size includes %.0f%% of room.", 100*r.Needs.Growth)})
		for i, other := range p.Alternatives {
			if other.SetsData {
				p.Alternatives[i].Flags += " --growth 0"
			}
		}
	}
	p.Needs = append(p.Needs, slices.Concat(p.Assumed, r.Defaults).Remarks()...)
}

// NoteInputs adds what was passed over in the inputs.
func (p *Plan) NoteInputs(notes []string) {
	for _, note := range notes {
		p.Needs, p.OfInputs = append(p.Needs, Remark{"Inputs", note}), append(p.OfInputs, Remark{"Inputs", note})
	}
}

// Refusal is the error for needs that nothing meets.
type Refusal struct {
	// Limit is what stands in the way.
	Limit string
	// Nearest are changes of the needs that work.
	Nearest []string
}

func (r *Refusal) Error() string {
	lines := []string{"nothing meets these needs: " + r.Limit + "."}
	if len(r.Nearest) > 0 {
		lines = append(lines, "The nearest that works:")
	}
	for _, change := range r.Nearest {
		lines = append(lines, "  "+change)
	}
	return strings.Join(lines, "\n")
}
