// Package parallel spreads work over the processors.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Each does the pieces 0 to count-1 with so many workers. A goroutine for each piece would grow its stack each time.
func Each(count, workers int, do func(i int)) {
	var taken atomic.Int64
	var all sync.WaitGroup
	for range min(count, workers) {
		all.Go(func() {
			for i := int(taken.Add(1)); i <= count; i = int(taken.Add(1)) {
				collectIfDue()
				do(i - 1)
			}
		})
	}
	all.Wait()
}
