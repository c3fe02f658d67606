package stack

// VM is a host as its cloud sees it.
type VM struct {
	Size           Fact[string]
	Name           string
	Location, Zone string
	NVMe           bool
	Deallocated    bool
	OSDisk         Fact[Attachment]
	// DataDisks are those that the cloud lists, whether or not Linux shows them.
	DataDisks Fact[[]Attachment]
	// Tags are there only until the inputs are joined, since they can hold secrets.
	Tags []Tag
	// NamedForDatabase is true if its name spells out a product.
	NamedForDatabase bool
	// Purpose is what the VM's tags say that it is for. Its origin names the tag's key, never its value.
	Purpose Fact[Purpose]
	// Database is the product that a tag names: empty, yet known, for one that sapwood has no rules for.
	Database Fact[Database]
	// Own is what only its cloud has, in a type of that platform's.
	Own any
}

// Tag is a label that its owner gave a VM.
type Tag struct{ Key, Value string }

// Purpose is what a VM is for, by its owner's tags.
type Purpose string

// The purposes.
const (
	// DatabaseServer is tagged with a database, or with a database's role.
	DatabaseServer Purpose = "database server"
	// SAPServer is tagged with a SID and no role, so it may be an application server.
	SAPServer Purpose = "SAP server"
	// OtherServer is tagged with a role that has no database.
	OtherServer Purpose = "other server"
)
