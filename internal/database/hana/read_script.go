package hana

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/database/hana/hanaini"
	"sapwood/internal/evidence/dbscript"
	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/model/stack"
)

var volumeUses = map[string]stack.Use{"DATA": stack.Data, "LOG": stack.Log}

// fromScript reads the output of "sapwood sql hana" for one database, as a host with one instance.
func fromScript(output *tagged.Output) stack.Host {
	type identity struct{ sid, database, host, version string }
	self, _ := dbscript.OnlyRow(output, "database", func(row *tagged.Row) identity {
		return identity{row.Text("sid"), row.Text("name"), row.Text("host"), row.Text("version")}
	})
	hana := scriptSettings(output, self.host)
	hana.Version, hana.Host = self.version, self.host
	instance := &stack.Instance{Kind: Kind, Name: self.sid, Own: hana}
	if self.database != "" {
		hana.Answered = []string{self.database}
	}
	databases, problem := readDatabases(output)
	var active []string
	for _, database := range databases {
		if database.active {
			active = append(active, database.name)
		}
	}
	if self.database == systemDB {
		hana.Active = dbscript.SectionFact(active, problem, "tenants", "M_DATABASES")
	}
	hana.Memory, hana.Disks, hana.IO = scriptMemory(output, self.host), readDisks(output, self.host), readIO(output, self.database)
	for _, gap := range output.Gaps() {
		instance.Gaps = append(instance.Gaps, strings.TrimPrefix(self.database+": ", ": ")+gap)
	}
	return stack.Host{Name: self.host, Instances: []*stack.Instance{instance}}
}

type listedDatabase struct {
	name   string
	active bool
}

func readDatabases(output *tagged.Output) ([]listedDatabase, string) {
	return dbscript.FilledRows(output, "tenants", func(row *tagged.Row) listedDatabase {
		return listedDatabase{row.Text("name"), strings.EqualFold(row.Text("active"), "YES")}
	})
}

// layers are in rising order of precedence.
var layers = []string{"DEFAULT", "SYSTEM", "DATABASE", "HOST"}

func scriptSettings(output *tagged.Output, host string) *System {
	type layered struct {
		hanaini.Key
		layer int
		host  string
	}
	rows, problem := dbscript.FilledRows(output, "settings", func(row *tagged.Row) layered {
		key := hanaini.Key{Section: row.Text("section"), Name: strings.ToLower(row.Text("key")), Value: row.Text("value")}
		return layered{key, slices.Index(layers, row.Text("layer")), row.Text("host")}
	})
	slices.SortStableFunc(rows, func(a, b layered) int { return a.layer - b.layer })
	var keys []hanaini.Key
	for _, row := range rows {
		if row.host != "" && row.host != host || row.Section == hanaini.FileIO && row.layer == 0 {
			continue
		}
		keys = append(slices.DeleteFunc(keys, func(key hanaini.Key) bool { return key.Name == row.Name }), row.Key)
	}
	const origin = "M_INIFILE_CONTENTS"
	hana := systemWith(keys, origin)
	hana.BasePaths = dbscript.SectionFact(hana.BasePaths.Value, problem, "settings", origin)
	hana.FileIO = dbscript.SectionFact(hana.FileIO.Value, problem, "settings", origin)
	return hana
}

func scriptMemory(output *tagged.Output, host string) stack.Fact[units.Bytes] {
	sizes, problem := dbscript.FilledRows(output, "memory", func(row *tagged.Row) units.Bytes {
		if row.Text("host") != host {
			return 0
		}
		return units.Bytes(row.Int("bytes"))
	})
	if own := slices.Max(append(sizes, 0)); own > 0 {
		return stack.Seen(own, "M_HOST_RESOURCE_UTILIZATION")
	}
	return dbscript.SectionFact(units.Bytes(0), cmp.Or(problem, "it has no row for this host"), "memory", "")
}

