package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

type plannedJSON struct {
	Warnings []string
	Hosts    []struct {
		Cost struct{ VM, Disks float64 } `json:"cost_per_month"`
	}
	Alternatives []struct {
		Flags string
		More  float64 `json:"more_per_month"`
	}
}

func (p plannedJSON) cost() float64 { return p.Hosts[0].Cost.VM + p.Hosts[0].Cost.Disks }

func runPlan(t *testing.T, input, flags string) (planned plannedJSON) {
	t.Helper()
	var output strings.Builder
	root := (&session{stdin: strings.NewReader(input), stdout: &output, stderr: io.Discard, now: time.Now}).rootCommand()
	root.SetArgs(strings.Fields("plan --sid AS1 --format json " + flags))
	if err := root.Execute(); err != nil {
		t.Fatalf("%s: %v", flags, err)
	}
	if err := json.Unmarshal([]byte(output.String()), &planned); err != nil {
		t.Fatal(err)
	}
	return planned
}

// inPlaceOf adds flags, each of which replaces one of its name.
func inPlaceOf(flags, others string) string {
	for pair := range slices.Chunk(strings.Fields(flags), 2) {
		if !slices.Contains(strings.Fields(others), pair[0]) {
			others += " " + strings.Join(pair, " ")
		}
	}
	return others
}

func TestAlternativesCostWhatTheirFlagsGive(t *testing.T) {
	for _, flags := range []string{
		"--db ase --data 1TiB --growth 20%", "--db ase --vm E8s_v3 --disk-types premium", "--db ase --hadr pair", "--db ase --data 2TiB --zone none",
		"--db hana --memory 256GiB --zone none --growth 10%", "--db hana --vm M32ls", "--db oracle --data 3TiB --disk-types v2",
		"--db ase --data 2TiB --hadr dr --log-mibps 20 --backup 3TiB", "--db ase --data 200GiB --vcpus 2 --disk-types premium", "--db hana --memory 2TiB",
	} {
		first := runPlan(t, "", flags)
		if len(first.Alternatives) < 2 {
			t.Errorf("%s has %d alternatives", flags, len(first.Alternatives))
		}
		for _, other := range first.Alternatives {
			if more := runPlan(t, "", inPlaceOf(flags, other.Flags)).cost() - first.cost(); math.Abs(more-other.More) > 0.05 {
				t.Errorf("%s, with %s, costs %.2f more, and not %.2f", flags, other.Flags, more, other.More)
			}
		}
	}
}

func TestPlateauIsALowerBound(t *testing.T) {
	for step, want := range map[int]int{0: 1, 100: 0} {
		var iostat strings.Builder
		for i := range 40 {
			reads := 5000 - step*(i*7%40)
			fmt.Fprintf(&iostat, "Device r/s w/s rkB/s wkB/s r_await w_await aqu-sz %%util\nsdc %d.00 0.00 %d.00 0.00 12.00 0.00 %d.00 99.00\n\n", reads, 8*reads, reads*12/1000)
		}
		warnings := runPlan(t, iostat.String(), "--db ase --from -").Warnings
		if strings.Count(fmt.Sprint(warnings), "only a lower bound") != want {
			t.Errorf("steps of %d IOPS give %q", step, warnings)
		}
	}
}
