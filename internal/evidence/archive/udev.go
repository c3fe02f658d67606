package archive

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// udevFilter drops all records but those of disks and network interfaces. Each
// block of memory has one, so a large host's export has over a million lines.
type udevFilter struct{ dropping bool }

func isUdevExport(command string) bool {
	return strings.HasSuffix(command, "udevadm_info_-e") || strings.HasSuffix(command, "udevadm_info_--export-db")
}

func (f *udevFilter) drops(line []byte) bool {
	if path, ok := bytes.CutPrefix(line, []byte("P: ")); ok {
		f.dropping = !bytes.Contains(path, []byte("/block/")) && !bytes.Contains(path, []byte("/nvme")) && !bytes.Contains(path, []byte("/net/"))
	}
	return f.dropping
}

// copyUdev copies the records that are kept, and stops once they are over the limit.
func copyUdev(to *strings.Builder, export io.Reader, limit int) error {
	var filter udevFilter
	for lines := bufio.NewReaderSize(export, 64<<10); to.Len() <= limit; {
		line, err := lines.ReadSlice('\n')
		if !filter.drops(line) {
			to.Write(line)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	return nil
}