func readDisks(output *tagged.Output, host string) stack.Fact[[]Disk] {
	disks, problem := dbscript.FilledRows(output, "disks", func(row *tagged.Row) Disk {
		// Shared storage has no host.
		if own := row.Text("host"); own != host && own != "" && own != "<all>" {
			return Disk{}
		}
		return Disk{Use: volumeUses[row.Text("type")], Path: row.Text("path"), Size: units.Bytes(row.Int("bytes"))}
	})
	return dbscript.SectionFact(slices.DeleteFunc(disks, func(disk Disk) bool { return disk.Use == "" }), problem, "disks", "M_DISKS")
}

// leastForTrigger is what a volume must have moved for SAP's checks 330 and 331.
const leastForTrigger = units.GiB

// readIO adds up the volumes of a database's services, by host and type as SAP's checks do.
func readIO(output *tagged.Output, database string) stack.Fact[[]IO] {
	const origin = "M_VOLUME_IO_TOTAL_STATISTICS"
	var unsound string
	volumes, problem := dbscript.FilledRows(output, "io", func(row *tagged.Row) IO {
		transfers := func(kind string) Transfers {
			done := Transfers{
				// Centuries of I/O time would overflow a Duration.
				IOTime: stack.IOTime{Count: row.Int(kind + "s"), Time: time.Duration(min(row.Int(kind+"_us"), 1<<50)) * time.Microsecond},
				Bytes:  units.Bytes(row.Int(kind + "_bytes")), Failed: row.Int("failed_" + kind + "s"),
			}
			if done.Count < 0 || done.Time < 0 || done.Bytes < 0 || done.Count == 0 && done.Bytes > 0 && done.Time > 0 {
				unsound = fmt.Sprintf("the count, size and time of the %ss of %s cannot be reconciled", kind, row.Text("path"))
				return Transfers{Failed: done.Failed}
			}
			if row.Has(kind+"_trigger_ppm") && done.Bytes > leastForTrigger {
				done.Trigger = stack.Seen(row.Float(kind+"_trigger_ppm")/1e6, origin)
			}
			return done
		}
		return IO{
			Database: database, Host: row.Text("host"), Use: volumeUses[row.Text("type")], Place: stack.Place{Path: row.Text("path")},
			Reads: transfers("read"), Writes: transfers("write"),
		}
	})
	slices.SortStableFunc(volumes, func(a, b IO) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Use, b.Use), cmp.Compare(b.Writes.Bytes, a.Writes.Bytes))
	})
	var sums []IO
	for _, volume := range volumes {
		if last := len(sums) - 1; last >= 0 && sums[last].Host == volume.Host && sums[last].Use == volume.Use {
			sums[last].Reads, sums[last].Writes = sums[last].Reads.Plus(volume.Reads), sums[last].Writes.Plus(volume.Writes)
		} else if volume.Use != "" {
			sums = append(sums, volume)
		}
	}
	return dbscript.SectionFact(withFailuresSinceReset(sums, output, database), cmp.Or(problem, unsound), "io", origin)
}

// withFailuresSinceReset puts in the counts that SAP's checks 360 and 361 read, where the output has them whole.
func withFailuresSinceReset(sums []IO, output *tagged.Output, database string) []IO {
	counts, problem := dbscript.FilledRows(output, "failures", func(row *tagged.Row) IO {
		// The view's other types are the kinds of backup.
		return IO{
			Database: database, Host: row.Text("host"), Use: cmp.Or(volumeUses[row.Text("type")], stack.Backup),
			Reads:  Transfers{Failed: row.Count("failed_reads"), SinceReset: true},
			Writes: Transfers{Failed: row.Count("failed_writes"), SinceReset: true},
		}
	})
	if problem != "" {
		return sums
	}
	replace := func(done *Transfers, count Transfers) {
		if !done.SinceReset {
			done.Failed, done.SinceReset = 0, true
		}
		done.Failed += count.Failed
	}
	for _, count := range counts {
		if i := slices.IndexFunc(sums, func(io IO) bool { return io.Host == count.Host && io.Use == count.Use }); i >= 0 {
			replace(&sums[i].Reads, count.Reads)
			replace(&sums[i].Writes, count.Writes)
		} else if count.Reads.Failed+count.Writes.Failed > 0 {
			sums = append(sums, count)
		}
	}
	return sums
}
