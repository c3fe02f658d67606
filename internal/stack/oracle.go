package stack

// OracleInstance is what is known of an Oracle database.
type OracleInstance struct{}
