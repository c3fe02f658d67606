package runbook_test

import (
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan/runbook"
	"sapwood/internal/platform/azure/azurevm"
)

func TestSyncIsCheckedBeforeATakeover(t *testing.T) {
	steps := []change.Step{{Step: fix.Do("stop"), Phase: change.Stop}}
	for mode, takeover := range map[string]string{"primary": "was seen as the primary", "sync": "If this node is the primary now", "": "If it replicates and is the primary"} {
		pair := []*stack.Host{hanaNode("a", mode), hanaNode("b", "")}
		s := runbook.Schedule(runbook.Runbook{Before: check.Host{Host: pair[0]}, Steps: steps, WayBack: steps}, runbook.Groups(pair, app.Replications())[pair[0]])
		ruletest.InOrder(t, written(s.Steps), "1. ", "must show ACTIVE", "2. ", takeover, "-sr_takeover", "3. ", "in sync again")
		if back := written(s.WayBack); strings.Contains(back, "was seen as the primary") {
			t.Errorf("the way back goes by the old role:\n%s", back)
		}
	}
}

func TestAResizedNodeNamesItsPeer(t *testing.T) {
	sized := func(host *stack.Host, size string) *stack.Host {
		host.VM = &stack.VM{Size: stack.Seen(size, "")}
		return host
	}
	pair := []*stack.Host{sized(hanaNode("a", "primary"), "M64s"), sized(hanaNode("b", "sync"), "M128s")}
	group := runbook.Groups(pair, app.Replications())[pair[0]]
	for size, want := range map[string]string{"M64s": "", "M128s": "", "M208s": "Resize b (now M128s) to M208s too, or a takeover lands on a machine of another size."} {
		if got := group.Unequal(pair[0], sized(&stack.Host{}, size)); got != want {
			t.Errorf("to %s: got %q, want %q", size, got, want)
		}
	}
}

func TestSwapOnTheTempDiskIsNamed(t *testing.T) {
	f := onTempDisk(t)
	f.SwapFiles = []string{"/mnt/agent-swap", "/swapfile"}
	f.Fstab.Value = append(f.Fstab.Value, stack.FstabEntry{Line: 10, Source: "/mnt/swapfile", Target: "none", Mount: "swap", FSType: "swap"},
		stack.FstabEntry{Line: 11, Source: "/swapfile", Target: "none", Mount: "swap", FSType: "swap"})
	steps := written(mergedOf(t, judged(f.Host), runbook.Options{VM: "E16s_v5"}).Steps)
	ruletest.InOrder(t, steps, "Replace the swap in /mnt/agent-swap and /mnt/swapfile:", `^\s*/mnt/swapfile\s%!b`, "az vm deallocate")
	if strings.Contains(steps, `^\s*/swapfile`) {
		t.Errorf("other swap goes too:\n%s", steps)
	}
}

func TestAChangeThatNeedsTheNewSizeWaitsForTheNextRunbook(t *testing.T) {
	full := ruletest.New(t, "E2ds_v5").Mount(ruletest.ASEData, "ase-data", "4xP10", azurevm.CacheReadOnly, 8)
	merged := mergedOf(t, judged(full.Host), runbook.Options{VM: "E8ds_v5"})
	if len(merged.Conflicts) != 1 || !strings.Contains(merged.Conflicts[0].Why, "run this runbook, record the host again") {
		t.Errorf("got %+v", merged.Conflicts)
	}
}

func TestMountsThatNoInputShowsAreCompared(t *testing.T) {
	f := ruletest.ASE(t)
	f.Inferred = true
	f.Cache(3, azurevm.CacheReadWrite)
	ruletest.InOrder(t, written(mergedOf(t, judged(f.Host), runbook.Options{}).Steps), "tee -a "+fix.MountsNote, "az vm deallocate", "az vm start", "xargs -a "+fix.MountsNote, "StartDatabase")
}

func TestAnUpperBoundIsNoLoss(t *testing.T) {
	f := ruletest.ASE(t)
	f.Volume(ruletest.ASEData).Device.Segments[0].Chunk = 8 * units.KiB
	f.Cache(3, azurevm.CacheReadWrite)
	for lun := range 4 {
		azurevm.Edit(f.LUN(lun), func(disk *azurevm.Attachment) { disk.SKU = "" })
	}
	merged := mergedOf(t, judged(f.Host), runbook.Options{})
	if len(merged.Changes) == 0 || slices.ContainsFunc(merged.Notes, func(note string) bool { return strings.Contains(note, "lowers") }) {
		t.Errorf("%d changes, with the notes %q", len(merged.Changes), merged.Notes)
	}
}
