package cib

import (
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add(`<cib><template id="t" type="Filesystem"/><primitive template="t"><instance_attributes><nvpair name="directory" value="/db"/></instance_attributes></primitive></cib>`)
	f.Fuzz(func(t *testing.T, text string) {
		parameters, _ := Parse(strings.NewReader(text))
		for _, parameter := range parameters {
			if allowed := storageParameters[parameter.Agent]; len(allowed) == 0 || allowed[0] != parameter.Name {
				t.Errorf("%+v is not on the allow-list", parameter)
			}
		}
	})
}
