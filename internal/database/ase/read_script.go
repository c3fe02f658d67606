package ase

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/database/ase/isql"
	"sapwood/internal/evidence/dbscript"
	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/model/stack"
)

// Bits of ASE's catalog.
const (
	statusDSync     = 16384
	status2DirectIO = 1
	status3Temp     = 256
	segmapLog       = 4
)

var systemDatabases = []string{
	"master", "model", "sybsystemprocs", "sybsystemdb", "sybsecurity", "sybmgmtdb", "sybpcidb", "sybsyntax", "dbccdb", "dbccalt", "saptools",
}

// fromScript reads the output of "sapwood sql ase" as a host with one instance.
func fromScript(output *tagged.Output) stack.Host {
	ase := &Server{}
	instance := &stack.Instance{Kind: Kind, Own: ase}
	pageSize, problem := dbscript.OnlyRow(output, "server", func(row *tagged.Row) units.Bytes {
		instance.Name, ase.Version = row.Text("name"), releaseOf(row.Text("version"))
		return units.Bytes(row.Int("page_bytes"))
	})
	if problem == "" && !slices.Contains([]units.Bytes{2 * units.KiB, 4 * units.KiB, 8 * units.KiB, 16 * units.KiB}, pageSize) {
		problem = "its page size is none that ASE has"
	}
	ase.PageSize = dbscript.SectionFact(pageSize, problem, "server", "@@maxpagesize")
	mode, problem := dbscript.OnlyRow(output, "hadr", func(row *tagged.Row) int64 { return row.Int("mode") })
	ase.InHADR = dbscript.SectionFact(mode >= 0 && problem == "", problem, "hadr", "@@hadr_mode")
	ase.Devices, ase.Fragments = readDevices(output), readFragments(output, ase.PageSize)
	ase.Settings, ase.FactTables, ase.IO = readSettings(output), factTables(output), readIO(output)
	expanding, problem := tagged.Rows(output, "expansion", func(row *tagged.Row) Segment {
		return Segment{Database: row.Text("database"), Name: row.Text("segment")}
	})
	slices.SortFunc(expanding, func(x, y Segment) int { return cmp.Compare(x.String(), y.String()) })
	ase.Expanding = dbscript.SectionFact(slices.Compact(expanding), problem, "expansion", "systhresholds")
	instance.Name = cmp.Or(sidOfDevices(ase.Devices.Value), instance.Name)
	hostName, _ := dbscript.OnlyRow(output, "host", func(row *tagged.Row) string { return row.Text("name") })
	instance.Gaps = output.Gaps()
	return stack.Host{Name: hostName, Instances: []*stack.Instance{instance}}
}

// releaseOf takes "16.0 SP03 PL08" from @@version.
func releaseOf(version string) string {
	if parts := strings.Split(version, "/"); len(parts) > 1 {
		return parts[1]
	}
	return version
}

func readDevices(output *tagged.Output) stack.Fact[[]Device] {
	devices, problem := dbscript.FilledRows(output, "devices", func(row *tagged.Row) Device {
		return Device{
			Place: stack.Place{Path: row.Text("path")}, Name: row.Text("name"), Number: row.Int("number"),
			Size:  units.Bytes(max(row.Int("high")-row.Int("low")+1, 0)) * isql.VirtualPage,
			DSync: row.Int("status")&statusDSync != 0, DirectIO: row.Has("status2") && row.Int("status2")&status2DirectIO != 0,
			Raw: isRawPath(row.Text("path")),
		}
	})
	return dbscript.SectionFact(devices, problem, "devices", "sysdevices")
}

