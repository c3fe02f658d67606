package outline

import (
	"encoding/json"
	"testing"
)

func FuzzJSON(f *testing.F) {
	f.Add("Id : /subscriptions/a\n  b\nStorageProfile :\n  DataDisks[0] :\n    Lun : 1\nId : 2\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, document := range JSON(text) {
			if !json.Valid(document) {
				t.Errorf("got %s", document)
			}
		}
	})
}
