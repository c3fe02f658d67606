package prose

import "testing"

func TestWording(t *testing.T) {
	abc := []string{"a", "b", "c"}
	for _, c := range [][2]string{
		{List(nil), ""},
		{List(abc[:1]), "a"},
		{List(abc), "a, b and c"},
		{Either(abc[:2]), "a or b"},
		{AtMost(3, abc), "a, b, c"},
		{AtMost(2, abc), "a, b and 1 more"},
		{Join(", ", "", "a", "", "b"), "a, b"},
		{Count(0, "disk"), "0 disks"},
		{Count(1, "disk"), "1 disk"},
		{Count(1200, "disk"), "1,200 disks"},
		{Sentence(""), ""},
		{Sentence("it ran"), "It ran."},
		{Sentence("it ran."), "It ran."},
	} {
		if got, want := c[0], c[1]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
