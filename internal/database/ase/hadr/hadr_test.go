package hadr_test

import (
	"fmt"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/database/ase/hadr"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/planner"
)

// At 1 GiB/s, these 3,600 GiB take an hour.
const hourly = 1024 * units.MiBps

func design(t *testing.T, facts plan.Replication) *hadr.Design {
	t.Helper()
	needs, err := planner.Complete(catalog.Embedded(), plan.Needs{Rules: app.Rules, Database: "ase", Layout: app.Layouts["ase"], SID: "AS1", Data: 3600 * units.GiB, Places: []plan.Place{{Region: "westeurope", Zone: "1"}}})
	if err != nil {
		t.Fatal(err)
	}
	facts.LogRate, facts.Dump, facts.Load, facts.React = hourly/20, hourly, hourly/2, time.Hour
	facts.Companion.Speed, facts.DR.Speed = hourly, hourly/4
	p, err := hadr.Plan(planner.Search{Figures: catalog.Embedded()}, needs, facts)
	if err != nil {
		t.Fatal(err)
	}
	return p.Side.(*hadr.Design)
}

func TestSizesAndTimes(t *testing.T) {
	// The log grows by 180 GiB an hour. React 1 h, dump 1 h, load 2 h; copy 1 h, or 4 h to the DR node.
	// The companion works off 4 h of log in 4/9 h, and the DR node 7 h of it in 7/4 h.
	for withDR, want := range map[bool]string{
		false: "900 1125; primary 0 min, 5 h 27 min; companion 5 h, 5 h 27 min",
		true:  "1440 1800; primary 0 min, 5 h 27 min; companion 8 h, 5 h 27 min; DR node 18 h, 9 h 45 min",
	} {
		d := design(t, plan.Replication{WithDR: withDR})
		got := fmt.Sprint(d.Log.In(units.GiB), d.Queue.In(units.GiB))
		for _, loss := range d.Losses {
			got += fmt.Sprintf("; %s %s, %s", loss.Node, plan.Hours(loss.CommitsStop), plan.Hours(loss.Protected))
		}
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if ratio := d.Three.Value.Amount / d.Pair.Value.Amount; fmt.Sprintf("%.2f", ratio) != "1.50" {
			t.Errorf("three nodes cost %.2f times a pair", ratio)
		}
	}
}

func TestModes(t *testing.T) {
	for link, synchronous := range map[plan.Link]bool{
		{RoundTrip: time.Millisecond, RPO: time.Minute}:      true,
		{RoundTrip: 20 * time.Millisecond}:                   true,
		{RoundTrip: 20 * time.Millisecond, RPO: time.Minute}: false,
	} {
		if modes := design(t, plan.Replication{WithDR: true, Companion: link}).Modes; modes[0].Synchronous != synchronous || modes[1].Synchronous {
			t.Errorf("%+v: %+v", link, modes)
		}
	}
}
