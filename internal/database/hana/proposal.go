package hana

import (
	"fmt"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/plan"
)

// systems is from the checks 0000 to 0003 of SAP/arp142-hana at 1b710f6, which repeat SAP notes 2235581 and 936887.
const systems = "By SAP's checking tool of July 2026, HANA runs on SLES for SAP 15 SP5 (maintained until 2027-12), SP6 (2028-12), SP7 (2034-07) and 16.0 (2030-11), " +
	"and on RHEL for SAP 8.10 (2032-05), 9.4 (2028-04), 9.6 (2029-05) and 10.0 (2029-05); older releases are left out. " +
	"SAP note 2235581 narrows this by HANA's revision, and SAP's hardware directory by machine. sapwood holds neither."

// proposeRestart gives a lower bound, since HANA also spends CPU time on a load.
func proposeRestart(p *plan.Plan, n plan.Needs) {
	rate := p.DataThroughput()
	if rate == 0 {
		return
	}
	tables := min(n.Memory/2, n.Data)
	takes := plan.TimeFor(tables, rate)
	p.Operate("restart", takes, "To load %s of tables, taken as half the memory, needs at least %s at the data volume's %s. HANA opens before its column tables are loaded. --mibps shortens it.",
		tables, plan.Hours(takes), rate)
}

// nearby is about the round trip between a region's zones. It is sapwood's figure, and no limit of SAP's.
const nearby = 2 * time.Millisecond

// planReplication follows Microsoft's pages on HANA's availability within a region and across regions.
func planReplication(search plan.Search, needs plan.Needs, asked plan.Replication) (*plan.Plan, error) {
	links := []plan.Link{asked.Companion}
	if asked.WithDR {
		links = append(links, asked.DR)
	}
	for i, link := range links {
		if link.Speed <= asked.LogRate {
			return nil, &plan.Refusal{
				Limit:   fmt.Sprintf("a secondary behind a link of %s never catches up with %s of log", link.Speed, asked.LogRate),
				Nearest: []string{fmt.Sprintf("%s above %.0f", []string{"--link-mibps", "--dr-link-mibps"}[i], asked.LogRate.In(units.MiBps))},
			}
		}
	}
	p, err := search.Cheapest(needs)
	if err != nil {
		return nil, err
	}
	p.Title += fmt.Sprintf(", %d equal nodes under system replication", len(p.Nodes))
	link := asked.Companion
	if link.RoundTrip > nearby && link.RPO >= link.RoundTrip {
		p.Operate("secondary", 0, "ASYNC with logreplay, since a round trip of %s would slow every commit. A takeover can lose commits, so leave it to a person.", link.RoundTrip)
	} else {
		p.Operate("secondary", 0, "SYNC with logreplay and preload, so that a takeover loses no commit and finds the tables loaded. "+
			"That takes the primary's size and disk types. Each commit waits for a round trip of %s and the secondary's log write.", link.RoundTrip)
		if link.RoundTrip > nearby {
			p.Warn("Only SYNC meets the RPO, and its round trip of %s slows every commit: move the secondary nearer, or allow an --rpo.", link.RoundTrip)
		}
	}
	if asked.WithDR {
		p.Operate("DR node", 0, "ASYNC with logreplay. It trails by %s or more, and by any backlog.", asked.DR.RoundTrip)
		if asked.DR.RPO < asked.DR.RoundTrip {
			p.Warn("The DR node cannot meet an RPO of %s over a round trip of %s.", asked.DR.RPO, asked.DR.RoundTrip)
		}
	}
	for i, link := range links {
		rate := link.Speed - asked.LogRate
		if own := p.DataThroughput(); own > 0 {
			rate = min(rate, own)
		}
		takes := plan.TimeFor(needs.Data, rate)
		p.Operate("full copy", takes, "Registering the %s anew copies up to %s: %s at %s, beside %s of log.", []string{"secondary", "DR node"}[i], needs.Data, plan.Hours(takes), rate, asked.LogRate)
	}
	p.Operate("outage", 0, "While a secondary is away, the primary keeps its log for it: the %s fill in %s. "+
		"logshipping_max_retention_size caps that for each service, at 1 TiB by default: lower it until all services together fit the log volume. Past the cap, the secondary needs a full copy.",
		needs.Log, plan.Hours(plan.TimeFor(needs.Log, asked.LogRate)))
	p.Note("Install HANA alike on all nodes and back up the primary. Then run hdbnsutil -sr_enable there, and hdbnsutil -sr_register on each stopped secondary.")
	if asked.WithDR {
		p.Note("Register both nodes with the primary, as a multi-target system. The DR node's takeover is by hand.")
	}
	p.Note("An automatic takeover also needs Pacemaker, a fencing device and a load balancer, which are not in the price.")
	return p, nil
}
