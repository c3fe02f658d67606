package archive

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/iostat"
	"sapwood/internal/evidence/parse/sadf"
	"sapwood/internal/evidence/parse/safile"
	"sapwood/internal/model/history"
)

// historyFile matches sysstat's files where sos and supportconfig put them. Its groups are the report's folder and the day.
var historyFile = regexp.MustCompile(`^((?:[^/]+/){0,4}?)(?:var/log/(?:sa|sysstat)|sos_commands/sar|sar)/sar?(\d\d|\d{8})(?:\.xml)?(?:\.(?:xz|gz|bz2))?$`)

// days are the histories in an archive.
type days struct {
	// found has the recordings by the report's folder.
	found map[string][]*history.Recording
	// binary names the days whose data file was read whole. Their reports only repeat it.
	binary   map[[2]string]bool
	unread   map[string][]string
	readings int
	budget   Budget
}

func (d *days) add(name string, member io.Reader) {
	if d.found == nil {
		d.found, d.binary, d.unread = map[string][]*history.Recording{}, map[[2]string]bool{}, map[string][]string{}
	}
	day := [2]string(historyFile.FindStringSubmatch(name)[1:])
	if d.binary[day] && (strings.HasPrefix(path.Base(name), "sar") || strings.Contains(path.Base(name), ".xml")) {
		return
	}
	recordings, err := d.read(member)
	if err != nil {
		d.unread[err.Error()] = append(d.unread[err.Error()], path.Base(name))
	}
	for _, r := range recordings {
		r.Input, d.readings = path.Base(name), d.readings+len(r.Spans)*len(r.Series)+history.MaxReadings/history.MaxDevices
		d.found[day[0]] = append(d.found[day[0]], r)
		d.binary[day] = d.binary[day] || r.Kind == safile.Kind && r.Notes == nil
	}
}

func (d *days) read(member io.Reader) ([]*history.Recording, error) {
	if d.readings > history.MaxReadings {
		return nil, history.ErrTooLarge
	}
	stream, _, err := d.budget.Unpack(d.budget.Earning(member))
	if err != nil {
		return nil, errors.New("its packing is damaged")
	}
	switch head, _ := stream.Peek(stream.Size()); {
	case safile.Starts(head):
		return safile.Read(stream)
	case sadf.Starts(head):
		return sadf.Read(stream)
	}
	return iostat.Stream(stream)
}

// addTo leaves out the files that the machine's image brought along from another.
func (d *days) addTo(facts *collect.Facts, root string) {
	var foreign []string
	for _, r := range d.found[root] {
		own, _, _ := strings.Cut(facts.Host.Name, ".")
		if other, _, _ := strings.Cut(r.Machine.Host, "."); own != "" && !strings.EqualFold(own, other) {
			foreign = append(foreign, r.Input)
		} else {
			facts.Recordings = append(facts.Recordings, r)
		}
	}
	lacks := func(names []string, why string) {
		facts.Host.Gaps = append(facts.Host.Gaps, fmt.Sprintf("The history lacks %s: %s.", prose.AtMost(3, slices.Sorted(slices.Values(names))), why))
	}
	if len(foreign) > 0 {
		lacks(foreign, "it was written under another host name")
	}
	for _, why := range slices.Sorted(maps.Keys(d.unread)) {
		lacks(d.unread[why], why)
	}
}
