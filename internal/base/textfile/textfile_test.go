package textfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"sapwood/internal/base/units"
)

func TestReadFollowsTheMark(t *testing.T) {
	for _, saved := range []string{"aü", "\xef\xbb\xbfaü", "\xff\xfea\x00\xfc\x00", "\xfe\xff\x00a\x00\xfc"} {
		if got, err := Read(strings.NewReader(saved), 3); string(got) != "aü" || err != nil {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestEndlessInputIsRefused(t *testing.T) {
	if _, err := Read(rand.Reader, units.KiB); err == nil || !strings.Contains(err.Error(), "limit of 1 KiB") {
		t.Errorf("got %v", err)
	}
}

func TestErrorsLeaveTheNameToTheCaller(t *testing.T) {
	_, err := ReadFile(filepath.Join(t.TempDir(), "gone.json"), units.KiB)
	if !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "gone.json") {
		t.Errorf("got %v", err)
	}
}
