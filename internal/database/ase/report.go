package ase

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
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

type aseJSON struct {
	Version    string          `json:"version,omitempty"`
	PageKiB    int64           `json:"page_kib,omitempty"`
	HADR       *bool           `json:"hadr,omitempty"`
	LookupMS   *int64          `json:"user_lookup_ms,omitempty"`
	Devices    []aseDeviceJSON `json:"devices,omitempty"`
	HolesMiB   float64         `json:"holes_mib,omitempty"`
	FactTables []factTableJSON `json:"fact_tables,omitempty"`
	HADRPaths  []hadrPathJSON  `json:"hadr_paths,omitempty"`
}

type aseDeviceJSON struct {
	Name      string      `json:"name"`
	Path      string      `json:"path"`
	Mount     string      `json:"mount,omitempty"`
	SizeMiB   float64     `json:"size_mib,omitempty"`
	Uses      []stack.Use `json:"uses,omitempty"`
	Writes    string      `json:"writes,omitempty"`
	LatencyMS *float64    `json:"latency_ms,omitempty"`
	IOPS      *float64    `json:"iops,omitempty"`
}

type factTableJSON struct {
	Database   string `json:"database"`
	Owner      string `json:"owner"`
	Table      string `json:"table"`
	Partitions int64  `json:"partitions"`
	Empty      int64  `json:"empty"`
	Droppable  int64  `json:"droppable"`
	Uncounted  int64  `json:"uncounted,omitempty"`
}

type hadrPathJSON struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Database  string `json:"database"`
	State     string `json:"state,omitempty"`
	LatencyMS *int64 `json:"latency_ms,omitempty"`
}

type reportJSON struct {
	ASE aseJSON `json:"ase,omitzero"`
}

func instanceToJSON(_ check.Host, instance *stack.Instance) any {
	ase := Of(instance)
	if ase == nil {
		return reportJSON{}
	}
	out := aseJSON{Version: ase.Version, HADR: view.IfKnown(ase.InHADR), Devices: devicesToJSON(instance), HolesMiB: holesOf(ase).In(units.MiB)}
	if ase.PageSize.Known {
		out.PageKiB = ase.PageSize.Value.CeilIn(units.KiB)
	}
	if lookup := ase.Lookup.Value; lookup.Answered {
		out.LookupMS = new(lookup.Took.Milliseconds())
	}
	for _, table := range ase.FactTables.Value {
		out.FactTables = append(out.FactTables,
			factTableJSON{table.Database, table.Owner, table.Name, table.Partitions, table.Empty, table.Droppable(), table.Uncounted})
	}
	for _, route := range ase.HADRStatus.Value.Paths {
		row := hadrPathJSON{From: route.From, To: route.To, Database: route.Database, State: route.State}
		if route.Latency.Known {
			row.LatencyMS = new(route.Latency.Value.Milliseconds())
		}
		out.HADRPaths = append(out.HADRPaths, row)
	}
	return reportJSON{out}
}

// devicesToJSON includes the devices that only sp_sysmon names.
func devicesToJSON(instance *stack.Instance) []aseDeviceJSON {
	ase := Of(instance)
	var devices []aseDeviceJSON
	for _, device := range ase.Devices.Value {
		devices = append(devices, aseDeviceJSON{
			Name: device.Name, Path: device.Path, Mount: device.Mount, SizeMiB: view.Rounded(device.Size.In(units.MiB), 2),
			Uses: ase.UsesOf(device, instance.Name), Writes: device.Writes(),
		})
	}
	find := func(name string) int {
		return slices.IndexFunc(devices, func(device aseDeviceJSON) bool { return device.Name == name })
	}
	for _, io := range ase.IO.Value {
		if io.Telling() && find(io.Device) >= 0 {
			devices[find(io.Device)].LatencyMS = new(view.Rounded(io.AverageMS(), 2))
		}
	}
	for _, activity := range ase.Sysmon.Value.Devices {
		if find(activity.Name) < 0 {
			devices = append(devices, aseDeviceJSON{Name: activity.Name, Path: activity.Path})
		}
		devices[find(activity.Name)].IOPS = new(float64(activity.Rate))
	}
	return devices
}

func holesOf(ase *Server) units.Bytes {
	var holes units.Bytes
	for _, fragment := range ase.Fragments.Value {
		if fragment.IsHole() {
			holes += fragment.Size
		}
	}
	return holes
}

func writeInstance(page *term.Page, host check.Host, instance *stack.Instance) {
	ase := Of(instance)
	if ase == nil {
		return
	}
	devices := devicesToJSON(instance)
	if len(devices)+len(ase.HADRStatus.Value.Sites)+len(instance.Gaps) == 0 && ase.Version == "" && !host.Runs(Kind) {
		return
	}
	about := []string{ase.Version}
	if ase.PageSize.Known {
		about = append(about, "pages of "+ase.PageSize.Value.String())
	}
	if stack.Is(ase.InHADR, true) {
		about = append(about, "HADR")
	}
	report.WriteInstanceHeading(page, instance, about...)
	if !ase.Devices.Asked() {
		report.WriteNotAsked(page, host, Kind, "its devices, latency and empty partitions")
	}
	writeDevices(page, devices)
	if holes := holesOf(ase); holes > 0 {
		page.Text(term.Plain.Of("  "), term.Plain.Of(holes.String()+" of sysusages are holes left by a shrink, and belong to no device."))
	}
	writeFactTables(page, ase.FactTables.Value)
	writeHADRStatus(page, ase.HADRStatus.Value)
}

