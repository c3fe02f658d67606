// Package diskstats parses /proc/diskstats, from Linux 2.6.25 on.
package diskstats

import (
	"fmt"
	"strconv"
	"strings"
)

// Counters are a block device's totals since it appeared. Sectors have 512
// bytes on every disk, and times are in milliseconds.
type Counters struct {
	Reads, ReadSectors, ReadMillis    uint64
	Writes, WriteSectors, WriteMillis uint64
	// BusyMillis is the time with a request in flight, and QueueMillis that
	// time weighted by their number.
	BusyMillis, QueueMillis uint64
}

// fields counts the columns that every kernel prints. Later ones add discards and flushes.
const fields = 14

// Parse returns the counters by kernel name.
func Parse(text string) (map[string]Counters, error) {
	devices, number := map[string]Counters{}, 0
	for line := range strings.Lines(text) {
		number++
		columns := strings.Fields(line)
		if len(columns) == 0 {
			continue
		}
		if len(columns) < fields {
			return nil, fmt.Errorf("line %d has %d columns, not %d or more", number, len(columns), fields)
		}
		var c Counters
		for column, counter := range [fields]*uint64{
			3: &c.Reads, 5: &c.ReadSectors, 6: &c.ReadMillis,
			7: &c.Writes, 9: &c.WriteSectors, 10: &c.WriteMillis,
			12: &c.BusyMillis, 13: &c.QueueMillis,
		} {
			if counter == nil {
				continue
			}
			var err error
			if *counter, err = strconv.ParseUint(columns[column], 10, 64); err != nil {
				return nil, fmt.Errorf("line %d: %q is no counter", number, columns[column])
			}
		}
		devices[columns[2]] = c
	}
	return devices, nil
}

// Since returns what was added after an earlier reading. It reports false if
// the counters started anew, as when a disk was detached and attached.
func (c Counters) Since(earlier Counters) (Counters, bool) {
	if c.Reads < earlier.Reads || c.Writes < earlier.Writes || c.ReadSectors < earlier.ReadSectors || c.WriteSectors < earlier.WriteSectors {
		return Counters{}, false
	}
	// The kernel prints times in 32 bits: at a depth of 1,000 they wrap every 72 minutes.
	millis := func(now, before uint64) uint64 { return uint64(uint32(now) - uint32(before)) }
	return Counters{
		Reads: c.Reads - earlier.Reads, ReadSectors: c.ReadSectors - earlier.ReadSectors, ReadMillis: millis(c.ReadMillis, earlier.ReadMillis),
		Writes: c.Writes - earlier.Writes, WriteSectors: c.WriteSectors - earlier.WriteSectors, WriteMillis: millis(c.WriteMillis, earlier.WriteMillis),
		BusyMillis: millis(c.BusyMillis, earlier.BusyMillis), QueueMillis: millis(c.QueueMillis, earlier.QueueMillis),
	}, true
}
