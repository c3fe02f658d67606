package jsonlist

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSpend(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": [1, 2], "b": [{"c": 1, "d": 2}]}`:  "",
		`{"a": "[1, 2, 3, 4, \" ,,,]"} [1,2,3,4]`: "",
		`{"a": [1, 2], "b": [{}, null]}`:          "limit of 3",
		`[1, 2, 3, 4`:                             "limit of 3",
		strings.Repeat(`{"a":`, MaxDepth+1):       "limit of 100 levels",
	} {
		if err := Spend(&Budget{Items: 3}, text); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", text, err, want)
		}
	}
}

func TestDocumentsShareTheBudget(t *testing.T) {
	budget := &Budget{Items: 3}
	if first, second := Spend(budget, "[1, 2]"), Spend(budget, "[1, 2]"); first != nil || second == nil {
		t.Errorf("got %v, then %v", first, second)
	}
}

func FuzzSpend(f *testing.F) {
	f.Add(`[1, "a,\"[", {"b": [2, 3]}]`)
	f.Fuzz(func(t *testing.T, text string) {
		var items []any
		if Spend(&Budget{Items: 3}, text) == nil && json.Unmarshal([]byte(text), &items) == nil && len(items) > 3 {
			t.Errorf("%d items passed", len(items))
		}
	})
}
