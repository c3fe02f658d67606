package explain_test

import (
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/measure"
)

func recorded(t *testing.T, name string) explain.Setting {
	setting := described(t, "E32s_v3 1xP30 None")
	setting.Described, setting.Model.Host.Name = false, name
	setting.Model.Host.Disks[0].Paths = []string{"sdc"}
	return setting
}

func TestARunJoinsOnlyItsOwnMachine(t *testing.T) {
	const redacted = "x0123456789ab"
	for _, c := range []struct {
		run, host, otherDisk string
		joins                bool
	}{
		{"db1", "db1", "", true},
		{"DB1.example.com", "db1", "", true},
		{"", "db1", "", true},
		{"localhost.localdomain", "db1", "", true},
		{"db1", redacted, "", true},
		{"db1", redacted, "sdq", false},
		{"xba9876543210", redacted, "", false},
		{"db1.prod.example.com", "db1.test.example.com", "", false},
		{"db10", "db1", "", false},
	} {
		run := observed(disk("sdc", 30, held(5050)...))
		if run.Hosts = strings.Fields(c.run); c.otherDisk != "" {
			run.Devices = append(run.Devices, disk(c.otherDisk, 0, held(5)...))
		}
		v := app.Explainer.Explain(run, recorded(t, c.host))
		namesBoth := slices.ContainsFunc(v.Unused, func(u explain.Unused) bool {
			return u.Reason == explain.OtherMachine && strings.Contains(u.Text, c.run) && strings.Contains(u.Text, c.host)
		})
		if (v.Cause == "disk-iops") != c.joins || namesBoth == c.joins {
			t.Errorf("%+v: got %s and %v", c, v.Cause, v.Unused)
		}
	}
}

func TestOtherDisksSpeakAgainstAVolume(t *testing.T) {
	run := reads(5000, 4, 64, counted(1, 1, 0))
	run.Devices[1].Name = "sdx"
	setting := recorded(t, "db1")
	if v := app.Explainer.Explain(run, setting); v.On != "" || !strings.Contains(v.Unseen[0], "sdx") {
		t.Errorf("dm-0 on another disk is held against %q: %v", v.On, v.Unseen)
	}
	run.Job.Target = "/db/file"
	if v := app.Explainer.Explain(run, setting); v.Cause != "disk-iops" {
		t.Errorf("with its path and a renamed disk: got %s", v.Cause)
	}
	run.Devices = append(run.Devices, measure.Device{Name: "sdy"})
	if v := app.Explainer.Explain(run, setting); v.On != "" {
		t.Errorf("the same path on two disks is held against %q", v.On)
	}
}
