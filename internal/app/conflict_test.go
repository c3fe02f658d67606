package app_test

import (
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/database/ase"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

const (
	asyncOn = "Parameter Name Default Memory Used Config Value Run Value Unit Type\n" +
		"allow sql server async i/o 1 0 1 1 switch static\n"
	twoDevices = "device_name physical_name description status cntrltype vdevno vpn_low vpn_high\n" +
		"master /db/master.dat file system device, special, dsync on, directio off, physical disk, 2.00 MB 3 0 0 0 1023\n" +
		"AS1_log_001 /db/log.dat file system device, special, dsync off, directio on, physical disk, 2.00 MB 2 0 1 0 1023\n(2 rows affected)\n"
)

func TestInputsOfOneAgeThatConflictAreUnknownInEitherOrder(t *testing.T) {
	for _, c := range []struct{ text, old, changed, rule, claim string }{
		{asyncOn, "1 1 switch", "0 0 switch", "ase-io-settings", "'allow sql server async i/o' is"},
		{twoDevices, "directio on", "directio off", "ase-device-sync", "how AS1_log_001 is written"},
		{twoDevices, "2.00 MB 2 0 1 0 1023", "4.00 MB 2 0 1 0 2047", "ase-device-sync", "the device AS1_log_001"},
		{"[domain/corp]\nenumerate = true\n", "true", "false", "sssd-enumeration", "enumerate of corp"},
		{"[fileio]\nasync_read_submit = on\n", "= on", "= off", "hana-fileio", "async_read_submit of global.ini"},
		{"BLOCKSIZE\n---------\n512\n", "512", "4096", "redo-block-size", "the redo block size"},
	} {
		other := strings.Replace(c.text, c.old, c.changed, 1)
		for _, got := range []ruletest.Outcome{ruletest.Checked(t, c.text, other), ruletest.Checked(t, other, c.text)} {
			got.Finds(c.rule, rules.Unknown, c.claim, ", but ")
			got.Shows("Inputs of one age disagree")
		}
		if gaps := ruletest.Checked(t, c.text, c.text).Instance().Gaps; len(gaps) > 0 {
			t.Errorf("%s: a copy conflicts: %v", c.rule, gaps)
		}
	}
}

func TestConflictNamesBothFilesUnlessOneIsNewer(t *testing.T) {
	now := time.Now()
	settings := func(age time.Duration) stack.Fact[map[string]int64] {
		var all []collect.Facts
		for i, text := range []string{strings.Replace(asyncOn, "1 1 switch", "0 0 switch", 1), asyncOn} {
			facts, err := app.Reader.Read([]byte(text), collect.Options{Vendors: app.Collectors})
			if err != nil {
				t.Fatal(err)
			}
			facts[0].Source = stack.Source{Input: []string{"before.txt", "after.txt"}[i], Collected: now.Add(time.Duration(i) * age), FileTime: true}
			all = append(all, facts...)
		}
		return ase.Of(app.Joiner.Landscape(all)[0].Instances[0]).Settings
	}
	if got := settings(time.Minute); got.Known || !strings.Contains(got.Origin, "1 in after.txt") || !strings.Contains(got.Origin, "0 in before.txt") {
		t.Errorf("a minute apart: got %+v", got)
	}
	if got := settings(time.Hour); !got.Known || got.Value["allow sql server async i/o"] != 1 {
		t.Errorf("an hour apart: got %+v", got)
	}
}

func TestTheWorstPeriodOfOneAgeCounts(t *testing.T) {
	const calm = "Disk I/O Management\nI/Os Delayed by\nDisk I/O Structures n/a n/a 0 n/a\nServer Config Limit n/a n/a 0 n/a\n" +
		"Engine Config Limit n/a n/a 0 n/a\nOperating System Limit n/a n/a 0 n/a\n"
	busy := strings.Replace(calm, "n/a 0", "n/a 77", 1)
	ruletest.Checked(t, calm).Finds("ase-delayed-io", rules.Pass)
	ruletest.Checked(t, calm, busy).Finds("ase-delayed-io", rules.Warn, "77")
	ruletest.Checked(t, busy, calm).Finds("ase-delayed-io", rules.Warn, "77")
}
