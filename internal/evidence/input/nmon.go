package input

import (
	"errors"
	"io"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/nmon"
	"sapwood/internal/model/history"
)

func readNmon(text io.Reader, _ collect.Options) (all []collect.Facts, err error) {
	files, err := nmon.Parse(text)
	for _, file := range files {
		if file.Recording != nil {
			all = append(all, loadOnly([]*history.Recording{file.Recording})...)
		}
	}
	if err == nil && len(all) == 0 {
		err = errors.New("this recording of nmon ends before its first whole snapshot of disks")
	}
	return all, err
}
