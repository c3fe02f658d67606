package collect_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/database/hana"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure"
)

// withPathsAlone adds two databases that have no script, probe or parser.
func withPathsAlone() collect.Options {
	vendors := app.Collectors
	vendors.Databases = slices.Concat(vendors.Databases, []collect.Database{
		{Kind: "alpha", Paths: collect.Paths{Root: "/alpha", Directories: []collect.PathPattern{
			collect.Named(`sapdata`, stack.Data), collect.Named(`log_dir`, stack.Log), collect.Named(`own([a-z][a-z0-9]{2})`, stack.Home),
		}}},
		{Kind: "zeta", Paths: collect.Paths{Root: "/zeta", Directories: []collect.PathPattern{collect.Named(`saplog`, stack.Log)}}},
		{Kind: "elsewhere"},
	})
	return collect.Options{Vendors: vendors, QueryDatabases: true}
}

func directoriesOf(facts collect.Facts) []string {
	var lines []string
	for _, directory := range facts.Directories() {
		lines = append(lines, fmt.Sprint(directory.RealPath, " ", directory.Role, " ", directory.SID))
	}
	return lines
}

func TestPathsAloneFindADatabase(t *testing.T) {
	m := withMounts("/alpha/AB1/sapdata1", "/alpha/ownab1", "/fast")
	m.Link("/alpha/AB1/log_dir", "/fast/log")
	m.Files("/fast/log/S0000001.LOG", "/zeta/ZE1/saplog/DISKL001", "/zeta/data/config", "/zeta/tmp/x")
	facts := collect.Host(m, withPathsAlone())
	collecttest.Expect(t, directoriesOf(facts),
		"/zeta/ZE1 zeta-home ZE1", "/zeta/ZE1/saplog zeta-log ZE1", "/alpha/ownab1 alpha-home AB1",
		"/alpha/AB1 alpha-home AB1", "/fast/log alpha-log AB1", "/alpha/AB1/sapdata1 alpha-data AB1")
	collecttest.ExpectGaps(t, &facts.Host)
	if len(facts.Host.Instances) > 0 {
		t.Errorf("got the instances %+v", facts.Host.Instances)
	}
}

func recordingOf(m *collecttest.Machine) *probe.Evidence {
	recorder := probe.NewRecorder(m, time.Now())
	collect.Host(recorder, collect.Options{Vendors: app.Collectors})
	return recorder.Evidence
}

func TestARecordingThatNeverLookedAtARoot(t *testing.T) {
	for _, mounts := range [][]string{nil, {"/hana/data"}, {"/hana/data", "/oracle/OR1/sapdata1", sapdata}} {
		facts := collect.Host(recordingOf(withMounts(mounts...)), withPathsAlone())
		collecttest.ExpectGaps(t, &facts.Host)
	}

	// Its mounts show that there was something to see, and give their roles.
	facts := collect.Host(recordingOf(withMounts("/alpha/AB1/sapdata1")), withPathsAlone())
	collecttest.Expect(t, directoriesOf(facts), "/alpha/AB1 alpha-home AB1", "/alpha/AB1/sapdata1 alpha-data AB1")
	collecttest.ExpectGaps(t, &facts.Host, "at or below /alpha may be missing")
}

func TestAClosedRootIsAGap(t *testing.T) {
	m := withMounts()
	m.Files("/zeta/ZE1/saplog/DISKL001")
	m.Closed["/zeta"] = probe.Denied
	facts := collect.Host(m, withPathsAlone())
	collecttest.ExpectGaps(t, &facts.Host, "at or below /zeta may be missing here, since it needs root")
}

func TestAStoredGlobalINIIsScrubbedAgain(t *testing.T) {
	const file = "/hana/shared/HN1/global/hdb/custom/config/global.ini"
	m := withMounts("/hana/data/HN1")
	m.Files(file)
	m.Set(hana.ConfigProbe, file, "[fileio]\napi_key = hunter2\nnum_submit_queues = 8")
	facts := collect.Host(recordingOf(m), collect.Options{Vendors: app.Collectors})
	got, err := json.Marshal(facts.Host.Instances)
	if err != nil || strings.Contains(string(got), "hunter2") || !strings.Contains(string(got), "num_submit_queues") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTheCloudThatAnswersDescribesTheMachine(t *testing.T) {
	second := collect.Platform{
		Name: "second", Detect: func(*collect.Inspection) bool { return false },
		Cloud: &collect.Cloud{
			Service: probe.Service{ID: "second-metadata"},
			Describe: func(_ *collect.Inspection, host *stack.Host, answer string, _ error) string {
				host.Platform, host.VM = "second", &stack.VM{Name: answer}
				return ""
			},
			PlaceByController: func(*collect.Inspection, *stack.Disk) []collect.DiskPlace {
				return []collect.DiskPlace{{Kind: stack.DataDisk, LUN: 7}}
			},
		},
	}
	m := collecttest.AzureVM()
	m.Set(probe.Attribute, collect.ChassisAssetTag, "")
	m.Fail(azure.MetadataProbe, "compute", probe.Failed)
	m.Set("second-metadata", "", "vm2")
	host := collect.Host(m, collect.Options{AskMetadata: true, Vendors: collect.Vendors{Platforms: append(slices.Clone(app.Collectors.Platforms), second)}}).Host
	if host.Platform != "second" || host.OS.Family != stack.Linux || host.VM.Name != "vm2" || !stack.Is(host.Disks[0].LUN, 7) {
		t.Errorf("got %+v", host)
	}
}

func TestPathsAloneGiveVolumesTheirRoles(t *testing.T) {
	joiner := app.Joiner
	joiner.Databases = append(slices.Clone(joiner.Databases), assemble.Database{Kind: "alpha", Uses: []stack.Use{stack.Data, stack.Log, stack.Home}})
	facts := collect.Host(withMounts("/alpha/AB1/sapdata1", "/alpha/AB1/log_dir"), withPathsAlone())
	facts.Host.VM.Name = "dbhost"
	host := joiner.Host(facts)
	if data, log := host.Volume("/alpha/AB1/sapdata1").Role(), host.Volume("/alpha/AB1/log_dir").Role(); data != "alpha-data" || log != "alpha-log" {
		t.Errorf("got %s and %s", data, log)
	}
}
