package stack

// VM is the Azure side of a host.
type VM struct {
	Size                              Fact[string]
	Name, ResourceGroup, Subscription string
	Location, Zone                    string
	NVMe                              bool
	Deallocated                       bool
	AcceleratedNetworking             Fact[[]Interface]
	OSDisk                            Fact[Attachment]
	// DataDisks are those that Azure lists, whether or not Linux shows them.
	DataDisks Fact[[]Attachment]
	// ExportedGeneration is what Azure says. Host.Generation also asks the guest.
	ExportedGeneration Fact[Generation]
	// Tags are there only until the inputs are joined, since they can hold secrets.
	Tags []Tag
	// NamedForDatabase is true if its name spells out a product.
	NamedForDatabase bool
	// Purpose is what the VM's tags say that it is for. Its origin names the tag's key, never its value.
	Purpose Fact[Purpose]
	// Database is the product that a tag names: empty, yet known, for one that sapwood has no rules for.
	Database Fact[Database]
}

// Tag is a label that its owner gave a VM.
type Tag struct{ Key, Value string }

// Interface is a synthetic network interface.
type Interface struct {
	Name, MAC   string
	Accelerated bool
}

// Generation is a VM's Hyper-V generation, which no resize changes.
type Generation int

// The generations: 1 boots through BIOS, and 2 through UEFI.
const (
	Generation1 Generation = 1
	Generation2 Generation = 2
)

// Generation is the Hyper-V generation of an Azure VM.
func (h *Host) Generation() Fact[Generation] {
	switch {
	case h.VM == nil:
		return Missing[Generation]("this is no Azure VM")
	case h.Tuning != nil && Is(h.Tuning.Boot.UEFI, true):
		return Seen(Generation2, "a boot through UEFI")
	case h.Tuning != nil && Is(h.Tuning.Boot.UEFI, false):
		return Seen(Generation1, "a boot without UEFI")
	case h.VM.ExportedGeneration.Known:
		return h.VM.ExportedGeneration
	case h.VM.NVMe:
		return Seen(Generation2, "its NVMe controller")
	default:
		return Missing[Generation](`no input shows the VM's generation: add the output of "az disk list"`)
	}
}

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
