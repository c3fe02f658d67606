package probe

import (
	"os"
	"reflect"
	"testing"
)

func TestDecodePlainReadsWhatCollectWrites(t *testing.T) {
	text, err := os.ReadFile("../../../examples/ase-faulty.json")
	if err != nil {
		t.Fatal(err)
	}
	if want, err := Decode(text); err != nil || !StartsPlain(text) || !reflect.DeepEqual(DecodePlain(text), want) {
		t.Errorf("it reads otherwise than Decode, whose error is %v", err)
	}
}

func FuzzDecodePlainAgreesWithDecode(f *testing.F) {
	for _, probes := range []string{
		`"a": {"b": "c\t\"\u00a0\\", "d": ["e", "", "f"], "g": {"error": "failed", "detail": "é"}}`, `"a": {"b": "c", "b": [""]}, "a": {"c": ""}`,
		`"a": {"b": "\ud83d\ude00"}`, `"a": {"b": null}`, `"a": {}`, `"a": {"b": []}`, `"a": {"b": "c",}`, `"a": {"b": {"error": ""}}`, "\"a\": {\"b\": \"\n\xff\"}",
	} {
		f.Add(`{"format": "sapwood-evidence", "version": 1, "collected": "2026-12-01T09:30:00Z", "probes": {` + probes + "}}\n")
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := Decode([]byte(text))
		if got := DecodePlain([]byte(text)); got != nil && !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v or %v", got, want, err)
		}
	})
}
