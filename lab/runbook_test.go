//go:build lab

package lab

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	movedVolume    = ase + "/sapdata_1"
	movedDirectory = ase + "/saplog_2"
	scripts        = "/tmp/scripts/"
	// keepTheLog leaves the first log on its bare disk, so that its line of fstab and its scheduler are mended and not replaced.
	keepTheLog = "--skip=lvm-used"
)

// runbook is what the test needs of its JSON.
type runbook struct {
	Changes []struct{ Rule, Subject string }
	Steps   []struct{ Commands []string }
	After   Host
}

// TestRunbook merges a cache change, fixes of fstab, a restripe and a directory's move, and runs
// the scripts with kills on the way. Then the database writes, and all goes back.
func TestRunbook(t *testing.T) {
	t.Parallel()
	g := Boot(t, VM{Size: "Standard_E64s_v3", Disks: slices.Concat(
		P10.Cached("ReadWrite").At(0), P20.At(1), P30.Cached("ReadOnly").At(2),
	)})
	g.Script(t, "layouts/faults.sh")
	g.Script(t, "layouts/stand-ins.sh", MetadataURL)
	g.Run(t, "sh", "-ec", "modprobe bfq; echo bfq >/sys/block/"+devicesByLUN(t, g)["1"][0]+"/queue/scheduler")
	formatQuickly(t, g)

	evidence := g.Collect(t)
	planned := runbookOf(t, g, evidence)
	for _, rule := range []string{"disk-caching", "fstab-device", "fstab-missing", "barrier-option", "io-scheduler", "stripe-count", "volume-separation"} {
		if !slices.ContainsFunc(planned.Changes, func(c struct{ Rule, Subject string }) bool { return c.Rule == rule }) {
			t.Errorf("the runbook has no change for %s: %v", rule, planned.Changes)
		}
	}
	g.WriteFile(t, scripts+"unpack", g.Outside(t, "runbook", keepTheLog, evidence, "--emit", "az"))
	g.Run(t, "sh", "-ec", "cd "+scripts+"; bash unpack")
	g.Offer(t, newDisks(planned)...)
	files, fstab, mounts := movedFiles(t, g), g.Run(t, "cat", "/etc/fstab"), listMounts(t, g)

	// A file that is cut short is newer than its source, and belongs to root.
	const cutShort = `for file in /mnt/sapwood/*.dat; do [ -f "$file" ] || exit 0; truncate -s 1M "$file"; chown root "$file"; done`
	follow(t, g, "dbhost-workstation.sh", map[string][]kill{
		"dbhost-workstation.sh": {{"az", `[ "$1 $2" = "disk create" ] || exit 0`}},
		"dbhost-host.sh": {
			{"vgcreate", ":"},
			{"mkfs.xfs", `printf '\1' | dd of=${!#} bs=1 seek=126 conv=fsync status=none`},
			{"cp", cutShort},
			{"mv", ":"},
			{"sed", `! mountpoint -q ` + movedVolume + ` || exit 0`},
		},
	})
	expectOneOutage(t, g, `lun=0..caching="ReadOnly"`)
	if got := movedFiles(t, g); got != files {
		t.Errorf("the new volumes hold\n%swant\n%s", got, files)
	}
	expectBackup(t, g, fstab)
	expectFstabMended(t, g, fstab)
	expectSameAfterRemount(t, g)

	setCaching(t, g, 0, "ReadOnly")
	evidence = g.Collect(t)
	expectPredicted(t, ParseHost(t, g.Outside(t, "check", "--format", "json", evidence)), planned.After)
	if again := runbookOf(t, g, evidence); len(again.Changes) > 0 {
		t.Errorf("the changed host has a runbook: %v", again.Changes)
	}

	g.Run(t, "sh", "-ec", `for dir; do cd "$dir"; echo booked | tee -a *.dat >new.txt; rm -r .hidden; done`, "sh", movedVolume, movedDirectory)
	files = movedFiles(t, g)
	follow(t, g, "dbhost-back-workstation.sh", map[string][]kill{"dbhost-back-host.sh": {{"cp", cutShort}, {"sed", ":"}}})
	expectOneOutage(t, g, `lun=0..caching="ReadWrite"`)
	if got := movedFiles(t, g); got != files {
		t.Errorf("after the way back, the old places hold\n%swant\n%s", got, files)
	}
	if got := listMounts(t, g); got != mounts {
		t.Errorf("the way back leaves mounted\n%swant\n%s", got, mounts)
	}
	expectSameAfterRemount(t, g)
}

func runbookOf(t *testing.T, g *Guest, evidence string) runbook {
	t.Helper()
	var parsed struct{ Runbooks []runbook }
	must(t, json.Unmarshal([]byte(g.Outside(t, "runbook", keepTheLog, "--format", "json", evidence)), &parsed))
	return parsed.Runbooks[0]
}

// kill is for killScript.
type kill struct{ program, then string }

