package sssd

import (
	"reflect"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("[sssd]\ndomains = a, b\n[domain/a]\nenumerate = True\nldap_default_authtok = secret\n")
	f.Fuzz(func(t *testing.T, text string) {
		config, err := Parse([]File{{"sssd.conf", text}})
		if recorded, _ := Parse([]File{{"sssd.conf", Scrub(text)}}); err != nil || !reflect.DeepEqual(config, recorded) {
			t.Errorf("got %v and %v, but %v from a recording", config, err, recorded)
		}
	})
}
