package recognise

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/model/stack"
)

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
				host := read(output)
				facts, err = append(facts, collect.Facts{Host: host}), cmp.Or(err, withinLimits(host))
			}
		}
		if err != nil {
			return nil, true, err
		}
		return facts, true, nil
	}
}

// These limits are far above what any server gives.
const (
	maxSession  = 16 * units.MiB
	maxSettings = 256 * units.KiB
	maxListed   = 2000
)

func withinLimits(host stack.Host) error {
	ase := host.Instances[0].ASE
	if ase != nil && max(len(ase.Devices.Value), len(ase.Sysmon.Value.Devices), len(ase.HADRStatus.Value.Sites), len(ase.HADRStatus.Value.Paths)) > maxListed {
		return fmt.Errorf("it lists more devices or paths than the limit of %d", maxListed)
	}
	return nil
}

// savedText reads a text that holds one of the phrases, which are in lower case.
func savedText(limit units.Bytes, read func([]byte) (stack.Host, bool), phrases ...string) readFunc {
	return func(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
		// JSON, such as sapwood's own report, only quotes these texts.
		if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
			return nil, false, nil
		}
		tooLarge := units.Bytes(len(text)) > limit
		if tooLarge { // its start tells enough, and a large report of another kind is spared the search
			text = text[:min(limit, units.MiB)]
		}
		lower := bytes.ToLower(text)
		if !slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(lower, []byte(phrase)) }) {
			return nil, false, nil
		}
		host, ok := read(text)
		if !ok {
			return nil, false, nil
		}
		if tooLarge {
			return nil, true, fmt.Errorf("larger than the limit of %s for such a text: cut out the part that matters", limit)
		}
		if err := withinLimits(host); err != nil {
			return nil, true, err
		}
		return []collect.Facts{{Host: host}}, true, nil
	}
}
