package runbookreport

import "sapwood/internal/report/view"

var EmptyResult = resultJSON{Envelope: view.NewEnvelope([]view.InputError{}, nil)}
