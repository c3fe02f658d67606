package oracle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/database/oracle/awr"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/dbscript"
	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/model/stack"
)

const scriptOrigin = "the script"

// fromScript collects one run of "sapwood sql oracle".
func fromScript(output *tagged.Output) collect.Facts {
	oracle := &Database{}
	facts := factsWith("", oracle)
	instance := facts.Host.Instances[0]
	eachRow(output, "database", func(row *tagged.Row) {
		instance.Name = row.Text("name")
		setSystem(&facts.Host, row.Text("platform"))
	})
	var uptime time.Duration
	eachRow(output, "instance", func(row *tagged.Row) {
		facts.Host.Name, oracle.Release, uptime = row.Text("host"), row.Text("version"), microseconds(row.Float("seconds")*1e6)
	})
	oracle.Periods = []WaitPeriod{scriptPeriod(output, uptime)}

	parameters := map[string]string{}
	problem := eachRow(output, "parameters", func(row *tagged.Row) { parameters[row.Text("name")] = row.Text("value") })
	options, listed := parameters["filesystemio_options"]
	if listed {
		problem = ""
	}
	oracle.IOOptions = dbscript.SectionFact(strings.ToUpper(options), problem, "parameters", scriptOrigin)
	oracle.DataBlock = dataBlock(parameters["db_block_size"], scriptOrigin)

	blocks, problem := tagged.Rows(output, "redo_block", func(row *tagged.Row) units.Bytes { return units.Bytes(row.Int("bytes")) })
	if len(blocks) == 1 && blocks[0] > 0 {
		oracle.RedoBlock = stack.Seen(blocks[0], "V$LOG")
	} else {
		oracle.RedoBlock = dbscript.SectionFact(units.Bytes(0), cmp.Or(problem, "it has no row"), "redo_block", "")
	}
	oracle.RedoGroups, oracle.Switches, oracle.DiskGroups = redoGroups(output), logSwitches(output), diskGroups(output)
	eachRow(output, "files", func(row *tagged.Row) {
		if place := (stack.Place{Path: row.Text("path")}); row.Text("kind") == "temp" {
			oracle.TempFiles = append(oracle.TempFiles, place)
		} else {
			oracle.DataFiles = append(oracle.DataFiles, place)
		}
	})
	instance.Gaps = output.Gaps()
	return facts
}

// eachRow is for sections of text, where no value can be faulty.
func eachRow(output *tagged.Output, section string, take func(*tagged.Row)) (problem string) {
	_, problem = tagged.Rows(output, section, func(row *tagged.Row) struct{} { take(row); return struct{}{} })
	return problem
}

// counters reads a section of names and values.
func counters(output *tagged.Output, section string) (map[string]float64, string) {
	type counter struct {
		name  string
		value float64
	}
	rows, problem := tagged.Rows(output, section, func(row *tagged.Row) counter { return counter{row.Text("name"), row.Float("value")} })
	values := map[string]float64{}
	for _, row := range rows {
		values[strings.ToLower(row.name)] = max(row.value, 0)
	}
	return values, problem
}

func scriptPeriod(output *tagged.Output, uptime time.Duration) WaitPeriod {
	period := WaitPeriod{Origin: "the script, since start-up"}
	if uptime > 0 {
		period.Origin += " " + periodText(uptime) + " before"
	}
	dbTime, _ := tagged.Rows(output, "time", func(row *tagged.Row) float64 { return row.Float("microseconds") })
	waits, problem := tagged.Rows(output, "waits", func(row *tagged.Row) Wait {
		wait, total := Wait{Event: row.Text("event"), Count: row.Count("waits")}, float64(row.Count("microseconds"))
		wait.Average = microseconds(total / float64(max(wait.Count, 1)))
		if len(dbTime) == 1 && dbTime[0] > 0 && slices.Contains(awr.SessionEvents, wait.Event) {
			wait.Share = total / dbTime[0]
		}
		return wait
	})
	// V$SYSTEM_EVENT has no row for an event that never occurred.
	find := func(event string) stack.Fact[Wait] {
		if i := slices.IndexFunc(waits, func(wait Wait) bool { return wait.Event == event }); i >= 0 {
			return stack.Seen(waits[i], period.Origin)
		}
		return dbscript.SectionFact(Wait{Event: event}, problem, "waits", period.Origin)
	}
	period.Commit, period.RedoWrite, period.BlockRead = find(awr.CommitEvent), find(awr.RedoWriteEvent), find(awr.BlockReadEvent)
	if period.RedoWrite.Known && period.RedoWrite.Value.Count == 0 {
		period.RedoWrite = stack.Missing[Wait]("the log writer has not written yet")
	}
	for _, event := range awr.DataWriteEvents {
		period.DataWrite = slowerWrite(period.DataWrite, find(event))
	}
	period.Stalls = lists.Filter(waits, func(wait Wait) bool { return slices.Contains(awr.StallEvents, wait.Event) })
	for _, event := range awr.StandbyEvents {
		if wait := find(event); wait.Value.Count > period.StandbyWrite.Value.Count {
			period.StandbyWrite = wait
		}
	}
	synchronous := false
	problem = eachRow(output, "standbys", func(row *tagged.Row) {
		synchronous = synchronous || row.Text("mode") == "SYNCHRONOUS" || row.Text("mode") == "PARALLELSYNC"
	})
	period.SyncStandby = dbscript.SectionFact(synchronous, problem, "standbys", period.Origin)
	if cpu, problem := counters(output, "cpu"); problem == "" && cpu["idle_time"] > 0 {
		period.CPUBusy = stack.Seen(cpu["busy_time"]/(cpu["busy_time"]+cpu["idle_time"]), period.Origin)
	}
	if totals, problem := counters(output, "statistics"); problem == "" {
		addRedoStatistics(&period, totals)
		if seconds := uptime.Seconds(); seconds > 0 {
			period.Load = units.Rate{
				IOPS:       units.IOPS((totals["physical read total io requests"] + totals["physical write total io requests"]) / seconds),
				Throughput: units.Throughput((totals["physical read total bytes"] + totals["physical write total bytes"]) / seconds),
			}
			period.Redo = units.Rate{IOPS: units.IOPS(totals["redo writes"] / seconds), Throughput: units.Throughput(totals["redo size"] / seconds)}
		}
	}
	return period
}

