package plan

import (
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Layout is how a database lies on its volumes. Only Parts and Backups must be set.
type Layout struct {
	// Parts lists the volumes of complete needs, but for that of the backups.
	Parts func(Needs) []Part
	// Backups is the directory for a SID's backups.
	Backups func(sid string) string
	// FromMemory is set for a database that is sized by its memory. It fills in that and the sizes, from either.
	FromMemory func(*Needs)
	// Defaults fills in the sizes that follow from the data's, growth included.
	Defaults func(*Needs)
	// Optional has stack.Temp and stack.Archive where Parts takes those sizes from the needs.
	Optional []stack.Use
	// FastLog is true if the log's writes must always take under a millisecond.
	FastLog bool
	// IsMirror tells a volume that repeats another, and so adds no space.
	IsMirror func(*stack.Volume) bool
	// EvenData is true if the database fills all its data volumes at one pace, so that they must grow alike.
	EvenData bool
	// Units is set for a database that grows by new volumes. Others have theirs enlarged.
	Units *Units
	// Replicate plans equal nodes, for --hadr.
	Replicate func(Search, Needs, Replication) (*Plan, error)
	// NotReplicating names the flags of --hadr that mean nothing to this database.
	NotReplicating []string
	// NotInPair names those that mean nothing without a DR node.
	NotInPair []string
	// Systems says which operating systems SAP supports on every platform. Without it, the platform does.
	Systems string
	// Propose adds what only this database says of a finished plan.
	Propose func(*Plan, Needs)
	// Variants are other layouts, each with a flag of its own.
	Variants []Variant
	// Demands reads the database's own reports of its load. Text that holds none gives neither demands nor an error.
	Demands func(text []byte) ([]Demand, error)
}

// Variant is another way to lay out a database.
type Variant struct {
	Flag, Usage string
	// Of makes it from the usual layout.
	Of func(Layout) Layout
}

// Units is how a database takes a further volume into use.
type Units struct {
	// Mount names the volume with a number.
	Mount func(sid string, use stack.Use, number int) string
	// Number is that in a directory's name, or 0.
	Number func(stack.Directory) int
	// Queue returns what the replication queue needs on top, and tells the plan why.
	Queue func(p *Plan, nodes []Sizes, addedLog units.Bytes) units.Bytes
	// Add tells the plan how the database is given a size on a new volume.
	Add func(p *Plan, sid string, use stack.Use, number int, size units.Bytes)
	// Statements says how to run the plan's SQL.
	Statements string
}

// Sizes are those of one node's volumes before it grows. Queue is zero where there is none.
type Sizes struct {
	Node       string
	Log, Queue units.Bytes
}
