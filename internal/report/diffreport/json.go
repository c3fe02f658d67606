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
	First   sideJSON      `json:"first"`
	Second  sideJSON      `json:"second"`
	Notes   []string      `json:"notes,omitempty"`
	Changes []diff.Change `json:"changes"`
}

// JSON writes the differences for scripts.
func JSON(w io.Writer, result diff.Result) error {
	document := resultJSON{
		view.NewEnvelope(report.InputErrors(result.Errors), result.Notes), []pairJSON{}, sidesToJSON(result.OnlyFirst...), sidesToJSON(result.OnlySecond...),
	}
	for _, pair := range result.Pairs {
		sides := sidesToJSON(pair.First, pair.Second)
		document.Pairs = append(document.Pairs, pairJSON{sides[0], sides[1], pair.Notes, append([]diff.Change{}, pair.Changes...)})
	}
	return view.WriteJSON(w, document, view.Literal)
}

func sidesToJSON(sides ...diff.Side) []sideJSON {
	return view.Each(sides, func(side diff.Side) sideJSON { return sideJSON{side.Label, side.Collected} })
}
