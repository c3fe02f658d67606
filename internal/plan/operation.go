package plan

import (
	"cmp"
	"fmt"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Operation is one thing that a proposal says of the running system.
type Operation struct {
	Remark
	// Takes is zero for what has no duration.
	Takes time.Duration
}

// Operate adds one.
func (p *Plan) Operate(about string, takes time.Duration, format string, values ...any) {
	p.Operations = append(p.Operations, Operation{Remark{about, fmt.Sprintf(format, values...)}, takes})
}

// TimeFor is how long an amount takes at a rate, and at least a minute.
func TimeFor(amount units.Bytes, rate units.Throughput) time.Duration {
	return max(time.Minute, time.Duration(float64(amount)/float64(rate)*float64(time.Second)))
}

// DataThroughput is what the first node's data volume sustains, or zero if that is unknown.
func (p *Plan) DataThroughput() units.Throughput {
	node := p.Nodes[0]
	return node.Ceilings[node.DatabaseVolumes(stack.Data)[0]].Alone.Throughput
}

// Propose adds what a proposal says beside the volumes, for complete needs.
// systems is the platform's word on operating systems, if it has one.
func (p *Plan) Propose(n Needs, systems string) {
	p.Operate("systems", 0, "%s", cmp.Or(n.Layout.Systems, systems,
		"sapwood has no list of the operating systems that SAP supports for "+n.Database.Title()+" here: see SAP's Product Availability Matrix."))
	if n.BackupWindow > 0 {
		to := "the volume for backups is as fast, and the VM passes both"
		if n.Backup == 0 {
			to = "the backup leaves over the network, whose speed is not planned"
		}
		p.Operate("backup", n.BackupWindow, "A full data volume of %s is read within %s at %s, uncompressed. The volume sustains that; %s. The database's own load comes on top.",
			n.Data, Hours(n.BackupWindow), n.windowRate(), to)
	}
	if 0 < n.Backup && n.Backup < n.Data && n.BackupWindow > 0 {
		p.Warn("The volume for backups has %s, and the window is sized for a backup of %s. That fits only if it is compressed, or moved away while it is written.", n.Backup, n.Data)
	}
	if n.Layout.Propose != nil {
		n.Layout.Propose(p, n)
	}
}

// windowRate reads the data volume within the backup window.
func (n Needs) windowRate() units.Throughput {
	return units.Throughput(float64(n.Data) / n.BackupWindow.Seconds())
}
