package input

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/nmon"
	"sapwood/internal/evidence/parse/pasted"
	"sapwood/internal/evidence/paste"
	"sapwood/internal/model/history"
	"sapwood/internal/model/stack"
)

// ErrNoSnapshot refuses what today's file of nmon is for its first minutes.
var ErrNoSnapshot = errors.New("this recording of nmon ends before its first whole snapshot of disks")

func readNmon(text io.Reader, options collect.Options) (all []collect.Facts, err error) {
	files, err := nmon.Parse(text)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		facts := nmonHost(file, options)
		switch {
		case file.Recording != nil:
			facts.Recordings = []*history.Recording{file.Recording}
		case facts.View == collect.LoadOnly:
			continue
		default:
			facts.PassedOver = append(facts.PassedOver, "its load, since it ends before the first whole snapshot of disks")
		}
		all = append(all, facts)
	}
	if len(all) == 0 {
		return nil, ErrNoSnapshot
	}
	return all, nil
}

// nmonHost reads the commands that nmon quotes as if they had been pasted.
func nmonHost(file nmon.File, options collect.Options) collect.Facts {
	var session strings.Builder
	for _, quoted := range file.Layout {
		session.WriteString("# " + quoted.Command + "\n" + quoted.Output)
	}
	read := paste.Read(pasted.Plain([]byte(session.String())), options)
	facts := collect.Facts{View: collect.LoadOnly}
	if len(read.Facts) > 0 {
		facts = read.Facts[0]
		facts.Host.Name, facts.Excerpt = file.Host, nil
		facts.Source = stack.Source{Kind: nmon.Kind, Collected: file.Started, LocalClock: true, Lacks: "stripes, the kernel's settings and the VM"}
	}
	if file.AIX {
		facts.Source.Lacks = "stripes, queue depths, block sizes and commit time"
	}
	for i := range facts.Host.Disks {
		disk := &facts.Host.Disks[i]
		disk.Size = cmp.Or(disk.Size, file.DiskSizes[disk.Name])
	}
	if read.Err != nil || len(read.Facts) > 1 {
		facts.PassedOver = append(facts.PassedOver, "a part of its description of the host, which is damaged")
	}
	return facts
}
