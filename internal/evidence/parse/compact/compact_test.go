package compact

import (
	"testing"
	"time"

	"sapwood/internal/model/history"
)

func FuzzDecode(f *testing.F) {
	r := &history.Recording{}
	r.Of(history.Device{Number: "8:32"}).Set(history.Requests, r.Add(time.Unix(1.8e9, 0), time.Minute), 100)
	f.Add(Encode(r))
	f.Fuzz(func(t *testing.T, text string) {
		if found, err := Decode(text, 0); err == nil && len(found.Spans) > 0 && history.Join(found) == nil {
			t.Error("its spans make no timeline")
		}
	})
}
