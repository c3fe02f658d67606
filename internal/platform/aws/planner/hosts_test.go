package planner_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/plan/runbook"
	"sapwood/internal/platform/aws/awsfix"
	"sapwood/internal/platform/aws/awstest"
	"sapwood/internal/platform/aws/catalog"
	"sapwood/internal/platform/aws/ec2"
	"sapwood/internal/platform/aws/planner"
)

func judged(t *testing.T, i *awstest.Instance) check.Host {
	i.Files("/hana/data/HA1/mnt00001/hdb00001/datavolume_0000.dat", "/hana/log/HA1/mnt00001/hdb00001/logsegment_000_00000000.dat", "/hana/shared/HA1/profile/DEFAULT.PFL")
	var all []collect.Facts
	for n, input := range []string{i.Recording(), i.Instances(), i.Volumes()} {
		found, err := app.Reader.Read([]byte(input), collect.Options{Vendors: app.Collectors})
		if err != nil {
			t.Fatal(err)
		}
		for _, facts := range found {
			facts.Source.Input = fmt.Sprint("file", n)
			all = append(all, facts)
		}
	}
	hosts := app.Joiner.Landscape(all)
	if len(hosts) != 1 || !hosts[0].Disks[1].Attachment.Known {
		t.Fatalf("the inputs were not joined: %d hosts, %+v", len(hosts), hosts[0].Disks[1])
	}
	return check.Run(hosts, catalog.Embedded(), app.Rules, nil, ruletest.Day).Hosts[0]
}

func TestSavingsKeepBothCeilings(t *testing.T) {
	gp2 := func(gib int) awstest.Volume { return awstest.Volume{Type: ec2.GP2, GiB: gib} }
	io1 := func(gib, iops int) awstest.Volume { return awstest.Volume{Type: ec2.IO1, GiB: gib, IOPS: iops} }
	for _, c := range []struct {
		mount  string
		volume awstest.Volume
		want   string
		saved  float64
	}{
		{"/hana/shared", gp2(100), "gp3 of 100 GiB with 3,000 IOPS and 128 MiB/s", 10 - 8.12},
		{"/hana/shared", gp2(200), "", 0}, // the 250 MiB/s of its burst would cost more
		{"/hana/shared", gp2(2000), "gp3 of 2,000 GiB with 6,000 IOPS and 250 MiB/s", 200 - 180},
		{"/hana/data", io1(400, 8000), "gp3 of 400 GiB with 8,000 IOPS and 500 MiB/s", 570 - 72},
		{"/hana/log", io1(400, 8000), "", 0},
		{"/hana/log", io1(1000, 40000), "io2 of 1,000 GiB with 40,000 IOPS", 8000 * (0.065 - 0.046)},
	} {
		host := judged(t, awstest.New(t, "r7i.48xlarge").Volume(c.mount, 0, c.volume))
		got, saved := "", 0.0
		for _, saving := range lists.Filter(host.Savings, rules.Saving.Takeable) {
			work, _ := saving.Changes[0].Plan()
			after := change.Copy(host.Host)
			work.Apply(after)
			got, saved = catalog.Setting(ec2.DataVolumes(after.VM)[0]), saving.PerMonth.Amount
		}
		if got != c.want || math.Abs(saved-c.saved) > 0.005 {
			t.Errorf("%v under %s: %q saves %.2f, want %q and %.2f", c.volume, c.mount, got, saved, c.want, c.saved)
		}
	}
}

func TestARunbookLeavesNothingToDo(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 13))
		i := awstest.New(t, []string{"r5.8xlarge", "r6i.12xlarge", "x2idn.16xlarge"}[random.IntN(3)])
		for _, mount := range []string{"/hana/data", "/hana/log", "/hana/shared"} {
			volume := []awstest.Volume{awstest.GP3(600, 3000, 125), {Type: ec2.GP2, GiB: 600}, {Type: ec2.ST1, GiB: 600}, {Type: ec2.IO1, GiB: 600, IOPS: 2000}}[random.IntN(4)]
			i.Volume(mount, 32<<random.IntN(4), slices.Repeat([]awstest.Volume{volume}, 1+random.IntN(3))...)
		}
		options := runbook.Options{Rules: app.Rules, Cheaper: seed%2 == 0, VM: prose.If(seed%3 == 0, "x2idn.24xlarge")}
		r, err := runbook.Merge(judged(t, i), options)
		if err != nil || len(r.Conflicts) > 0 {
			t.Fatalf("seed %d: %v, %v", seed, err, r.Conflicts)
		}
		if again, _ := runbook.Merge(r.After, options); len(again.Changes) > 0 || !r.Bill.After.Known {
			t.Errorf("seed %d: then %v, for %v", seed, again.Changes, r.Bill.After)
		}
		for _, steps := range [][]change.Step{r.Steps, r.WayBack} {
			counts := map[string]int{}
			for _, step := range steps {
				for _, action := range step.Do {
					switch a := action.(type) {
					case awsfix.Modify:
						counts["modify "+a.To.ID]++
					case awsfix.Add:
						counts["add "+a.Volume.Device]++
					case awsfix.Power:
						counts[fmt.Sprint("start ", a.Start)]++
					}
				}
			}
			for what, count := range counts {
				if count > 1 || what == "modify " {
					t.Errorf("seed %d: %d times %s", seed, count, what)
				}
			}
		}
	}
}