func redoGroups(output *tagged.Output) stack.Fact[[]RedoGroup] {
	rows, problem := tagged.Rows(output, "redo_logs", func(row *tagged.Row) RedoGroup {
		return RedoGroup{Number: int(row.Int("group")), Size: units.Bytes(row.Int("bytes")), Members: []stack.Place{{Path: row.Text("path")}}}
	})
	slices.SortStableFunc(rows, func(a, b RedoGroup) int { return cmp.Compare(a.Number, b.Number) })
	var groups []RedoGroup
	for _, row := range rows {
		if last := len(groups) - 1; last >= 0 && groups[last].Number == row.Number {
			groups[last].Members = append(groups[last].Members, row.Members...)
		} else {
			groups = append(groups, row)
		}
	}
	if len(groups) == 0 {
		problem = cmp.Or(problem, "it has no row")
	}
	return dbscript.SectionFact(groups, problem, "redo_logs", "V$LOGFILE")
}

// logSwitches finds the busiest of all stretches of an hour.
func logSwitches(output *tagged.Output) stack.Fact[LogSwitches] {
	const minute, hour = 60, 3600
	ages, problem := tagged.Rows(output, "switches", func(row *tagged.Row) int64 { return row.Int("age") })
	slices.Sort(ages)
	switches := LogSwitches{Peak: true}
	hurriedUpTo := make([]int, len(ages))
	first := 0
	for i, age := range ages {
		if i > 0 {
			if hurriedUpTo[i] = hurriedUpTo[i-1]; age-ages[i-1] < minute {
				hurriedUpTo[i]++
			}
		}
		for age-ages[first] >= hour {
			first++
		}
		switches.PerHour = max(switches.PerHour, float64(i-first+1))
		switches.Hurried = max(switches.Hurried, hurriedUpTo[i]-hurriedUpTo[first])
	}
	return dbscript.SectionFact(switches, problem, "switches", "V$LOG_HISTORY, over the last week")
}

var asmCopies = map[string]int{"EXTERN": 1, "NORMAL": 2, "HIGH": 3}

func diskGroups(output *tagged.Output) []DiskGroup {
	mebibytes := func(row *tagged.Row, column string) units.Bytes {
		return units.Bytes(max(0, min(row.Int(column), 1<<40))) * units.MiB
	}
	groups, _ := tagged.Rows(output, "asm_groups", func(row *tagged.Row) DiskGroup {
		return DiskGroup{
			Name: strings.ToUpper(row.Text("name")), Copies: asmCopies[row.Text("redundancy")],
			Size: mebibytes(row, "mib"), Free: mebibytes(row, "free_mib"), Allocation: units.Bytes(max(row.Int("unit"), 0)),
		}
	})
	disks := map[string][]ASMDisk{}
	problem := eachRow(output, "asm_disks", func(row *tagged.Row) {
		group := strings.ToUpper(row.Text("group"))
		disks[group] = append(disks[group], ASMDisk{Path: row.Text("path"), Size: mebibytes(row, "mib")})
	})
	// A part of a group's disks would give a wrong ceiling.
	for i := range groups {
		if problem == "" {
			groups[i].Disks = disks[groups[i].Name]
		}
	}
	return groups
}
