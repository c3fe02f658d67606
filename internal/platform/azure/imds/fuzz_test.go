package imds

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add(`{"compute": {"vmSize": "E8", "storageProfile": {"dataDisks": [{"lun": "1", "managedDisk": {"id": "x"}}]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		compute, err := Parse([]byte(text))
		if err != nil {
			return
		}
		recorded, _ := json.Marshal(compute)
		if again, err := Parse(recorded); !reflect.DeepEqual(again, compute) {
			t.Errorf("got %+v, but %+v and %v from a recording", compute, again, err)
		}
	})
}
