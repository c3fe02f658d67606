// Package recognise tells sapwood's inputs apart by their content, and hands each to its reader.
package recognise

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"sapwood/internal/base/units"
	"sapwood/internal/database/ase"
	"sapwood/internal/database/hana"
	"sapwood/internal/database/hana/hcmt"
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/jsonlist"
	"sapwood/internal/evidence/parse/pasted"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/load/results"
	"sapwood/internal/model/stack"
)

// format is one kind of input.
type format struct {
	// name is the kind in prose, for the input's source.
	name string
	read readFunc
}

// readFunc reports false for a text of another kind.
type readFunc func(text []byte, options collect.Options) (facts []collect.Facts, recognised bool, err error)

// Recording is the kind of a file made by "sapwood collect".
const Recording = "sapwood recording"

var (
	recordingFormat = format{Recording, readRecording}
	vSphereFormat   = format{"govc export", readVSphere}
	exportFormat    = format{"Azure export", readExport}
	sectionsFormat  = format{archive.Supportconfig, readSections}
	awrFormat       = format{"AWR or Statspack report", readOracleReports}
)

// jsonFormats are tried in order. A recording comes first, since it can hold the text of other formats.
var jsonFormats = []format{recordingFormat, vSphereFormat, exportFormat}

var scriptFormats = []format{
	{"output of sapwood sql ase", scriptOutput(stack.ASE, ase.FromScript)},
	{"output of sapwood sql hana", scriptOutput(stack.HANA, hana.FromScript)},
	{"output of sapwood sql oracle", readOracleScript},
}

// textFormats each pick their own lines from a text.
var textFormats = []format{
	{"saved isql session", savedText(maxSession, ase.FromSession,
		"physical_name", "physical disk", "run value", "i/o management", "delayed by", "hadr status")},
	{"dev_sapdbctrl", savedText(maxSession, ase.FromStartTrace, "saphostcontrol", "longer found", "after startup")},
	{"sssd.conf", savedText(maxSettings, ase.FromSSSDFile, "[sssd", "[domain/")},
	{"HANA's global.ini", savedText(maxSettings, hana.FromINI, "[persistence", "[fileio")},
	awrFormat,
	{"AIX's lsfs -q or trcrpt, or Oracle's wait classes or redo block size", readOracleSession},
	{"Power BI gateway log", readGatewayLog},
}

// The most that one input may hold.
const (
	MaxSize = 64 * units.MiB
	// MaxLoadSize is for iostat and sar as text, and has room for iostat.MaxReadings of their widest rows.
	MaxLoadSize = 192 * units.MiB
	// maxRecording is 500 times that of a host with 30 disks.
	maxRecording = 32 * units.MiB
	// maxListItems is above what MaxSize holds of the densest export, that of az vm list-skus.
	maxListItems = 1_500_000
)

var errTooLarge = fmt.Errorf("larger than the limit of %s", MaxSize)

// Read turns one input into facts about one host or several. If the text shows
// no host, the error says what it is. If only a part is damaged, there are facts and an error.
func Read(text []byte, options collect.Options) ([]collect.Facts, error) {
	text, err := plain(text)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the file is empty")
	}
	if facts, recognised, err := readFacts(text, options); recognised {
		return facts, err
	}
	if file, err := readRuns(text); err == nil {
		return nil, noHost(file)
	}
	return nil, stray(text, fmt.Errorf(`%w, nor another input that "sapwood check --help" lists`, probe.ErrNotEvidence))
}

// plain is where pasted text becomes what its tool printed, for all readers.
func plain(content []byte) ([]byte, error) {
	switch head := content[:min(len(content), 4<<10)]; {
	case hcmt.IsArchive(content), archive.HasSections(content):
		return content, nil
	case bytes.IndexByte(head, 0) >= 0 && !utf8.Valid(head): // either alone also occurs in text
		return nil, stray(head, nil)
	}
	// JSON that is still valid was not mangled, and a no-break space in the fstab that it records is a finding.
	if text := pasted.Plain(content); len(text) == len(content) || !json.Valid(content) {
		return text, nil
	}
	return content, nil
}

var jsonStart = regexp.MustCompile(`(?m)^[ \t]*(?:\{\s*"|\[\s*[\[{])`)

func readFacts(text []byte, options collect.Options) (facts []collect.Facts, recognised bool, err error) {
	// A result of bench or watch has a recording in it, which alone is no input.
	if results.Recognise(text) {
		return nil, false, nil
	}
	if start := jsonStart.FindIndex(text[:min(len(text), strayHead)]); start != nil {
		if err := jsonlist.Spend(&jsonlist.Budget{Items: maxListItems}, text[start[0]:]); err != nil {
			return nil, true, err
		}
	}
	return readParts(text, options).result()
}

// Evidence reads a recording where no other input will do.
func Evidence(content []byte) (*probe.Evidence, error) {
	text, err := plain(content)
	if err != nil {
		return nil, err
	}
	evidence, err := decodeRecording(text)
	if errors.Is(err, probe.ErrNotEvidence) {
		return nil, fmt.Errorf(`%w: only a file from "sapwood collect" will do here`, probe.ErrNotEvidence)
	}
	return evidence, err
}

func decodeRecording(text []byte) (*probe.Evidence, error) {
	if len(text) > int(maxRecording) && bytes.Contains(text, []byte(`"sapwood-evidence"`)) {
		return nil, fmt.Errorf("larger than the limit of %s for a recording", maxRecording)
	}
	return probe.Decode(text)
}

// describe fills what a reader has left empty of its source.
func describe(facts *collect.Facts, kind string) {
	source := &facts.Source
	source.Kind = cmp.Or(source.Kind, kind)
	if source.Collected.IsZero() {
		source.Collected = facts.Host.Collected
	}
	switch {
	case facts.View == collect.Outside:
		source.Lacks = cmp.Or(source.Lacks, "mounts, stripes, file systems and fstab")
	case facts.View == collect.Fragment && len(facts.Host.Volumes)+len(facts.Host.Disks) == 0:
		source.Lacks = cmp.Or(source.Lacks, "disks, mounts and the VM")
	}
}

func readRecording(text []byte, options collect.Options) ([]collect.Facts, bool, error) {
	evidence, err := decodeRecording(text)
	if err != nil {
		return nil, !errors.Is(err, probe.ErrNotEvidence), err
	}
	options.AskMetadata, options.QueryDatabases = true, true
	facts := collect.Host(evidence, options)
	facts.Host.Collected = evidence.Collected
	return []collect.Facts{facts}, true, nil
}
