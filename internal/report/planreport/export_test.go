package planreport

import "sapwood/internal/report/view"

// EmptyDocument is the JSON of a plan with nothing but a vendor's side.
func EmptyDocument(side any) any {
	return document{Envelope: view.NewEnvelope([]view.InputError{}, nil), Side: side}
}
