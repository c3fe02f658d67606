package report

import (
	"bytes"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// partsAtOnce bounds the text that waits in memory.
const partsAtOnce = 32

// writeEach renders parts side by side, and writes them in their order.
func writeEach(w io.Writer, count int, render func(part *bytes.Buffer, i int) error) error {
	parts := make([]bytes.Buffer, partsAtOnce)
	for first := 0; first < count; first += partsAtOnce {
		batch := parts[:min(partsAtOnce, count-first)]
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for i := range batch {
			workers.Go(func() error { return render(&batch[i], first+i) })
		}
		if err := workers.Wait(); err != nil {
			return err
		}
		for i := range batch {
			if _, err := batch[i].WriteTo(w); err != nil {
				return err
			}
		}
	}
	return nil
}
