// Package units gives each quantity a type, so that vendors' decimal
// megabytes and the kernel's binary ones cannot be mixed up.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"sapwood/internal/base/lazy"
)

// Bytes is a size.
type Bytes int64

// Sizes are binary throughout. Sector is the kernel's unit in sysfs and
// device-mapper tables, whatever a disk's own sector size.
const (
	Sector Bytes = 512
	KiB    Bytes = 1 << 10
	MiB    Bytes = 1 << 20
	GiB    Bytes = 1 << 30
	TiB    Bytes = 1 << 40
)

// In returns the size as a multiple of unit.
func (b Bytes) In(unit Bytes) float64 { return float64(b) / float64(unit) }

// CeilIn returns how many whole units hold the size.
func (b Bytes) CeilIn(unit Bytes) int64 { return int64((b + unit - 1) / unit) }

func (b Bytes) String() string {
	for _, u := range []struct {
		size Bytes
		name string
	}{{TiB, "TiB"}, {GiB, "GiB"}, {MiB, "MiB"}, {KiB, "KiB"}} {
		if b.In(u.size) >= 0.99995 {
			return strings.TrimSuffix(strconv.FormatFloat(b.In(u.size), 'f', 1, 64), ".0") + " " + u.name
		}
	}
	return fmt.Sprintf("%d B", int64(b))
}

var sizePattern = lazy.Compile(`(?i)^\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])(?:i?b)?|b)?\s*$`)

// ParseBytes reads a size such as 64k, 1.5TiB or "512 GB". Every suffix is binary.
func ParseBytes(text string) (Bytes, error) {
	match := sizePattern.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("%q is no size: write it like 64KiB or 1.5TiB", text)
	}
	unit := map[string]Bytes{"": 1, "k": KiB, "m": MiB, "g": GiB, "t": TiB}[strings.ToLower(match[2])]
	number, err := strconv.ParseFloat(match[1], 64)
	if err != nil || number*float64(unit) > 1<<62 {
		return 0, fmt.Errorf("the size %q is too large", text)
	}
	return Bytes(math.Round(number * float64(unit))), nil
}

// IOPS is a rate of requests per second.
type IOPS float64

func (r IOPS) String() string { return Grouped(float64(r)) + " IOPS" }

// Throughput is a rate of bytes per second.
type Throughput float64

// Vendors publish MBps; sapwood reports MiBps, as fio and iostat do.
const (
	MBps  Throughput = 1e6
	MiBps Throughput = 1 << 20
)

// In returns the rate as a multiple of unit.
func (t Throughput) In(unit Throughput) float64 { return float64(t / unit) }

func (t Throughput) String() string {
	if t < 10*MiBps {
		return fmt.Sprintf("%.1f MiB/s", t.In(MiBps))
	}
	return Grouped(t.In(MiBps)) + " MiB/s"
}

// Rate holds both sides of a limit or a load. In a limit, a zero side is unknown.
type Rate struct {
	IOPS       IOPS
	Throughput Throughput
}

// Known reports whether both sides have a figure.
func (r Rate) Known() bool { return r.IOPS > 0 && r.Throughput > 0 }

// Plus adds two rates side by side.
func (r Rate) Plus(other Rate) Rate {
	return Rate{r.IOPS + other.IOPS, r.Throughput + other.Throughput}
}

func (r Rate) String() string { return r.IOPS.String() + " and " + r.Throughput.String() }

// Money is an amount in a currency such as USD.
type Money struct {
	Amount   float64
	Currency string
}

func (m Money) String() string { return m.Currency + " " + Grouped(m.Amount) }

// Grouped rounds to a whole number and sets commas between the thousands.
func Grouped(number float64) string {
	digits := strconv.FormatFloat(math.Abs(math.Round(number)), 'f', 0, 64)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if math.Round(number) < 0 {
		return "-" + digits
	}
	return digits
}

// Lower takes the lower of each side.
func Lower(a, b Rate) Rate {
	return Rate{IOPS: min(a.IOPS, b.IOPS), Throughput: min(a.Throughput, b.Throughput)}
}

// Higher takes the greater of each side.
func Higher(a, b Rate) Rate {
	return Rate{IOPS: max(a.IOPS, b.IOPS), Throughput: max(a.Throughput, b.Throughput)}
}
