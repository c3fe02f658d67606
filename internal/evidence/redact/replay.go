package redact

import (
	"fmt"
	"sync/atomic"

	"sapwood/internal/evidence/probe"
)

func replay(evidence *probe.Evidence, judge Judge) (conclusions, host string) {
	source := &missCounter{evidence: evidence}
	conclusions, host = judge(source)
	return fmt.Sprintln(conclusions, source.misses.Load()), host
}

// missCounter notices a probe whose argument no longer matches what is asked.
type missCounter struct {
	evidence *probe.Evidence
	misses   atomic.Int64
}

func (c *missCounter) Probe(id probe.ID, argument string) (string, error) {
	text, err := c.evidence.Probe(id, argument)
	if probe.Is(err, probe.NotRecorded) {
		c.misses.Add(1)
	}
	return text, err
}
