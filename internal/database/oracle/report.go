package oracle

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/diff"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

type oracleJSON struct {
	CommitMS          float64         `json:"commit_ms,omitempty"`
	CommitWaits       int64           `json:"commit_waits,omitempty"`
	CommitPercent     float64         `json:"commit_percent_of_db_time,omitempty"`
	CommitWaitPercent float64         `json:"commit_percent_of_waits,omitempty"`
	RedoWriteMS       float64         `json:"redo_write_ms,omitempty"`
	BlockReadMS       float64         `json:"block_read_ms,omitempty"`
	DataWriteMS       float64         `json:"data_write_ms,omitempty"`
	AverageIOPS       float64         `json:"average_iops,omitempty"`
	AverageMiBps      float64         `json:"average_mibps,omitempty"`
	RedoMiBps         float64         `json:"redo_mibps,omitempty"`
	RedoBlockBytes    int64           `json:"redo_block_bytes,omitempty"`
	SwitchesPerHour   *float64        `json:"log_switches_per_hour,omitempty"`
	DemotedIOs        *int            `json:"demoted_ios,omitempty"`
	RedoGroups        []redoGroupJSON `json:"redo_groups,omitempty"`
}

type redoGroupJSON struct {
	Group   int              `json:"group"`
	SizeMiB int64            `json:"size_mib"`
	Members []redoMemberJSON `json:"members"`
}

type redoMemberJSON struct {
	Path  string `json:"path"`
	Mount string `json:"mount,omitempty"`
}

func sixDecimals(figure float64) float64 { return view.Rounded(figure, 6) }

// judgedWait is the figure that the rule on this kind of wait rests on. The instance must have a period.
func judgedWait(oracle *Database, kind WaitKind) stack.Fact[Wait] {
	return cmp.Or(oracle.Slowest(kind), oracle.Period()).Wait(kind)
}

func instanceToJSON(_ check.Host, instance *stack.Instance) any {
	oracle := Of(instance)
	if oracle == nil {
		return oracleJSON{}
	}
	document := oracleJSON{RedoBlockBytes: int64(oracle.RedoBlock.Value)}
	if period := oracle.Period(); period != nil {
		ms := func(wait stack.Fact[Wait]) float64 { return sixDecimals(wait.Value.Average.Seconds() * 1000) }
		document.CommitMS, document.RedoWriteMS = ms(period.Commit), ms(period.RedoWrite)
		document.BlockReadMS, document.DataWriteMS = ms(judgedWait(oracle, BlockReads)), ms(judgedWait(oracle, DataWrites))
		document.CommitWaits, document.CommitPercent = period.Commit.Value.Count, sixDecimals(period.Commit.Value.Share*100)
		document.CommitWaitPercent = sixDecimals(period.CommitWaitShare * 100)
		document.AverageIOPS, document.AverageMiBps = sixDecimals(float64(period.Load.IOPS)), sixDecimals(period.Load.Throughput.In(units.MiBps))
		document.RedoMiBps = sixDecimals(period.Redo.Throughput.In(units.MiBps))
	}
	if oracle.Switches.Known {
		document.SwitchesPerHour = &oracle.Switches.Value.PerHour
	}
	if oracle.Demotions.Known {
		document.DemotedIOs = &oracle.Demotions.Value.Count
	}
	document.RedoGroups = view.Each(oracle.RedoGroups.Value, func(group RedoGroup) redoGroupJSON {
		return redoGroupJSON{group.Number, group.Size.CeilIn(units.MiB), view.Each(group.Members, func(member stack.Place) redoMemberJSON {
			return redoMemberJSON{member.Path, member.Mount}
		})}
	})
	return document
}

// maxTracedFiles bounds the files of a trace that are listed.
const maxTracedFiles = 4

func writeInstance(page *term.Page, host check.Host, instance *stack.Instance) {
	oracle := Of(instance)
	if oracle == nil {
		return
	}
	row := func(label, text string) {
		if text != "" {
			page.Field(term.Faint.Of("  "+label), 14, term.Plain.Of(text))
		}
	}
	page.Line()
	page.Text(term.Plain.Of(""), term.Strong.Of(strings.Join(strings.Fields("Oracle "+instance.Name+" "+oracle.Release), " ")))
	if period := oracle.Period(); period != nil {
		wait := func(label string, wait stack.Fact[Wait]) {
			if wait.Value.Count > 0 {
				row(label, waitText(wait.Value))
			}
		}
		wait("commit", period.Commit)
		wait("redo write", period.RedoWrite)
		wait("block read", judgedWait(oracle, BlockReads))
		wait("data write", judgedWait(oracle, DataWrites))
		if period.CommitWaitShare > 0 {
			row("commit", fmt.Sprintf("%.2f%% of all waiting", period.CommitWaitShare*100))
		}
		row("all I/O", averageLoad(period.Load))
		row("redo", averageLoad(period.Redo))
		if len(oracle.Periods) > 1 {
			row("periods", fmt.Sprintf("%d were read; commits and load are from %s", len(oracle.Periods), period.Origin))
		}
	}
	if oracle.RedoBlock.Known {
		row("redo block", units.Grouped(float64(oracle.RedoBlock.Value))+" bytes")
	}
	for _, group := range oracle.RedoGroups.Value {
		label := fmt.Sprint("group ", group.Number)
		for _, member := range group.Members {
			row(label, member.Path+", "+group.Size.String()+memberDisks(host, member))
			label = ""
		}
	}
	if trace := oracle.Demotions.Value; oracle.Demotions.Known {
		row("demoted I/O", units.Grouped(float64(trace.Count))+" in the trace")
		for _, file := range trace.Files[:min(len(trace.Files), maxTracedFiles)] {
			row("", units.Grouped(float64(file.Count))+" on the file at "+file.Address)
		}
	}
}

func averageLoad(rate units.Rate) string {
	var sides []string
	if rate.IOPS >= 1 {
		sides = append(sides, rate.IOPS.String())
	}
	if rate.Throughput >= units.MiBps/10 {
		sides = append(sides, rate.Throughput.String())
	}
	if len(sides) == 0 {
		return ""
	}
	return prose.List(sides) + " on average"
}

func memberDisks(host check.Host, member stack.Place) string {
	volume := host.Volume(member.Mount)
	if volume == nil || len(host.DisksOf(volume)) == 0 {
		return ""
	}
	return ", on " + strings.Join(view.Each(host.DisksOf(volume), (*stack.Disk).Label), ", ")
}

func comparedSettings(instance *stack.Instance) []diff.Property {
	oracle := Of(instance)
	if oracle == nil {
		return nil
	}
	groups := lists.Map(oracle.RedoGroups.Value, func(group RedoGroup) string { return group.Size.String() })
	properties := []diff.Property{
		{Name: "version", Value: oracle.Release}, {Name: "redo block", Value: diff.Known(oracle.RedoBlock)}, {Name: "data block", Value: diff.Known(oracle.DataBlock)},
		{Name: "redo groups", Value: diff.Tallied(groups)}, {Name: "filesystemio_options", Value: diff.KnownOrNone(oracle.IOOptions)},
	}
	if period := oracle.Period(); period != nil {
		average := func(wait stack.Fact[Wait]) string {
			return diff.UnlessZero(wait.Value.Average.Round(10 * time.Microsecond))
		}
		properties = append(properties,
			diff.Property{Name: "commit", Value: average(period.Commit)}, diff.Property{Name: "redo write", Value: average(period.RedoWrite)}, diff.Property{Name: "block read", Value: average(period.BlockRead)})
	}
	return properties
}
