package diff

import (
	"cmp"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Outlook is what a host delivers and costs on each side, changed or not. It is given where Terraform declares one.
type Outlook struct {
	Ceilings []Ceiling
	// The bills are monthly.
	FirstBill, SecondBill stack.Fact[units.Money]
}

// Ceiling is one volume's, in words. A side that lacks the volume is empty.
type Ceiling struct {
	Mount  string `json:"mount"`
	First  string `json:"first,omitempty"`
	Second string `json:"second,omitempty"`
}

// isAbsent is true of a machine that a plan destroys.
func (s Side) isAbsent() bool { return s.Declared() != nil && s.Declared().Absent }

func outlookOf(first, second Side) *Outlook {
	if first.Declared() == nil && second.Declared() == nil || first.isAbsent() && second.isAbsent() {
		return nil
	}
	outlook := &Outlook{FirstBill: first.Bill(), SecondBill: second.Bill()}
	if second.isAbsent() {
		outlook.SecondBill = stack.Seen(units.Money{Currency: outlook.FirstBill.Value.Currency}, "the plan")
	}
	if first.Inferred != second.Inferred { // mounts on one side, roles on the other
		return outlook
	}
	ceiling := func(side Side, mount string) string {
		if volume := side.Volume(mount); volume != nil && !side.isAbsent() {
			return cmp.Or(ceilingInWords(side.Ceilings[volume].Alone), "unknown")
		}
		return ""
	}
	var mounts []string
	for _, volume := range slices.Concat(first.DatabaseVolumes(), second.DatabaseVolumes()) {
		mounts = lists.AppendNew(mounts, volume.Mount)
	}
	outlook.Ceilings = lists.Map(mounts, func(mount string) Ceiling { return Ceiling{mount, ceiling(first, mount), ceiling(second, mount)} })
	return outlook
}