var nextCommand = regexp.MustCompile(`bash (\S+)( \S+)\n$`)

// follow runs what each script says is next. Each of a script's kills waits for the first turn that reaches it.
func follow(t *testing.T, g *Guest, script string, kills map[string][]kill) {
	t.Helper()
	g.WriteFile(t, "/run/calls", "")
	for ticket := ""; ; {
		var result Result
		if waiting := kills[script]; len(waiting) == 0 {
			result = g.Try(t, Root, "sh", "-c", withMetadata+"exec bash "+scripts+script+ticket)
		} else if result = runToKill(t, g, scripts+script+ticket, waiting[0].program, waiting[0].then); result.ExitCode == killed {
			kills[script], ticket = waiting[1:], ""
			continue
		}
		next := nextCommand.FindStringSubmatch(result.Stdout)
		switch {
		case result.ExitCode != 0:
			t.Fatalf("%s%s ends with %d:\n%s%s", script, ticket, result.ExitCode, result.Stdout, result.Stderr)
		case next != nil:
			script, ticket = next[1], next[2]
			continue
		case !strings.HasSuffix(result.Stdout, "All steps are done.\n"):
			t.Fatalf("%s does not say what is next:\n%s", script, result.Stdout)
		}
		for name, waiting := range kills {
			if len(waiting) > 0 {
				t.Errorf("%s was never killed at %s", name, waiting[0].program)
			}
		}
		return
	}
}

func expectOneOutage(t *testing.T, g *Guest, change string) {
	t.Helper()
	expectCalls(t, g, "StopDatabase", "az vm deallocate", change, "az vm start", "StartDatabase")
	for _, call := range []string{"StopDatabase", "az vm deallocate", "StartDatabase"} {
		if calls := g.Run(t, "cat", "/run/calls"); strings.Count(calls, call) != 1 {
			t.Errorf("want %s once, got:\n%s", call, calls)
		}
	}
}

// expectFstabMended demands that comments, options and the lines of other mounts survive.
func expectFstabMended(t *testing.T, g *Guest, before string) {
	t.Helper()
	after := g.Run(t, "cat", "/etc/fstab")
	for line := range strings.Lines(before) {
		if !strings.Contains(line, "x-site=kept") && !strings.Contains(after, line) {
			t.Errorf("fstab has lost the line %s", line)
		}
	}
	for _, want := range []string{`(?m)^UUID=\S+ \S+/saplog_1 xfs noatime,nofail,x-site=kept `, `/sybsecurity xfs noatime,x-site=kept,nofail `, `/last\\040night's xfs `} {
		if len(regexp.MustCompile(want).FindAllString(after, -1)) != 1 {
			t.Errorf("want one line like %s in fstab:\n%s", want, after)
		}
	}
}

// setCaching does what Azure would: it tells the metadata service.
func setCaching(t *testing.T, g *Guest, lun int, mode string) {
	t.Helper()
	g.vm.Disks[slices.IndexFunc(g.vm.Disks, func(disk Disk) bool { return disk.LUN == lun })].Caching = mode
	g.publish(t)
}

// expectPredicted leaves out only the kernel's names of disks, which nothing can foresee.
func expectPredicted(t *testing.T, got, predicted Host) {
	t.Helper()
	for _, host := range []Host{got, predicted} {
		slices.SortFunc(host.Volumes, func(a, b Volume) int { return strings.Compare(a.Mount, b.Mount) })
		for _, volume := range host.Volumes {
			for i := range volume.Disks {
				volume.Disks[i].Device = ""
			}
		}
	}
	if !reflect.DeepEqual(got.Volumes, predicted.Volumes) {
		t.Errorf("the volumes are\n%+v\nand were predicted as\n%+v", got.Volumes, predicted.Volumes)
	}
	if only, missing := without(statuses(got), statuses(predicted)), without(statuses(predicted), statuses(got)); len(only)+len(missing) > 0 {
		t.Errorf("only found: %q\nonly predicted: %q", only, missing)
	}
}

func movedFiles(t *testing.T, g *Guest) string {
	t.Helper()
	return listFiles(t, g, movedVolume) + listFiles(t, g, movedDirectory)
}

// newDisks returns the disks that a runbook's az commands create and attach.
func newDisks(planned runbook) (attached []Disk) {
	created := map[string]Disk{}
	for _, step := range planned.Steps {
		for _, line := range step.Commands {
			words := strings.Fields(line)
			value := func(flag string) string { return words[slices.Index(words, flag)+1] }
			switch {
			case strings.HasPrefix(line, "az disk create "):
				gib, _ := strconv.Atoi(value("--size-gb"))
				created[value("-n")] = Disk{Name: value("-n"), GiB: gib, SKU: value("--sku")}
			case strings.HasPrefix(line, "az vm disk attach "):
				lun, _ := strconv.Atoi(value("--lun"))
				attached = append(attached, created[value("--name")].Cached(value("--caching")).At(lun)...)
			}
		}
	}
	return attached
}
