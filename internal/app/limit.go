package app

import (
	"cmp"
	"io"
	"os"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/probe"
)

// MaxHosts is the most hosts, and the most recordings, that one run takes.
const MaxHosts = 12_000

// tooMany is all that is said of inputs past MaxHosts: a report on some of the hosts would pass for one on all.
func (l Loader) tooMany(what string, arguments []string) Landscape {
	refused := Landscape{Catalog: l.Catalog}
	refused.Reject(cmp.Or(prose.AtMost(assemble.ShownNames, arguments), "--azure"),
		"there are more "+what+" than the limit of "+units.Grouped(MaxHosts)+" for one run: take them in parts, such as by subscription or folder")
	return refused
}

// startAsTooMany counts recordings by their first bytes, so that a refusal need not read them.
func startAsTooMany(files []file) bool {
	if len(files) <= MaxHosts {
		return false
	}
	recordings, head := 0, make([]byte, 64)
	for _, f := range files {
		if f.size() == 0 {
			continue
		}
		if opened, err := os.Open(f.name); err == nil { // reading names the cause
			count, _ := io.ReadFull(opened, head)
			if _ = opened.Close(); probe.StartsPlain(head[:count]) {
				recordings++
			}
		}
		if recordings > MaxHosts {
			return true
		}
	}
	return false
}
