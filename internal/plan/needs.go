// Package plan searches for the cheapest VM and disks that meet a database's
// needs. The result is a stack.Host, which the usual rules and limits judge.
package plan

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

// Needs are what a database asks of its host. Complete fills in the zero ones.
type Needs struct {
	// Rules are those that the plan must pass.
	Rules    rules.Set
	Database stack.Database
	SID      string
	// The sizes are those of volumes. Backup and Queue exist only where they are given.
	Data, Log, Temp, Archive, Backup, Queue units.Bytes
	// Growth is the share by which Data will grow, such as 0.3.
	Growth float64
	Memory units.Bytes
	VCPUs  int
	// Each volume must sustain its rate on its own. A zero side asks for nothing.
	DataRate, LogRate, QueueRate units.Rate
	// Stream is the rate of a dump or a load, which passes the data volume and that for backups at once.
	Stream Stream
	// LogLatency is the longest that a write to the log may take.
	LogLatency time.Duration
	// VM fixes the size, which may then be any of the catalog's.
	VM string
	// Types are the disk types to weigh; none stands for all.
	Types []stack.SKU
	// Places has one entry for each of the equal nodes.
	Places []Place
}

const defaultData = 256 * units.GiB

// Complete returns the needs with growth added and defaults filled in, and a
// sentence for each thing that it assumed.
func (n Needs) Complete(figures *catalog.Catalog) (Needs, []string, error) {
	if err := CheckSID(n.SID); err != nil {
		return n, nil, err
	}
	var assumed []string
	assume := func(size *units.Bytes, value units.Bytes, flag, why string) {
		if *size == 0 {
			*size = WholeGiB(value)
			assumed = append(assumed, fmt.Sprintf("%s %s%s", flag, *size, why))
		}
	}
	if n.VM != "" {
		size, err := SizeNamed(figures, n.VM)
		if err != nil {
			return n, nil, err
		}
		if n.VM = size.Name; n.Database == stack.HANA && n.Memory == 0 {
			n.Memory = size.Memory
		}
	}
	switch {
	case n.Database == stack.HANA && n.Memory == 0 && n.Data == 0:
		return n, nil, fmt.Errorf("HANA is sized by its memory: give --memory, --vm or --data")
	case n.Database == stack.HANA:
		// Microsoft's hana-vm-premium-ssd-v2 page.
		assume(&n.Memory, n.Data*5/6, "--memory", " (the data volume over 1.2)")
		assume(&n.Data, n.Memory*6/5, "--data", " (1.2 times the memory)")
		assume(&n.Log, min(n.Memory/2, 512*units.GiB), "--log", " (half the memory, up to 512 GiB)")
	}
	assume(&n.Data, defaultData, "--data", "")
	if n.Database != stack.HANA && n.VM == "" {
		assumed = append(assumed, n.assumeMachine()...)
	}
	n.Data, n.Growth = WholeGiB(Scale(n.Data, 1+n.Growth)), 0
	switch n.Database {
	case stack.ASE:
		assume(&n.Log, min(max(n.Data/10, 64*units.GiB), 512*units.GiB), "--log", " (a tenth of the data, 64 to 512 GiB)")
		assume(&n.Temp, max(n.Data/10, 32*units.GiB), "--temp", " (a tenth of the data, at least 32 GiB)")
	case stack.Oracle:
		assume(&n.Log, 32*units.GiB, "--log", "")
		assume(&n.Archive, n.archiveSize(), "--archive", " (a tenth of the data, 4 hours of redo, at least 128 GiB)")
	}
	return n, assumed, nil
}

// WholeGiB rounds a size up to what Azure sells.
func WholeGiB(size units.Bytes) units.Bytes { return units.Bytes(size.CeilIn(units.GiB)) * units.GiB }

// Scale multiplies a size.
func Scale(size units.Bytes, factor float64) units.Bytes {
	return units.Bytes(math.Floor(float64(size) * factor))
}

var sidPattern = regexp.MustCompile(`^[A-Z][A-Z0-9]{2}$`)

// reservedSIDs are words of SQL, Windows and SAP that SAP's installer refuses.
var reservedSIDs = strings.Fields("ADD ALL AND ANY ASC AUX COM CON DBA END EPS FOR GID IBM INT KEY LOG LPT MON NIX NOT NUL OFF OMS PRN RAW ROW SAP SET SGA SHG SID SQL SYS TMP UID USR VAR")

// CheckSID refuses what is no SAP system ID.
func CheckSID(sid string) error {
	switch {
	case !sidPattern.MatchString(sid):
		return fmt.Errorf("%q is no SID: it has three letters or digits and starts with a letter, as in AS1", sid)
	case slices.Contains(reservedSIDs, sid):
		return fmt.Errorf("SAP reserves %s, so it is no SID: choose another, such as %s1", sid, sid[:2])
	}
	return nil
}

// Meets reports whether a rate is no lower than a need on either side.
func Meets(rate, need units.Rate) bool {
	const noise = 1e-9
	return rate.IOPS >= need.IOPS*(1-noise) && rate.Throughput >= need.Throughput*(1-noise)
}

// Higher takes the greater of each side.
func Higher(a, b units.Rate) units.Rate {
	return units.Rate{IOPS: max(a.IOPS, b.IOPS), Throughput: max(a.Throughput, b.Throughput)}
}

// RateText names the sides of a need that ask for something.
func RateText(rate units.Rate) string {
	var sides []string
	if rate.IOPS > 0 {
		sides = append(sides, rate.IOPS.String())
	}
	if rate.Throughput > 0 {
		sides = append(sides, rate.Throughput.String())
	}
	return prose.List(sides)
}
