package input

import (
	"bytes"
	"io"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/nmon"
	"sapwood/internal/evidence/parse/prometheus"
	"sapwood/internal/model/history"
)

// MonitorFormats are the histories of the monitors that run on any platform.
var MonitorFormats = []Format{
	{Name: nmon.Kind, Shape: Streamed, Starts: nmon.Recognise, Stream: readNmon},
	JSONHistory(prometheus.Kind, prometheus.Recognise, prometheus.Parse),
}

// JSONHistory is streamed where it starts a file, and is also found among other text.
func JSONHistory(name string, starts func(head []byte) bool, read func(io.Reader) ([]*history.Recording, error)) Format {
	stream := streamed(read)
	return Format{Name: name, Shape: Document, Starts: starts, Stream: stream, Read: func(text []byte, options collect.Options) ([]collect.Facts, bool, error) {
		if !starts(text) {
			return nil, false, nil
		}
		facts, err := stream(bytes.NewReader(text), options)
		return facts, true, err
	}}
}
