package awr

import (
	"cmp"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
)

// identityRows reads the tables at the top that name database, instance and host.
func (r *reader) identityRows(heads headings) func([]string) {
	first := true
	return func(row []string) {
		if !first {
			return
		}
		first, r.hasTable = false, true
		// Statspack rules "Host Name" as two columns.
		database, host := heads.cell(row, "dbname", "name"), heads.cell(row, "hostname", "host")
		if heads.has("platform") {
			database, host = "", heads.cell(row, "hostname", "name")
		}
		r.Database = cmp.Or(r.Database, database)
		r.ID = cmp.Or(r.ID, heads.cell(row, "dbid", "id"))
		r.Instance = cmp.Or(r.Instance, heads.cell(row, "instance"))
		r.Clustered = r.Clustered || heads.cell(row, "rac", "cluster", "ops") == "YES"
		r.Release = cmp.Or(r.Release, heads.cell(row, "release"))
		r.Platform = cmp.Or(r.Platform, heads.cell(row, "platform"))
		r.CPUs = cmp.Or(r.CPUs, int(number(heads.cell(row, "cpus"))))
		r.Memory = cmp.Or(r.Memory, units.Bytes(number(heads.cell(row, "memory(gb)", "memory(g)"))*float64(units.GiB)))
		r.block = cmp.Or(r.block, units.Bytes(number(heads.cell(row, "blocksize"))))
		if host != "" && len(r.Hosts) == 0 {
			r.Hosts = []string{host}
		}
		if heads.has("elapsedtime") {
			r.profile["elapsed"] = []float64{number(heads.cell(row, "elapsedtime"))}
			r.profile["db time"] = []float64{number(heads.cell(row, "dbtime"))}
		}
	}
}

// instanceRows reads the list of instances in a global report.
func (r *reader) instanceRows(heads headings) func([]string) {
	return func(row []string) {
		host := heads.cell(row, "host")
		if number(heads.cell(row, "i#")) == 0 || host == "" || len(r.Hosts) == maxInstances {
			return
		}
		r.hasTable = true
		r.Hosts = lists.AppendNew(r.Hosts, host)
		r.Release = cmp.Or(r.Release, heads.cell(row, "release"))
		r.Platform = cmp.Or(r.Platform, heads.cell(row, "platform"))
		if r.End.IsZero() {
			r.End = snapTime(heads.cell(row, "endsnaptime"))
		}
	}
}

// globalRows reads the tables of a global report that have a row for each instance.
func (r *reader) globalRows(heads headings) func([]string) {
	switch {
	case heads.has("%busy"):
		return r.hostRows(heads)
	case len(heads) == 2+2*cachePairs && heads.find("logbuffer", "buffer") == len(heads)-1:
		return r.cacheRows
	case heads.has("redosize(k)/s", "size(k)/s"):
		// In text the headings' first words are on the line above, so that
		// "Reads/s" occurs twice: the physical ones lie just before the redo.
		redo := heads.find("redosize(k)/s", "size(k)/s")
		return func(row []string) {
			if redo >= 2 && strings.EqualFold(heads.cell(row, "i#"), "sum") {
				r.profile["physical reads"] = []float64{number(row[redo-2])}
				r.profile["physical writes"] = []float64{number(row[redo-1])}
				r.profile["redo size"] = []float64{number(row[redo]) * float64(units.KiB)}
			}
		}
	}
	return nil
}
