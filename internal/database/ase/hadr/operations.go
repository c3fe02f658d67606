package hadr

import (
	"fmt"
	"slices"
	"time"

	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
)

// Mode is the advice for one link.
type Mode struct {
	To          string
	Synchronous bool
	Why         string
}

// nearby is the longest round trip that synchronous mode is advised for
// unasked. SAP publishes no limit; this is about that between a region's zones.
const nearby = 2 * time.Millisecond

func (f facts) modes(search plan.Search, node *plan.Node) []Mode {
	// A synchronous commit gains one round trip and one write to the queue.
	write := search.WriteLatency(node.DisksOf(node.DatabaseVolumes(stack.Queue)[0])[0].Attachment.Value)
	link := f.Companion
	gain := fmt.Sprintf("Each commit waits up to %s longer: a round trip of %s and a write to the queue.", link.RoundTrip+write, link.RoundTrip)
	companion := Mode{To: "companion", Synchronous: true}
	switch {
	case link.RoundTrip <= nearby:
		companion.Why = "The link is short, and no commit is lost. " + gain
	case link.RPO < link.RoundTrip+write:
		companion.Why = fmt.Sprintf("Only this meets an RPO of %s, but the link is too long for it. %s Move the companion nearer, or allow an --rpo.", brief(link.RPO), gain)
	default:
		companion.Synchronous = false
		companion.Why = fmt.Sprintf("A round trip of %s would slow every commit, and the link keeps up with the log, so an RPO of %s is met while no backlog builds up.", link.RoundTrip, brief(link.RPO))
	}
	if !f.WithDR {
		return []Mode{companion}
	}
	dr := Mode{To: "DR node", Why: fmt.Sprintf("It is fed behind the companion, a round trip of %s away. ", f.DR.RoundTrip)}
	if lag := link.RoundTrip + f.DR.RoundTrip + 2*write; f.DR.RPO < lag {
		dr.Why += fmt.Sprintf("It trails by %s or more, so it CANNOT meet an RPO of %s.", lag, brief(f.DR.RPO))
	} else {
		dr.Why += fmt.Sprintf("The link keeps up with the log, so an RPO of %s is met while no backlog builds up.", brief(f.DR.RPO))
	}
	return []Mode{companion, dr}
}

// brief writes 5 min for 5m0s.
func brief(d time.Duration) string {
	if d > 0 && d%time.Minute == 0 {
		return plan.Hours(d)
	}
	return d.String()
}

// Loss is what follows when one node is gone. Times count from the loss, and
// take a replacement VM to be at hand once somebody has reacted.
type Loss struct {
	Node string
	// CommitsStop is the time until commits stop if nobody acts.
	CommitsStop time.Duration
	// Protected is the time until production has an up-to-date standby again.
	Protected time.Duration
	// Stopping and Protection say what the two times consist of.
	Stopping, Protection string
	Steps                []string
}

func (f facts) losses(n plan.Needs) []Loss {
	logLasts, restored := takes(n.Log, f.LogRate), f.restored(n.Data, f.Companion)
	const rebuilt = "to react, dump, copy, load and catch up"
	verify := "Confirm with sap_status path that the paths from the primary are active."
	primary := Loss{
		Node: "primary", Protected: restored, Protection: rebuilt,
		Stopping: fmt.Sprintf("until the companion takes over; its log then lasts %s without a standby", plan.Hours(logLasts)),
		Steps: []string{
			"Make sure that the old primary is down, and fail over to the companion.",
			"Bring the old primary back as the companion, from a dump of the new primary if its database is lost.",
		},
	}
	companion := Loss{
		Node: "companion", CommitsStop: logLasts, Stopping: "when the primary's log is full",
		Protected: restored, Protection: rebuilt + "; production is unprotected from the first moment",
		Steps: []string{
			"Watch the primary's log, which cannot be truncated. Tear replication down before it fills, if the companion will not be back in time.",
			"Restore the companion and its replication server, and load it from a dump of the primary.",
		},
	}
	if !f.WithDR {
		primary.Steps, companion.Steps = append(primary.Steps, verify), append(companion.Steps, verify)
		return []Loss{primary, companion}
	}
	drRestored := f.restored(n.Data, f.DR)
	primary.Protected = min(restored, drRestored)
	primary.Protection += fmt.Sprintf("; %s if the DR node is kept by step 2", plan.Hours(f.React))
	primary.Steps = append(slices.Insert(primary.Steps, 1,
		"At once, point the new primary's Replication Agent at the DR node's replication server. If that comes too late, rebuild the DR node from the new primary."), verify)
	companion.Steps = append(companion.Steps, "The DR node has fallen behind too: let it catch up, or rebuild it if replication was torn down.", verify)
	return []Loss{primary, companion, {
		Node: "DR node", CommitsStop: takes(n.Queue, f.LogRate) + logLasts, Stopping: "when first the queue and then the primary's log is full",
		Protected: drRestored, Protection: rebuilt + "; meanwhile the companion covers all but the loss of the region",
		Steps: []string{
			"Watch the queue on the companion. Take the DR node out of replication before it fills, if the node will not be back in time.",
			"Restore the DR node, and load it from a dump of the primary.", verify,
		},
	}}
}

func (f facts) setUp() []string {
	steps := []string{
		"On every node: run the scripts, then install ASE with the same release, page size and character set, and its Data Movement component.",
		"Run setuphadr on the primary.",
		"Run setuphadr on the companion, and load the SID database from a dump of the primary.",
	}
	if f.WithDR {
		steps = append(steps, "Run setuphadr on the DR node (16.0 SP03 PL03 or later), and load it from a dump of the primary.")
	}
	return append(steps, "Confirm the paths with sap_status path, and rehearse a failover.")
}

func (f facts) patching() []string {
	var steps []string
	if f.WithDR {
		steps = []string{"The DR node's ASE and replication server."}
	}
	return append(steps,
		"The idle replication server, on the primary's host.",
		"The companion's ASE.",
		"Fail over, and patch the old primary's ASE.",
		"Last the replication server that was active, on the old companion's host.",
		"On each node, also the host agent and SAPEXE.")
}
