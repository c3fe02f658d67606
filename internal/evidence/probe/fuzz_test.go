package probe

import (
	"reflect"
	"testing"
)

func FuzzDecode(f *testing.F) {
	f.Add(`{"format": "sapwood-evidence", "version": 1, "collected": "2026-12-01T09:30:00Z", "probes": {"a": {"b": "c", "d": ["e", "f"], "g": {"error": "absent"}, "h": null}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		evidence, err := Decode([]byte(text))
		if err != nil {
			return
		}
		encoded, err := evidence.Encode()
		if again, _ := Decode(encoded); err != nil || again != nil && !reflect.DeepEqual(again, evidence) {
			t.Errorf("it does not survive saving: %v\n%s", err, encoded)
		}
	})
}
