package diffreport

import (
	"io"
	"time"

	"sapwood/internal/judge/diff"
	"sapwood/internal/report"
	"sapwood/internal/report/view"
)

type sideJSON struct {
	Name      string    `json:"name"`
	Collected time.Time `json:"collected,omitzero"`
}

type resultJSON struct {
	view.Envelope
	Pairs      []pairJSON `json:"pairs"`
	OnlyFirst  []sideJSON `json:"only_first"`
	OnlySecond []sideJSON `json:"only_second"`
}

type pairJSON struct {
	First    sideJSON       `json:"first"`
	Second   sideJSON       `json:"second"`
	Notes    []string       `json:"notes,omitempty"`
	Changes  []diff.Change  `json:"changes"`
	Ceilings []diff.Ceiling `json:"ceilings,omitempty"`
	Cost     *costJSON      `json:"cost_per_month,omitempty"`
}

type costJSON struct {
	Currency string  `json:"currency"`
	Before   float64 `json:"before"`
	After    float64 `json:"after"`
}

// JSON writes the differences for scripts.
func JSON(w io.Writer, result diff.Result) error {
	document := resultJSON{
		view.NewEnvelope(report.InputErrors(result.Errors), result.Notes), []pairJSON{}, sidesToJSON(result.OnlyFirst...), sidesToJSON(result.OnlySecond...),
	}
	for _, pair := range result.Pairs {
		sides := sidesToJSON(pair.First, pair.Second)
		out := pairJSON{First: sides[0], Second: sides[1], Notes: pair.Notes, Changes: append([]diff.Change{}, pair.Changes...)}
		if outlook := pair.Outlook; outlook != nil {
			if out.Ceilings = outlook.Ceilings; outlook.FirstBill.Known && outlook.SecondBill.Known {
				before, after := outlook.FirstBill.Value, outlook.SecondBill.Value
				out.Cost = &costJSON{before.Currency, view.Rounded(before.Amount, 2), view.Rounded(after.Amount, 2)}
			}
		}
		document.Pairs = append(document.Pairs, out)
	}
	return view.WriteJSON(w, document, view.Literal)
}

func sidesToJSON(sides ...diff.Side) []sideJSON {
	return view.Each(sides, func(side diff.Side) sideJSON { return sideJSON{side.Label, side.Collected} })
}
