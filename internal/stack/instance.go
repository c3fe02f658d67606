package stack

// Instance is a database as it describes itself.
type Instance struct {
	Kind Database
	// Name is the SID, or empty if the input does not show it.
	Name string
	// Gaps say which of its sections could not be read, and why.
	Gaps []string
	// The one that Kind names is set.
	Oracle *OracleInstance
}
