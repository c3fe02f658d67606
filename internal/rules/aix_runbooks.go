package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sapwood/internal/fix"
	"sapwood/internal/stack"
	"sapwood/internal/units"
)

func traceStep(say string) fix.Step {
	return fix.Do(say, fix.Run("trace", "-aj", "59B,59C"), fix.Run("sleep", "1"), fix.Run("trcstop"),
		fix.Run("trcrpt", "-o", "demoted.txt"), fix.Run("sapwood", "check", "demoted.txt"))
}

// redoMove is the move of one directory of redo logs to a new JFS2 file system.
// Words in capitals stand for what was not seen.
type redoMove struct {
	dir, sid, lv, group, size string
	// wholeMount is true if dir is a file system that holds nothing else.
	wholeMount bool
	block      units.Bytes
	copies     string
	options    []string
}

// maxLVName is AIX's limit on the name of a logical volume.
const maxLVName = 15

// newRedoFileSystem keeps the logs' paths, so that the control file needs no change.
func (a *audit) newRedoFileSystem(volume *stack.Volume, directory stack.Directory, block units.Bytes, assumed bool) *fix.Fix {
	name := strings.ToLower(oracleSID(directory.SID)) + path.Base(directory.RealPath)
	move := redoMove{
		dir: directory.RealPath, sid: oracleSID(directory.SID), block: block, group: "VOLUME_GROUP", size: "SIZE",
		lv:         "r" + name[max(0, len(name)+1-maxLVName):],
		wholeMount: directory.RealPath == volume.Mount && len(a.directories(volume)) == len(a.directories(volume, stack.Log)),
	}
	if slices.ContainsFunc(a.host.Volumes, func(other stack.Volume) bool { return other.Source == "/dev/"+move.lv }) {
		move.lv = "n" + move.lv[1:]
	}
	if device := volume.Device; device != nil {
		if device.Group != "rootvg" {
			move.group = cmp.Or(device.Group, move.group)
		}
		if move.wholeMount && device.Size > 0 {
			// The old file system may have its journal elsewhere.
			move.size = fmt.Sprint((device.Size + device.Size/100).CeilIn(units.MiB), "M")
		}
		if len(device.Segments) == 1 && device.Segments[0].Layout == stack.Mirrored {
			move.copies, _, _ = strings.Cut(device.Segments[0].Type, " ")
		}
	}
	if move.wholeMount {
		move.options = slices.DeleteFunc(slices.Clone(volume.Options), func(option string) bool {
			return !slices.Contains([]string{"cio", "dio", "noatime"}, option)
		})
	}
	runbook := move.runbook()
	if assumed {
		runbook.Steps = slices.Insert(runbook.Steps, 0, confirmRedoBlock)
	}
	if others := len(a.directories(volume, stack.Log)) - 1; others > 0 {
		runbook.Notes = append(runbook.Notes, "This moves "+move.dir+". Check again for the next directory.")
	}
	return runbook
}

var confirmRedoBlock = fix.Do("Confirm the redo block size, since 4,096-byte redo is right on 4,096-byte blocks. " +
	"As SYSDBA: SELECT DISTINCT blocksize FROM v$log;")

// unseenRedoFileSystem is the same move where only a trace was seen.
func unseenRedoFileSystem() *fix.Fix {
	runbook := redoMove{dir: "LOG_MOUNT", sid: "SID", lv: "NEW_LV", group: "VOLUME_GROUP", size: "SIZE", wholeMount: true, block: aixRedoBlock}.runbook()
	runbook.Steps = slices.Insert(runbook.Steps, 0, confirmRedoBlock,
		fix.Do(`Find each origlog and mirrlog with a "block size" above the redo's. Checked with sapwood, `+
			`this output gives the steps below with their names.`, fix.Run("lsfs", "-q")))
	return runbook
}

func (m redoMove) runbook() *fix.Fix {
	fresh, old := m.dir+".new", m.dir+".old"
	mklv := []string{"mklv", "-t", "jfs2", "-y", m.lv}
	disks := []string{"HDISK"}
	if m.copies != "" {
		mklv, disks = append(mklv, "-c", m.copies), append(disks, "MIRROR_HDISKS")
	}
	crfs := []string{"crfs", "-v", "jfs2", "-d", m.lv, "-m", fresh, "-A", "yes", "-a", fmt.Sprint("agblksize=", int64(m.block)), "-a", "logname=INLINE"}
	if len(m.options) > 0 {
		crfs = append(crfs, "-a", "options="+strings.Join(m.options, ","))
	}
	setAside := []fix.Action{fix.Run("mv", m.dir, old)}
	if m.wholeMount {
		setAside = []fix.Action{fix.Run("umount", m.dir), fix.Run("chfs", "-A", "no", "-m", old, m.dir)}
	}
	control := func(function string) fix.Action {
		return fix.Run("/usr/sap/hostctrl/exe/saphostctrl", "-function", function, "-dbname", m.sid, "-dbtype", "ora")
	}
	return &fix.Fix{
		Downtime: "The database must stop while the redo logs are copied.",
		Notes: []string{"JFS2 cannot change its block size, so the logs move to a new file system under the same path. " +
			"Replace the words in capitals. Under PowerHA, make the changes through C-SPOC."},
		Steps: []fix.Step{
			traceStep("Count the demoted I/Os in a second of commits."),
			fix.Do("Make the file system, on an hdisk that holds neither data nor these logs' mirror.",
				fix.Run(slices.Concat(mklv, []string{m.group, m.size}, disks)...), fix.Run(crfs...), fix.Run("mount", fresh)),
			fix.Do("Stop the SAP system, then the database. Go on only if none of its processes (ora_...) is left.", control("StopDatabase"),
				fix.Run("ps", "-ef")),
			fix.Do("Copy the logs. Go on only if diff finds no difference in them, and both directories have the same owner and mode.",
				fix.Run("cp", "-Rph", m.dir+"/.", fresh), fix.Run("diff", "-r", m.dir, fresh), fix.Run("ls", "-ld", m.dir, fresh)),
			fix.Do("Put the new file system in the place of the old.",
				append(setAside, fix.Run("umount", fresh), fix.Run("chfs", "-m", m.dir, fresh), fix.Run("mount", m.dir), fix.Run("lsfs", "-q", m.dir))...),
			fix.Do("Start the database and the SAP system, and trace again: no I/O should be demoted.", control("StartDatabase")),
		},
		Asides: []fix.Step{fix.Do("The way back: once the database has started, the logs in " + old + " are stale and must never be used. " +
			"Stop it and copy the current ones back, as above.")},
	}
}

// migrateRedo moves a logical volume within its group, while it is in use.
func migrateRedo(volume *stack.Volume, disks []*stack.Disk) *fix.Fix {
	device := volume.Device
	var extend, moves []fix.Action
	for i, disk := range disks {
		target := "NEW_HDISK"
		if len(disks) > 1 {
			target = fmt.Sprint(target, "_", i+1)
		}
		extend = append(extend, fix.Run("extendvg", device.Group, target))
		moves = append(moves, fix.Run("migratepv", "-l", device.LV, disk.Name, target))
	}
	return &fix.Fix{
		Notes: []string{"If redo-block-size asks for a new file system here, make that on the new disk instead."},
		Steps: []fix.Step{
			fix.Do("Have a new LUN mapped, and find its name: it has no volume group and is no ASM disk.", fix.Run("cfgmgr"), fix.Run("lspv")),
			fix.Do("Add it to the volume group.", extend...),
			fix.Do("Move the logical volume at a quiet time, since commits are slower meanwhile.", moves...),
		},
	}
}
