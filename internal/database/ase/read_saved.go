package ase

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/database/ase/isql"
	"sapwood/internal/database/ase/sapdbctrl"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/pasted"
	"sapwood/internal/model/stack"
)

func hostWith(hostName, sid string, ase *Server, gaps ...string) stack.Host {
	return stack.Host{Name: hostName, Instances: []*stack.Instance{{Kind: Kind, Name: sid, Gaps: gaps, Own: ase}}}
}

// fromSession reads whichever of sp_helpdevice, sp_configure, sp_sysmon and
// "sap_status path" a saved session holds. It reports false if there is none.
func fromSession(text []byte) (stack.Host, bool) {
	ase := &Server{Devices: helpDevices(text), Sysmon: sysmon(text), HADRStatus: hadrStatus(text)}
	if settings := isql.Settings(text); len(settings) > 0 {
		ase.Settings = stack.Seen(settings, "sp_configure")
	}
	if !ase.Devices.Asked() && !ase.Sysmon.Asked() && !ase.HADRStatus.Asked() && !ase.Settings.Asked() {
		return stack.Host{}, false
	}
	var gaps []string
	if ase.Devices.Asked() && !ase.Devices.Known {
		gaps = append(gaps, "Devices may be missing: "+ase.Devices.Origin+".")
	}
	if names := isql.Superseded(text); len(names) > 0 {
		gaps = append(gaps, "The session has rows that differ for "+prose.AtMost(5, names)+", and only the last counts. Give each server a file of its own.")
	}
	status, hostName := ase.HADRStatus.Value, ""
	if ase.HADRStatus.Known {
		ase.InHADR = stack.Seen(true, ase.HADRStatus.Origin)
		// Any node may have printed it: only by itself does it go to the primary.
		if i := slices.IndexFunc(status.Sites, HADRSite.IsPrimary); i >= 0 && !ase.Devices.Asked() && !ase.Sysmon.Asked() && !ase.Settings.Asked() {
			hostName = status.Sites[i].Host
		}
	}
	active := lists.Map(ase.Sysmon.Value.Devices, func(d isql.Activity) Device { return Device{Place: stack.Place{Path: d.Path}} })
	return hostWith(hostName, cmp.Or(sidOfDevices(ase.Devices.Value), sidOfDevices(active), sidOfPaths(status.Paths)), ase, gaps...), true
}

func helpDevices(text []byte) stack.Fact[[]Device] {
	rows, whole, found := isql.Devices(text)
	if !found {
		return stack.Fact[[]Device]{}
	}
	devices := stack.Fact[[]Device]{Known: whole, Origin: "sp_helpdevice"}
	if !whole {
		devices.Origin = "the output of sp_helpdevice is cut short, has a row that cannot be read, or is for one device only"
	}
	for _, row := range rows {
		devices.Value = append(devices.Value, Device{
			Place: stack.Place{Path: row.Path}, Name: row.Name, Number: row.Number, Size: row.Size,
			DirectIO: row.DirectIO, DSync: row.DSync, FlagsInWords: true, Raw: row.Raw || isRawPath(row.Path),
		})
	}
	return devices
}

func sysmon(text []byte) stack.Fact[Sysmon] {
	const origin = "sp_sysmon"
	section, found := isql.DiskSection(text)
	if !found {
		return stack.Fact[Sysmon]{}
	}
	report := Sysmon{Whole: len(section.Delayed) == len(isql.DelayCauses), Devices: section.Devices}
	for _, cause := range isql.DelayCauses {
		if count, ok := section.Delayed[cause]; ok {
			report.Delayed = append(report.Delayed, DelayedIO{Cause: cause, Count: count})
		}
	}
	if count, ok := section.Completed[isql.Synchronous]; ok {
		report.Synchronous = stack.Seen(count, origin)
	}
	if count, ok := section.Completed[isql.Asynchronous]; ok {
		report.Asynchronous = stack.Seen(count, origin)
	}
	return stack.Seen(report, origin)
}

func hadrStatus(text []byte) stack.Fact[HADRStatus] {
	const origin = "sap_status path"
	rows, whole, found := isql.Status(text)
	if !found {
		return stack.Fact[HADRStatus]{}
	}
	var names []string
	listed, values := map[string]bool{}, map[[2]string]string{}
	for _, row := range rows {
		if !listed[row.Path] {
			listed[row.Path], names = true, append(names, row.Path)
		}
		values[[2]string{row.Path, row.Name}] = row.Value
	}
	status := HADRStatus{Whole: whole}
	for _, name := range names {
		value := func(key string) string { return values[[2]string{name, key}] }
		if parts := strings.SplitN(name, ".", 3); len(parts) == 3 {
			path := HADRPath{From: parts[0], To: parts[1], Database: parts[2], State: value("state")}
			if milliseconds, ok := pasted.Number(value("latency")); ok && milliseconds >= 0 && milliseconds < 1e12 {
				path.Latency = stack.Seen(time.Duration(milliseconds*float64(time.Millisecond)), origin)
			}
			status.Paths = append(status.Paths, path)
			continue
		}
		role, activity, _ := strings.Cut(value("hadr status"), ":")
		status.Sites = append(status.Sites, HADRSite{
			Name: name, Host: value("hostname"), Role: strings.TrimSpace(role), Activity: strings.TrimSpace(activity),
			Mode: value("synchronization mode"), State: value("synchronization state"), ReplicationServer: value("replication server status"),
		})
	}
	return stack.Seen(status, origin)
}

func sidOfPaths(paths []HADRPath) string {
	for _, path := range paths {
		if collect.IsSID(path.Database) {
			return path.Database
		}
	}
	return ""
}

// fromStartTrace reads the host agent's log of a start. It reports false for another text.
func fromStartTrace(text []byte) (stack.Host, bool) {
	trace, ok := sapdbctrl.Parse(text)
	start := stack.Seen(StartTrace{Lost: trace.Lost, Error: trace.Error}, "the host agent's trace")
	return hostWith("", trace.SID, &Server{Start: start}), ok
}
