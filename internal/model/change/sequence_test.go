package change_test

import (
	"slices"
	"testing"

	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

const dataDir, nestedDir, spareDir = "/db/data", "/db/data/nested", "/db/spare"

// nestedHost has three volumes, each with its line in fstab.
func nestedHost() fix.Site {
	host := fix.Site{Host: &stack.Host{}, Controls: map[stack.Database]fix.Control{"db": fix.HostAgent("xyz")}}
	host.Fstab.Known = true
	for _, mount := range []string{dataDir, nestedDir, spareDir} {
		device := &stack.Device{Name: mount, Kind: stack.WholeDisk, UUID: mount}
		host.Disks = append(host.Disks, stack.Disk{Name: mount, Kind: stack.DataDisk, Link: "/dev/link" + mount})
		host.Volumes = append(host.Volumes, stack.Volume{Mount: mount, FSType: "xfs", Device: device,
			Directories: []stack.Directory{{Path: mount, RealPath: mount, Role: "db-data", SID: "AS1"}}})
		host.Fstab.Value = append(host.Fstab.Value, stack.FstabEntry{Source: "UUID=" + mount, Target: mount, Mount: mount})
	}
	return host
}

// provenBeforeTheStop returns the mounts whose lines a runbook verifies while the database runs.
func provenBeforeTheStop(runbook *fix.Fix) []string {
	var mounts []string
	for _, step := range runbook.Steps {
		for _, action := range step.Do {
			switch do := action.(type) {
			case fix.ExpectInFstab:
				mounts = append(mounts, do.Mount)
			case fix.ExpectNoActiveCluster:
				return mounts
			}
		}
	}
	return nil
}

func releasing(host fix.Site, outage change.Outage) change.Job {
	work := change.Work{Window: fix.Window{Disks: []string{dataDir}}, Apply: func(*stack.Host) {}}
	return change.Job{Change: change.New(change.Target{Kind: change.OfDisks}, host.Name, outage, func() change.Work { return work }), Work: work}
}

func TestFstabIsProvenBeforeAnythingStops(t *testing.T) {
	host := nestedHost()
	data := host.Volume(dataDir)
	moving := func(work change.Work) *change.Change {
		return change.New(change.Target{Kind: change.OfVolume}, "Move.", change.Database, func() change.Work { return work })
	}
	for name, c := range map[string]struct {
		change *change.Change
		want   []string
	}{
		"remount": {change.Remount(data, "Remount.", fix.ByHand("Edit."), fix.ByHand("Edit back."), nil, nil), []string{dataDir, nestedDir}},
		"move":    {moving(change.Move(host, data, dataDir, change.Purchase{})), []string{nestedDir}},
		"reuse":   {moving(change.Reuse(host, data, dataDir, host.Volume(spareDir))), []string{nestedDir}},
		"release": {releasing(host, change.Unmount).Change, []string{dataDir, nestedDir}},
		"restart": {releasing(host, change.Machine).Change, []string{dataDir, nestedDir, spareDir}},
	} {
		if got := provenBeforeTheStop(change.Alone(host, c.change)); !slices.Equal(got, c.want) {
			t.Errorf("%s proves %q, want %q", name, got, c.want)
		}
	}
}

func TestWindowsGetsNoStepForLinux(t *testing.T) {
	host := nestedHost()
	host.OS.Family = stack.Windows
	sequence := change.Join(host, releasing(host, change.Unmount))
	for _, step := range slices.Concat(sequence.Forward(), sequence.Back()) {
		for _, action := range step.Do {
			if _, ok := action.(fix.PowerShell); !ok {
				t.Errorf("%q has %+v", step.Say, action)
			}
		}
	}
	if sequence.Outage != change.Machine {
		t.Error("Windows is to unmount")
	}
}
