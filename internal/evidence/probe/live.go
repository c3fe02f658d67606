package probe

import (
	"cmp"
	"fmt"
)

// Live is the Source for the machine that sapwood runs on. It reads the
// kernel's own file systems itself, and all that can hang through a child.
type Live struct {
	Vendors Vendors
	// MetadataURL, if set, replaces the scheme and host of every metadata service.
	MetadataURL string
	worker      worker
}

// Probe implements Source.
func (l *Live) Probe(id ID, argument string) (string, error) {
	return newReply(l.read(id, argument)).result()
}

func (l *Live) read(id ID, argument string) (string, error) {
	for _, service := range l.Vendors.Services {
		if service.ID == id {
			return service.fetch(cmp.Or(l.MetadataURL, service.URL), metadataDeadline, firstRetryPause)
		}
	}
	if found, ok := l.Vendors.reader(id); ok && !found.inChild {
		return found.read(argument)
	}
	return l.worker.ask(request{id, argument})
}

// Close ends the child.
func (l *Live) Close() { l.worker.stop() }

// probeInChild runs the probes that touch a disk or a server.
func (v Vendors) probeInChild(id ID, argument string) (string, error) {
	if found, ok := v.reader(id); ok {
		return found.read(argument)
	}
	return "", fmt.Errorf("no such probe: %s", id)
}
