package report

import "sapwood/internal/report/view"

// The documents whose schemas are published, when empty.
var (
	EmptyResult = resultJSON{Envelope: view.NewEnvelope(InputErrors(nil), nil)}
	EmptyManual = manualJSON{}
)
