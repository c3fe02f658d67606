package probe

import "fmt"

// Live is the Source for the machine that sapwood runs on. It reads the
// kernel's own file systems itself, and all that can hang through a child.
type Live struct {
	// MetadataURL is the scheme and host of the metadata service.
	MetadataURL string
	worker      worker
}

// Probe implements Source.
func (l *Live) Probe(id ID, argument string) (string, error) {
	return newReply(l.read(id, argument)).result()
}

func (l *Live) read(id ID, argument string) (string, error) {
	if id == Metadata {
		return fetchMetadata(l.MetadataURL, metadataDeadline, firstRetryPause)
	}
	if found, ok := readers[id]; ok && !found.inChild {
		return found.read(argument)
	}
	return l.worker.ask(request{id, argument})
}

// Close ends the child.
func (l *Live) Close() { l.worker.stop() }

// probeInChild runs the probes that touch a disk or a server.
func probeInChild(id ID, argument string) (string, error) {
	if found, ok := readers[id]; ok {
		return found.read(argument)
	}
	return "", fmt.Errorf("no such probe: %s", id)
}
