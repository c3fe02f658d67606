package measure

// BackupPart is one of the loads that bench's backup profile runs side by side.
type BackupPart struct {
	Phase BackupPhase
	Load  BackupLoad
}

// BackupPhase says what goes on beside the database's own requests.
type BackupPhase string

// The phases, in their order.
const (
	Idle      BackupPhase = "idle"
	BackingUp BackupPhase = "backup"
	Restoring BackupPhase = "restore"
)

// BackupLoad is an end of the stream, or a stand-in for the database.
type BackupLoad string

// The loads. Queries and Commits are paced, so only their latency says anything.
const (
	BackupEnd BackupLoad = "backup-volume"
	DataEnd   BackupLoad = "data-volume"
	Queries   BackupLoad = "queries"
	Commits   BackupLoad = "commits"
)