func TestTwoChangesOfAVolumeBecomeOne(t *testing.T) {
	host := judged(t, awstest.New(t, "r6i.8xlarge").Volume("/hana/log", 0, awstest.Volume{Type: ec2.GP2, GiB: 600}))
	var jobs []change.Job
	for model, iops := host.Model, units.IOPS(4000); iops <= 5000; iops += 1000 {
		c := planner.ForHosts{}.SpeedUp(model, model.Host.Volume("/hana/log"), units.Rate{IOPS: iops})
		work, _ := c.Plan()
		after := change.Copy(model.Host)
		work.Apply(after)
		jobs, model = append(jobs, change.Job{Change: c, Work: work}), model.For(after)
	}
	sequence := change.Join(app.Rules.Site(host.Host), jobs...)
	forth, back := sequence.Forward(), sequence.Back()
	if len(forth) != 2 || len(back) != 1 {
		t.Fatalf("%v\n%v", forth, back)
	}
	if is, undo := forth[1].Do[0].(awsfix.Modify), back[0].Do[0].(awsfix.Modify); is.From.Type != ec2.GP2 || is.To.Provisioned.IOPS != 5000 || undo.From != is.To || undo.To != is.From {
		t.Errorf("%v\n%v", is, undo)
	}
}

func TestOfMultiAttachVolumesOnlyIO2GetsFaster(t *testing.T) {
	for kind, changes := range map[ec2.VolumeType]bool{ec2.IO2: true, ec2.IO1: false} {
		host := judged(t, awstest.New(t, "r6i.8xlarge").Volume("/hana/log", 0, awstest.Volume{Type: kind, GiB: 600, IOPS: 500}))
		log := host.Volume("/hana/log")
		host.DisksOf(log)[0].Attachment.Value.Shared = true
		if got := (planner.ForHosts{}).SpeedUp(host.Model, log, units.Rate{IOPS: 3000}); (got != nil) != changes {
			t.Errorf("%s gets %+v", kind, got)
		}
	}
}

func TestNewVolumesJoinTheBackupBeforeTheWindow(t *testing.T) {
	narrow := awstest.New(t, "r6i.8xlarge").Volume("/hana/data", 8, awstest.GP3(600, 3000, 250), awstest.GP3(600, 3000, 250))
	r, err := runbook.Merge(judged(t, narrow), runbook.Options{Rules: app.Rules})
	if err != nil {
		t.Fatal(err)
	}
	ruletest.InOrder(t, ruletest.Written(r.Steps), "create-volume", "They lack the old ones' tags", "cp -a")
}

func TestGrowthKeepsTheStripesEven(t *testing.T) {
	grow := func(growth plan.Growth) (*plan.Plan, error) {
		growth.Rules, growth.Layouts = app.Rules, app.Layouts
		host := judged(t, awstest.HANA(t)).Host
		host.Volume("/hana/data").Device.UUID = "0a1b"
		return planner.Platform.Grow(catalog.Embedded(), []*stack.Host{host}, growth)
	}
	p, err := grow(plan.Growth{Data: plan.Amount{Size: 100 * units.GiB, Added: true}, DataRate: units.Rate{IOPS: 12000}})
	if err != nil {
		t.Fatal(err)
	}
	for _, volume := range ec2.DataVolumes(p.Nodes[0].VM)[:2] {
		if got := catalog.Setting(volume); got != "gp3 of 210 GiB with 6,000 IOPS and 255 MiB/s" {
			t.Error(got)
		}
	}
	if got := p.Nodes[0].Layout.Groups[0].Disks; !slices.Equal(got, []string{awstest.VolumeID(1), awstest.VolumeID(2)}) {
		t.Error(got)
	}
	if _, err = grow(plan.Growth{DataRate: units.Rate{IOPS: 50000}}); err == nil || !strings.Contains(err.Error(), "--vm r5b.8xlarge") {
		t.Error(err)
	}
}
