package hana

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

var ownRules = append(rules.WithTuning(tunedProfile, ioHistory, netappSettings),
	revisionRule, samlCertificate, volumeSize, fileIO, ioLatency, ioThroughput, triggerRatio, failedIO)

var volumeSize = rules.Rule{
	ID:    "hana-volume-size",
	Title: "HANA's volumes are large enough for its memory",
	Why:   "The data volume must take all that memory holds, and a full log volume stops the database.",
	Verdicts: "Data needs as much as memory; the log half of it, up to 512 GiB; shared as much as memory, up to 1 TiB. " +
		"5% less is allowed for the file system. A smaller volume warns in production, and informs elsewhere.",
	Sources: []rules.Source{rules.HANAGuide, {Name: "SAP, HANA Storage Requirements", URL: "https://help.sap.com/docs/SAP_HANA_PLATFORM"}},
	Check:   rules.PerInstance(Kind, judgeSizes),
}

func judgeSizes(a *rules.Audit, instance *stack.Instance) rules.Finding {
	memory := Of(instance).Memory
	if !memory.Known {
		return rules.RestingOn(memory, rules.Finding{})
	}
	finding := rules.Finding{Status: rules.Pass, Advice: &fix.Fix{}}
	var got, want, unseen []string
	for _, need := range []struct {
		use   stack.Use
		least units.Bytes
	}{{stack.Data, memory.Value}, {stack.Log, min(memory.Value/2, 512*units.GiB)}, {stack.Shared, min(memory.Value, units.TiB)}} {
		volumes := a.Host.VolumesOf(instance.Name, stack.RoleOf(Kind, need.use))
		size, known := rules.CapacityOf(volumes)
		for _, disk := range Of(instance).Disks.Value {
			if !known && disk.Use == need.use {
				size = max(size, disk.Size)
			}
		}
		if size == 0 {
			if need.use != stack.Shared || len(volumes) > 0 {
				unseen = append(unseen, string(need.use))
			}
			continue
		}
		got, want = append(got, fmt.Sprint(need.use, " ", size)), append(want, fmt.Sprint(need.use, " ", need.least))
		if float64(size) < 0.95*float64(need.least) {
			finding.Status, finding.Mounts = rules.Warn, append(finding.Mounts, rules.MountsOf(volumes)...)
			finding.Advice.Steps = append(finding.Advice.Steps, fix.Do(fmt.Sprintf("Grow the %s volume by %s or more. On a stripe set, grow all its disks alike.",
				need.use, need.least-size)))
		}
	}
	slices.Sort(finding.Mounts)
	finding.Got, finding.Want, finding.Mounts = prose.List(got), "for "+memory.Value.String()+" of memory, at least "+prose.List(want), slices.Compact(finding.Mounts)
	switch {
	case finding.Status == rules.Pass && len(unseen) > 0:
		return rules.NotSeen("no input shows the size of the volume for " + prose.List(unseen))
	case finding.Status == rules.Pass:
		finding.Advice = nil
	case !a.Host.InProduction():
		finding.Status = rules.Info
	}
	return rules.RestingOn(memory, finding)
}

// fileIODefaults are those of HANA 2.0.
var fileIODefaults = map[string]string{
	"async_read_submit": "on", "async_write_submit_active": "on", "async_write_submit_blocks": "all",
	"max_parallel_io_requests": "64", "size_kernel_io_queue": "512", "min_submit_batch_size": "16",
	"max_submit_batch_size": "64", "num_submit_queues": "1", "num_completion_queues": "1",
}

var fileIO = rules.Rule{
	ID:       "hana-fileio",
	Title:    "HANA's [fileio] settings are the defaults",
	Why:      "SAP recommends no values, and storage vendors do. A changed one is no fault, but should be the one that the storage was tested with.",
	Verdicts: "A value other than HANA 2.0's default informs. Only the nine keys for asynchronous I/O, its queues and its batches are read.",
	Sources:  []rules.Source{rules.HANAGuide, miniChecks},
	Check: rules.PerInstance(Kind, func(_ *rules.Audit, instance *stack.Instance) rules.Finding {
		finding := rules.Finding{Status: rules.Pass, Got: "the defaults", Want: "the defaults, or the storage vendor's values"}
		var changed []string
		for _, setting := range Of(instance).FileIO.Value {
			key, _, _ := strings.Cut(setting.Key, "[")
			if standard, known := fileIODefaults[key]; known && !strings.EqualFold(standard, setting.Value) {
				changed = append(changed, setting.Key+" = "+setting.Value+" (default "+standard+")")
			}
		}
		if len(changed) > 0 {
			finding.Status, finding.Got = rules.Info, prose.List(changed)
		}
		return rules.RestingOn(Of(instance).FileIO, finding)
	}),
}
