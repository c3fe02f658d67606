package keyvalue

import "testing"

func TestLookup(t *testing.T) {
	const text = "ID=old\nVERSION_ID=\"15.4\"\r\n ID='sles'\n#ID=comment\nID_LIKE=suse\nE:ID_FS_LABEL=a=b"
	for key, want := range map[string]string{"ID": "sles", "VERSION_ID": "15.4", "E:ID_FS_LABEL": "a=b", "VERSION": ""} {
		if got := Lookup(text, key); got != want {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
}
