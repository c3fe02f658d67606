package collect

import (
	"errors"
	"time"

	aixtext "sapwood/internal/evidence/parse/aix"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// AIXFileSystems collects saved output of lsfs, mount or lsvg -in.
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