func readFragments(output *tagged.Output, pageSize stack.Fact[units.Bytes]) stack.Fact[[]Fragment] {
	fragments, problem := dbscript.FilledRows(output, "usages", func(row *tagged.Row) Fragment {
		segmap := row.Int("segmap")
		fragment := Fragment{
			Database: row.Text("database"), Device: row.Int("device"), Size: units.Bytes(row.Int("pages")) * pageSize.Value,
			Use: stack.Data, HoldsData: segmap&^segmapLog != 0, HoldsLog: segmap&segmapLog != 0,
		}
		if fragment.Database == "tempdb" || row.Has("status3") && row.Int("status3")&status3Temp != 0 {
			fragment.Use = stack.Temp
		} else if slices.Contains(systemDatabases, fragment.Database) {
			fragment.Use = stack.System
		}
		return fragment
	})
	if problem == "" && !pageSize.Known {
		return stack.Fact[[]Fragment]{Value: fragments, Origin: pageSize.Origin}
	}
	return dbscript.SectionFact(fragments, problem, "usages", "sysusages")
}

func readSettings(output *tagged.Output) stack.Fact[map[string]int64] {
	type setting struct {
		name  string
		value int64
	}
	rows, problem := dbscript.FilledRows(output, "settings", func(row *tagged.Row) setting {
		return setting{strings.ToLower(row.Text("name")), row.Int("value")}
	})
	settings := map[string]int64{}
	for _, row := range rows {
		settings[row.name] = row.value
	}
	return dbscript.SectionFact(settings, problem, "settings", "syscurconfigs")
}

// factTables ranks the tables, worst first.
func factTables(output *tagged.Output) stack.Fact[[]FactTable] {
	tables, problem := tagged.Rows(output, "partitions", func(row *tagged.Row) FactTable {
		return FactTable{
			Database: row.Text("database"), Owner: row.Text("owner"), Name: row.Text("table"),
			Partitions: row.Int("partitions"), Empty: row.Int("empty"), Uncounted: row.Int("uncounted"),
		}
	})
	slices.SortStableFunc(tables, func(a, b FactTable) int {
		return cmp.Or(cmp.Compare(b.Empty, a.Empty), cmp.Compare(b.Partitions, a.Partitions), cmp.Compare(a.Name, b.Name))
	})
	return dbscript.SectionFact(tables, problem, "partitions", "syspartitions and systabstats")
}

// ioCounter is a row of monIOQueue. Its counters have 32 bits and a sign.
type ioCounter struct {
	device, kind        string
	count, milliseconds int64
}

func readIO(output *tagged.Output) stack.Fact[[]DeviceIO] {
	read := func(row *tagged.Row) ioCounter {
		return ioCounter{row.Text("device"), row.Text("type"), row.Int("count"), row.Int("ms")}
	}
	first, problem := dbscript.FilledRows(output, "io", read)
	laterRows, _ := tagged.Rows(output, "io_later", read)
	later := map[[2]string]ioCounter{}
	for _, counter := range laterRows {
		later[[2]string{counter.device, counter.kind}] = counter
	}
	byDevice := map[string]DeviceIO{}
	for _, counter := range first {
		io, seen := byDevice[counter.device]
		if !seen {
			io = DeviceIO{Device: counter.device, SinceStart: stack.Seen(stack.IOTime{}, "monIOQueue")}
		}
		if counter.count < 0 || counter.milliseconds < 0 {
			io.SinceStart = stack.Missing[stack.IOTime]("its counters have wrapped")
		} else if io.SinceStart.Known {
			io.SinceStart.Value.Count += counter.count
			io.SinceStart.Value.Time += time.Duration(counter.milliseconds) * time.Millisecond
		}
		if next, ok := later[[2]string{counter.device, counter.kind}]; ok {
			// Differences in 32 bits hold across a wrap. A negative one is a restart.
			if count, milliseconds := int32(next.count-counter.count), int32(next.milliseconds-counter.milliseconds); count > 0 && milliseconds >= 0 {
				io.Sample.Count += int64(count)
				io.Sample.Time += time.Duration(milliseconds) * time.Millisecond
			}
		}
		byDevice[counter.device] = io
	}
	devices := slices.SortedFunc(maps.Values(byDevice), func(a, b DeviceIO) int { return cmp.Compare(a.Device, b.Device) })
	return dbscript.SectionFact(devices, problem, "io", "monIOQueue")
}
