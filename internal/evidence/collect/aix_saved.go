package collect

import (
	"cmp"
	"errors"
	"slices"
	"time"

	aixtext "sapwood/internal/evidence/parse/aix"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// AIXFileSystems collects saved output of lsfs, mount or lsvg -l.
func AIXFileSystems(text []byte, options Options) (Facts, error) {
	listed, err := aixtext.FileSystems(text)
	if err == nil && len(listed) == 0 {
		err = errors.New("a list of AIX file systems without one whole row: the output is cut short, or its lines are broken")
	}
	if err != nil {
		return Facts{}, err
	}
	// With nothing recorded, only the names of the mounts give roles.
	_, facts := findOnAIX(probe.NewEvidence(time.Time{}), listed, options)
	for i, volume := range facts.Host.Volumes {
		if volume.Device != nil && volume.Device.Size == 0 {
			facts.Host.Volumes[i].Device = nil // nothing is known of it but its name, which is Source
		}
	}
	facts.Source = stack.Source{Kind: "AIX file system list", Lacks: "the disks, the redo block size and commit time"}
	return facts, nil
}

// AIXTrace collects a report of trcrpt. What it counts is put down to Oracle,
// since sapwood knows no other user of direct I/O on AIX.
func AIXTrace(trace aixtext.Trace) Facts {
	var demotions stack.Demotions
	for address, count := range trace.Demoted {
		demotions.Count += count
		if address != "" {
			demotions.Files = append(demotions.Files, stack.DemotedFile{Address: address, Count: count})
		}
	}
	slices.SortFunc(demotions.Files, func(a, b stack.DemotedFile) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Address, b.Address))
	})
	oracle := &stack.OracleInstance{Demotions: stack.Seen(demotions, "trcrpt")}
	if trace.Events == 0 {
		oracle.Demotions = stack.Missing[stack.Demotions]("the trace has no event of the hooks 59B and 59C: take it while the database commits")
	}
	facts := oracleFacts("", oracle)
	facts.Host.Platform, facts.Host.OS.Family = stack.OtherPlatform, stack.AIX
	facts.Source = stack.Source{Kind: "AIX trace", Lacks: "the files' names, block sizes, and how long an I/O took"}
	return facts
}