// writeDevices lists the devices under their volume or, without one, their directory.
func writeDevices(page *term.Page, devices []aseDeviceJSON) {
	placeOf := func(device aseDeviceJSON) string {
		if device.Mount != "" {
			return "on the volume " + device.Mount
		}
		return "in " + path.Dir(strings.ReplaceAll(device.Path, `\`, "/"))
	}
	slices.SortStableFunc(devices, func(a, b aseDeviceJSON) int { return cmp.Compare(placeOf(a), placeOf(b)) })
	rows := view.Table{Align: "lrllrr", Indent: "  ", Head: []string{"devices", "size", "holds", "writes", "latency", "IOPS"}}
	for i, device := range devices {
		var size, latency, rate string
		if device.SizeMiB > 0 {
			size = units.Bytes(device.SizeMiB * float64(units.MiB)).String()
		}
		if device.LatencyMS != nil {
			latency = fmt.Sprintf("%.1f ms", *device.LatencyMS)
		}
		if device.IOPS != nil {
			rate = units.Grouped(*device.IOPS)
		}
		uses := strings.Join(view.Each(device.Uses, func(use stack.Use) string { return string(use) }), "+")
		row := rows.Add(term.Plain, "  "+device.Name, view.OrDash(size), view.OrDash(uses), view.OrDash(device.Writes), view.OrDash(latency), view.OrDash(rate))
		if i == 0 || placeOf(device) != placeOf(devices[i-1]) {
			row.Above = term.Plain.Of(placeOf(device))
		}
	}
	rows.Write(page)
}

func writeFactTables(page *term.Page, tables []FactTable) {
	if len(tables) == 0 {
		return
	}
	rows := view.Table{Align: "lrrrl", Indent: "  ", Head: []string{"fact table", "partitions", "empty", "droppable", "owner"}}
	for _, table := range tables {
		if table.Droppable() > 0 {
			rows.Add(term.Plain,
				table.Name, units.Grouped(float64(table.Partitions)), units.Grouped(float64(table.Empty)),
				units.Grouped(float64(table.Droppable())), table.Database+"."+table.Owner,
			)
		}
	}
	if len(rows.Rows) == 0 {
		return
	}
	page.Line()
	rows.Write(page)
	note := "Droppable is an estimate."
	if rest := len(tables) - len(rows.Rows); rest > 0 {
		note += fmt.Sprintf(" Fact tables with nothing to drop: %d.", rest)
	}
	page.Text(term.Plain.Of("  "), term.Faint.Of(note))
}

func writeHADRStatus(page *term.Page, status HADRStatus) {
	sites := view.Table{Align: "lllll", Indent: "  ", Head: []string{"site", "host", "role", "mode", "state"}}
	for _, site := range status.Sites {
		sites.Add(term.Plain, site.Name, view.OrDash(site.Host), view.OrDash(site.Role), view.OrDash(site.Mode), view.OrDash(site.State))
	}
	paths := view.Table{Align: "llr", Indent: "  ", Head: []string{"path", "state", "latency"}}
	for _, route := range status.Paths {
		state, latency := view.OrDash(route.State), "-"
		fromStandby := slices.ContainsFunc(status.Sites, func(site HADRSite) bool {
			return site.Name == route.From && strings.EqualFold(site.Role, "Standby")
		})
		if fromStandby && strings.EqualFold(state, "Suspended") {
			state += ", as a standby's is"
		}
		if route.Latency.Known {
			latency = units.Grouped(float64(route.Latency.Value.Milliseconds())) + " ms"
		}
		paths.Add(term.Plain, route.Name(), state, latency)
	}
	sites.Write(page)
	paths.Write(page)
}

func comparedSettings(instance *stack.Instance) []diff.Property {
	ase := Of(instance)
	if ase == nil {
		return nil
	}
	properties := []diff.Property{{Name: "version", Value: ase.Version}, {Name: "page size", Value: diff.Known(ase.PageSize)}}
	for _, name := range slices.Sorted(maps.Keys(ase.Settings.Value)) {
		properties = append(properties, diff.Property{Name: name, Value: fmt.Sprint(ase.Settings.Value[name])})
	}
	if ase.Devices.Known {
		devices := lists.Map(ase.Devices.Value, func(d Device) string { return fmt.Sprintf("%s (directio %t)", d.Size, d.DirectIO) })
		properties = append(properties, diff.Property{Name: "devices", Value: diff.Tallied(devices)})
	}
	return properties
}
