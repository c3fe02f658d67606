package rules

import (
	"cmp"
	"slices"

	"sapwood/internal/base/prose"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

var redoSeparation = Rule{
	ID:    "redo-separation",
	Title: "On AIX, Oracle's redo logs have hdisks of their own",
	Why: "Each hdisk has one queue, so a redo write waits behind whatever else is sent to its disk. " +
		"A mirror on the disk of its original is lost with it.",
	Verdicts: "origlogX and mirrlogX on one hdisk fail. Redo that shares with data, archives, binaries or rootvg warns. " +
		"origlogA may share with mirrlogB.",
	Sources: []Source{fieldCommitTime, oracleOnAIX},
	check: func(a *audit) {
		if a.host.OS.Family != stack.AIX {
			return
		}
		for _, volume := range a.oracleVolumes("", stack.Log) {
			if volume.Device != nil && !volume.IsASM() {
				a.onMount(volume.Mount, a.judgeRedoDisks(volume))
			}
		}
	},
}

func (a *audit) judgeRedoDisks(volume *stack.Volume) Finding {
	disks := a.host.DisksOf(volume)
	finding := Finding{Status: Pass, Want: "hdisks of its own", Seen: cmp.Or(volume.Device.Origin, "the list of file systems")}
	var sharers []string
	share := func(status Status, sharer string) {
		if finding.Status = worse(finding.Status, status); !slices.Contains(sharers, sharer) {
			sharers = append(sharers, sharer)
		}
	}
	if a.host.Lies(volume, stack.OSDisk) {
		share(Warn, "rootvg")
	}
	sharesFileSystem := volume.Mount == "/"
	for _, own := range a.directories(volume, stack.Log) {
		for _, other := range a.neighbours(volume) {
			status := Warn
			if mirrors(own, other.Directory) || mirrors(other.Directory, own) {
				status = Fail
			} else if other.Role.Use() == stack.Log {
				continue
			}
			share(status, other.Role.Title()+" in "+other.Path)
			sharesFileSystem = sharesFileSystem || other.volume == volume
		}
	}
	place := cmp.Or(prose.List(diskNames(disks)), volume.Source)
	switch {
	case finding.Status == Pass && len(disks) == 0:
		return unknown(`nothing shows which hdisks lie under it: "sapwood collect" on the host does`)
	case finding.Status == Pass:
		finding.Got = "on " + place
	case sharesFileSystem || a.host.Lies(volume, stack.OSDisk):
		directory := oracleDirectory(volume, stack.Log)
		block := a.oracleSystem(directory.SID).RedoBlock
		finding.Got = "shares " + place + " with " + prose.List(sharers)
		finding.Fix = a.newRedoFileSystem(volume, directory, cmp.Or(block.Value, aixRedoBlock), !block.Known)
	default:
		finding.Got, finding.Fix = "shares "+place+" with "+prose.List(sharers), migrateRedo(volume, disks)
		if finding.Status == Fail {
			finding.Details = []string{"Of an original and its mirror, only one needs to move."}
		}
	}
	return finding
}

var cioMount = Rule{
	ID:       "cio-mount",
	Title:    "On AIX, the Oracle home is not mounted for concurrent I/O",
	Why:      "With cio, JFS2 neither caches nor serialises access to a file, which programs, libraries and traces rely on.",
	Verdicts: "cio on the file system of /oracle/SID warns. Data and redo need no cio, since SETALL asks for it file by file.",
	Sources:  []Source{oracleOnAIX},
	check: func(a *audit) {
		for _, volume := range a.oracleVolumes("", stack.Home) {
			if volume.FSType != stack.JFS2 || len(volume.Options) == 0 {
				continue
			}
			finding := Finding{Status: Pass, Got: "no cio", Want: "no cio", Seen: "the mount's options"}
			if slices.Contains(volume.Options, "cio") {
				finding.Status, finding.Got = Warn, "mounted with cio"
				finding.Fix = &fix.Fix{Downtime: "The database must stop.", Steps: []fix.Step{
					fix.Do("Take cio out of the options of "+volume.Mount+" in /etc/filesystems.", fix.Run("smitty", "chjfs2")),
					fix.Do("Stop the SAP system and the database, and mount it again with all that is mounted below it."),
				}}
			}
			a.onMount(volume.Mount, finding)
		}
	},
}
