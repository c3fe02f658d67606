package recognise

import (
	"bytes"

	"sapwood/internal/collect"
	"sapwood/internal/parse/tagged"
	"sapwood/internal/stack"
	"sapwood/internal/units"
)

var databaseFormats = []format{
	{"output of sapwood sql ase", scriptOutput(stack.ASE, collect.ASEFromScript)},
	{"output of sapwood sql hana", scriptOutput(stack.HANA, collect.HANAFromScript)},
	{"ASE's sp_helpdevice, sp_configure, sp_sysmon or sap_status path", savedText(collect.ASEFromSession,
		"physical_name", "physical disk", "run value", "i/o management", "delayed by", "hadr status")},
	{"dev_sapdbctrl", savedText(collect.ASEFromStartTrace, "startdatabase", "startup")},
	{"sssd.conf", savedText(collect.SSSDFromFile, "[sssd", "[domain/")},
	{"HANA's global.ini", savedText(collect.HANAFromINI, "[persistence", "[fileio")},
}

type readFunc = func(text []byte, options collect.Options) ([]collect.Facts, bool, error)

// scriptOutput reads each run of a product's script that a file holds.
func scriptOutput(kind stack.Database, read func(*tagged.Output) stack.Host) readFunc {
	return func(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
		if !tagged.Recognise(text, string(kind)) {
			return nil, false, nil
		}
		outputs, err := tagged.Parse(text)
		var facts []collect.Facts
		for _, output := range outputs {
			if output.Product == string(kind) {
				facts = append(facts, collect.Facts{Host: read(output)})
			}
		}
		return facts, true, err
	}
}

// maxSavedText is far above any such text, and spares large reports of other kinds the search.
const maxSavedText = 16 * units.MiB

// savedText reads a text that holds one of the phrases, which are in lower case.
func savedText(read func([]byte) (stack.Host, bool), phrases ...string) readFunc {
	return func(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
		// JSON, such as sapwood's own report, only quotes these texts.
		if units.Bytes(len(text)) > maxSavedText || bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
			return nil, false, nil
		}
		lower := bytes.ReplaceAll(bytes.ToLower(text), []byte("\u00a0"), []byte(" "))
		for _, phrase := range phrases {
			if bytes.Contains(lower, []byte(phrase)) {
				host, ok := read(text)
				return []collect.Facts{{Host: host}}, ok, nil
			}
		}
		return nil, false, nil
	}
}
