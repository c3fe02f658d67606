package fix_test

import (
	"slices"
	"testing"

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
			case fix.Command:
				if slices.ContainsFunc(do.Words, func(word fix.Word) bool { return word.String() == "StopDatabase" }) {
					return mounts
				}
			}
		}
	}
	return nil
}

func TestFstabIsProvenBeforeAnythingStops(t *testing.T) {
	host := nestedHost()
	data := host.Volume(dataDir)
	release, _, _ := fix.Release(host, host.DisksOf(data))
	restart, _ := fix.Restart(host)
	for name, c := range map[string]struct {
		runbook *fix.Fix
		want    []string
	}{
		"remount": {fix.Remount(host, data, fix.ByHand("Edit.")), []string{dataDir, nestedDir}},
		"move":    {fix.Move(host, data, dataDir, fix.NewVolume{}), []string{nestedDir}},
		"reuse":   {fix.Reuse(host, data, dataDir, host.Volume(spareDir)), []string{nestedDir}},
		"release": {&fix.Fix{Steps: release}, []string{dataDir, nestedDir}},
		"restart": {&fix.Fix{Steps: restart}, []string{dataDir, nestedDir, spareDir}},
	} {
		if got := provenBeforeTheStop(c.runbook); !slices.Equal(got, c.want) {
			t.Errorf("%s proves %q, want %q", name, got, c.want)
		}
	}
}

func TestWindowsGetsNoStepForLinux(t *testing.T) {
	host := nestedHost()
	host.OS.Family = stack.Windows
	before, after := fix.Restart(host)
	for _, step := range slices.Concat(before, after) {
		for _, action := range step.Do {
			if _, ok := action.(fix.PowerShell); !ok {
				t.Errorf("%q has %+v", step.Say, action)
			}
		}
	}
	if _, _, ok := fix.Release(host, host.DisksOf(host.Volume(dataDir))); ok {
		t.Error("Windows is to unmount")
	}
}
