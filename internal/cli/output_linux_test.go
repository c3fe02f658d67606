package cli

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestASignalLeavesTheEarlierFileAndNoOther(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		dir := t.TempDir()
		name := filepath.Join(dir, "report.txt")
		if err := os.WriteFile(name, []byte("earlier"), ownerOnly); err != nil {
			t.Fatal(err)
		}
		err := renderFile(name, ownerOnly, func(w io.Writer) error {
			_, _ = io.WriteString(w, "half")
			_ = syscall.Kill(os.Getpid(), signal)
			<-t.Context().Done()
			return nil
		})
		files, _ := os.ReadDir(dir)
		if text, _ := os.ReadFile(name); err == nil || len(files) != 1 || string(text) != "earlier" {
			t.Errorf("%v: got the error %v, the files %v and the text %q", signal, err, files, text)
		}
	}
}
