package recognise

import (
	"bufio"
	"io/fs"
	"slices"

	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
)

// Archive reads a packed supportconfig or sos report.
func Archive(stream *bufio.Reader, options collect.Options) ([]collect.Facts, error) {
	host, err := archive.Read(stream)
	return archived(host, options), err
}

// UnpackedArchive reads the folder of a supportconfig or sos report.
func UnpackedArchive(dir fs.FS, options collect.Options) ([]collect.Facts, error) {
	host, err := archive.ReadUnpacked(dir)
	return archived(host, options), err
}

func readSections(text []byte, options collect.Options) ([]collect.Facts, bool, error) {
	if !archive.HasSections(text) {
		return nil, false, nil
	}
	host, err := archive.ReadSections(text)
	return archived(host, options), true, err
}

func archived(host *archive.Host, options collect.Options) []collect.Facts {
	if host == nil {
		return nil
	}
	options.AskMetadata, options.QueryDatabases = true, false
	facts := collect.Linux(host, options)
	facts.Host.Collected = host.Collected
	if vm := facts.Host.VM; vm != nil {
		vm.Purpose, vm.Database, vm.ExportedGeneration = host.Purpose, host.Database, host.Generation
	}
	facts.Source = stack.Source{
		Kind: host.Kind, Collected: host.Collected,
		Lacks: "database directories that are no mounts, links between directories, and who holds a raw disk",
	}
	if at := slices.Index(facts.Host.Gaps, facts.AzureGap); at >= 0 && facts.Host.Platform == stack.Azure {
		facts.AzureGap += ` Add the output of "az vm show".`
		facts.Host.Gaps[at] = facts.AzureGap
	}
	if host.Kind == archive.Supportconfig {
		facts.Source.Lacks += "; its line numbers in fstab leave out comments"
	}
	return []collect.Facts{facts}
}
