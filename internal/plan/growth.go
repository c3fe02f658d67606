package plan

import (
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

// Growth says what is to grow. Zero fields stay as they are.
type Growth struct {
	// Rules are those that the grown hosts must pass.
	Rules rules.Set
	// Layouts has one for each database that can be planned anew. Any other is enlarged.
	Layouts map[stack.Database]Layout
	// Database and SID are needed only on a host with several.
	Database         stack.Database
	SID              string
	Data, Log, Queue Amount
	// Each volume of the kind must sustain its rate.
	DataRate, LogRate units.Rate
	// VM is a size that the hosts get first.
	VM string
	// Online adds a second stripe set where disks would otherwise be enlarged.
	Online bool
}

// Amount is a new total size or, if Added, what comes on top of today's.
type Amount struct {
	Size  units.Bytes
	Added bool
}
