package bench

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Service is something that a saturated disk can harm: a database stalls, and a cluster may fence the host.
type Service struct {
	Title string
	// Programs are the names of its processes. One that ends in '_' is a prefix.
	Programs []string
}

// otherServices are those that no Vendor brings.
var otherServices = []Service{
	{"SAP IQ", []string{"iqsrv16"}},
	{"PostgreSQL", []string{"postgres", "postmaster"}},
	{"MySQL", []string{"mysqld", "mariadbd"}},
	{"a Pacemaker cluster", []string{"pacemakerd", "pacemaker-remoted", "corosync", "sbd"}},
	{"a Veritas cluster", []string{"had"}},
	{"a Serviceguard cluster", []string{"cmcld"}},
}

const liveAdvice = "bench saturates disks and limits that the whole VM shares, which can stall a database or get a cluster " +
	"node fenced. Use \"sapwood watch\", which adds no load, or pass --allow-live if this is meant"

// checkIdle refuses a host that runs a database or cluster, given its /proc.
func (all Vendors) checkIdle(proc fs.FS) error {
	entries, _ := fs.ReadDir(proc, ".")
	var found, titles []string
	sawInit := false
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err != nil {
			continue
		}
		name, err := fs.ReadFile(proc, entry.Name()+"/comm")
		sawInit = sawInit || entry.Name() == "1" && err == nil
		// comm is cut at 15 characters, and Oracle renames only its first argument.
		arguments, _ := fs.ReadFile(proc, entry.Name()+"/cmdline")
		first, _, _ := strings.Cut(string(arguments), "\x00")
		if first == "" { // a kernel thread, or a process that has ended
			continue
		}
		title := all.serviceOf(path.Base(first), strings.TrimSpace(string(name)))
		if title != "" && !slices.Contains(titles, title) {
			titles, found = append(titles, title), append(found, fmt.Sprintf("%s (process %s)", title, entry.Name()))
		}
	}
	switch {
	case len(found) > 0:
		return fmt.Errorf("this host is running %s. %s", strings.Join(found, " and "), liveAdvice)
	case !sawInit:
		return errors.New("other users' processes are hidden, so a running database would go unseen; run as root. " + liveAdvice)
	}
	return nil
}

func (all Vendors) serviceOf(names ...string) string {
	services := slices.Clip(otherServices)
	for _, vendor := range all {
		services = append(services, vendor.Services...)
	}
	for _, service := range services {
		for _, program := range service.Programs {
			if slices.ContainsFunc(names, func(name string) bool {
				return name == program || strings.HasSuffix(program, "_") && strings.HasPrefix(name, program)
			}) {
				return service.Title
			}
		}
	}
	return ""
}
