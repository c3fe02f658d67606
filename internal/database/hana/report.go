package hana

import (
	"cmp"
	"fmt"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/diff"
	"sapwood/internal/model/stack"
	"sapwood/internal/report"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

type hanaJSON struct {
	Version   string            `json:"version,omitempty"`
	MemoryGiB float64           `json:"memory_gib,omitempty"`
	Databases []string          `json:"databases,omitempty"`
	BasePaths []basePathJSON    `json:"base_paths,omitempty"`
	FileIO    map[string]string `json:"fileio,omitempty"`
	IO        []hanaIOJSON      `json:"io,omitempty"`
}

type basePathJSON struct {
	Key   string `json:"key"`
	Path  string `json:"path"`
	Mount string `json:"mount,omitempty"`
}

type hanaIOJSON struct {
	Database     string    `json:"database,omitempty"`
	Host         string    `json:"host"`
	Volume       stack.Use `json:"volume"`
	Direction    string    `json:"direction"`
	Mount        string    `json:"mount,omitempty"`
	Requests     int64     `json:"requests"`
	Failed       int64     `json:"failed"`
	SinceReset   bool      `json:"failed_since_reset,omitempty"`
	LatencyMS    float64   `json:"latency_ms,omitempty"`
	MiBps        float64   `json:"mibps,omitempty"`
	TriggerRatio *float64  `json:"trigger_ratio,omitempty"`
	CeilingMiBps float64   `json:"ceiling_mibps,omitempty"`
}

type reportJSON struct {
	HANA hanaJSON `json:"hana,omitzero"`
}

func instanceToJSON(host check.Host, instance *stack.Instance) any {
	if Of(instance) == nil {
		return reportJSON{}
	}
	return reportJSON{hanaToJSON(host, Of(instance))}
}

func hanaToJSON(host check.Host, hana *System) hanaJSON {
	out := hanaJSON{Version: hana.Version, MemoryGiB: view.Rounded(hana.Memory.Value.In(units.GiB), 1), Databases: hana.Answered}
	out.BasePaths = lists.Map(hana.BasePaths.Value, func(base BasePath) basePathJSON { return basePathJSON{base.Key, base.Path, base.Mount} })
	for _, setting := range hana.FileIO.Value {
		if out.FileIO == nil {
			out.FileIO = map[string]string{}
		}
		out.FileIO[setting.Key] = setting.Value
	}
	for _, io := range hana.IO.Value {
		ceiling := host.Ceilings[host.Volume(io.Mount)].Alone.Throughput
		for i, done := range []Transfers{io.Reads, io.Writes} {
			row := hanaIOJSON{
				Database: io.Database, Host: io.Host, Volume: io.Use, Direction: []string{"read", "write"}[i], Mount: io.Mount,
				Requests: done.Count, Failed: done.Failed, SinceReset: done.SinceReset, CeilingMiBps: view.Rounded(ceiling.In(units.MiBps), 1),
			}
			if done.Count > 0 {
				row.LatencyMS, row.MiBps = view.Rounded(done.AverageMS(), 3), view.Rounded(done.Throughput().In(units.MiBps), 1)
				row.TriggerRatio = view.IfKnown(stack.Fact[float64]{Value: view.Rounded(done.Trigger.Value, 3), Known: done.Trigger.Known})
			}
			out.IO = append(out.IO, row)
		}
	}
	return out
}

func writeInstance(page *term.Page, host check.Host, instance *stack.Instance) {
	hana := Of(instance)
	if hana == nil {
		return
	}
	about := []string{hana.Version}
	if hana.Memory.Known {
		about = append(about, hana.Memory.Value.String()+" of memory")
	}
	report.WriteInstanceHeading(page, instance, about...)
	if !hana.IO.Asked() {
		report.WriteNotAsked(page, host, Kind, "its latency and throughput")
	}
	paths := view.Table{Align: "lll", Indent: "  ", Head: []string{"base path of", "is", "on"}}
	for _, base := range hana.BasePaths.Value {
		paths.Add(term.Plain, strings.TrimPrefix(base.Key, "basepath_"), base.Path, view.OrDash(base.Mount))
	}
	paths.Write(page)
	rows := view.Table{Align: "lrrrrr", Indent: "  ", Head: []string{"I/O since the start", "ms", "MiB/s", "ceiling", "trigger", "failed"}}
	for _, io := range hanaToJSON(host, hana).IO {
		if io.Requests == 0 && io.Failed == 0 {
			continue
		}
		name, ceiling, trigger := strings.TrimSpace(fmt.Sprintf("%s %s %ss", io.Database, io.Volume, io.Direction)), "-", "-"
		if io.Host != hana.Host {
			name += " on " + io.Host
		}
		if io.CeilingMiBps > 0 {
			ceiling = units.Grouped(io.CeilingMiBps)
		}
		if io.TriggerRatio != nil {
			trigger = fmt.Sprintf("%.2f", *io.TriggerRatio)
		}
		rows.Add(term.Plain, name, fmt.Sprintf("%.2f", io.LatencyMS), units.Grouped(io.MiBps), ceiling, trigger, fmt.Sprint(io.Failed))
	}
	rows.Write(page)
}

func comparedSettings(instance *stack.Instance) []diff.Property {
	hana := Of(instance)
	if hana == nil {
		return nil
	}
	properties := []diff.Property{{Name: "version", Value: hana.Version}, {Name: "memory", Value: diff.Known(hana.Memory)}}
	for _, path := range hana.BasePaths.Value {
		properties = append(properties, diff.Property{Name: path.Key, Value: path.Path})
	}
	if hana.FileIO.Known {
		set := lists.Map(hana.FileIO.Value, func(s Setting) string { return s.Key + "=" + s.Value })
		properties = append(properties, diff.Property{Name: "fileio", Value: cmp.Or(diff.Listed(set), "defaults")})
	}
	return properties
}
