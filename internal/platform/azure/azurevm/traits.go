package azurevm

import (
	"maps"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// Trait is a set of what inputs show of a disk or a VM that bears on a change to its disks.
type Trait uint16

// The traits. The last two hold for the whole VM, whichever disk shows them.
const (
	// Described marks a disk whose own export is whole, so that it lacks the traits that are not set.
	Described Trait = 1 << iota
	Bursting
	// CustomerKey is a disk encryption set, which DoubleEncrypted takes too.
	CustomerKey
	DoubleEncrypted
	// Closed is a disk that cannot be downloaded from the internet.
	Closed
	FromImage
	FromGallery
	// GuestEncrypted is Azure Disk Encryption.
	GuestEncrypted
	// Replicated is Site Recovery.
	Replicated
)

// If returns the trait, or none.
func (t Trait) If(holds bool) Trait {
	if holds {
		return t
	}
	return 0
}

// Has reports whether one of the others is set.
func (t Trait) Has(others Trait) bool { return t&others != 0 }

// Traits are by disk's name in lower case. Those of the VM are under "".
type Traits map[string]Trait

// With returns the traits with more. Those that were shared stay as they are.
func (t Traits) With(disk string, trait Trait) Traits {
	if trait == 0 {
		return t
	}
	more := make(Traits, len(t)+2)
	maps.Copy(more, t)
	more[""] |= trait & (GuestEncrypted | Replicated)
	if disk != "" {
		more[strings.ToLower(disk)] |= trait
	}
	return more
}

// Of returns a disk's traits with its VM's.
func (t Traits) Of(disk string) Trait { return t[""] | t[strings.ToLower(disk)] }

// Anywhere reports whether the VM or one of its disks has a trait.
func (t Traits) Anywhere(trait Trait) bool {
	for _, own := range t {
		if own.Has(trait) {
			return true
		}
	}
	return false
}

// V2Obstacles says what keeps a disk from being converted to Premium SSD v2, a sentence each, and what no input shows.
// It follows Microsoft's pages disks-convert-types and disks-deploy-premium-v2, but for the place and the type of disk.
func V2Obstacles(host *stack.Host, disk *stack.Disk) (barred, unseen []string) {
	trait := Of(host.VM).Traits.Of(Behind(disk).Name)
	add := func(list *[]string, holds bool, text string) {
		if holds {
			*list = append(*list, text)
		}
	}
	described := trait.Has(Described)
	encryptedInside := slices.ContainsFunc(host.Volumes, func(volume stack.Volume) bool { return volume.Encrypted() })
	add(&barred, trait.Has(GuestEncrypted), "The VM has Azure Disk Encryption, which Microsoft does not support with Premium SSD v2.")
	add(&barred, !trait.Has(GuestEncrypted) && !described && encryptedInside,
		`The host uses dm-crypt. If that is Azure Disk Encryption, Microsoft does not support Premium SSD v2 on it: add the output of "az disk list".`)
	add(&barred, trait.Has(Replicated), "Site Recovery protects the VM, and must be switched off for the conversion.")
	add(&barred, trait.Has(Bursting), "On-demand bursting must be switched off first, and Premium SSD v2 has none.")
	planned := disk.LUN.OriginKind() == stack.OriginPlanned // it would get the others' key
	add(&barred, trait.Has(DoubleEncrypted) || planned && Of(host.VM).Traits.Anywhere(DoubleEncrypted), "Double encryption must be changed to single encryption first.")
	add(&barred, trait.Has(FromImage) && !described, `The disks came from an image, and Azure converts none from a gallery's: add the output of "az disk list".`)
	add(&unseen, !trait.Has(Replicated), "Site Recovery")
	add(&unseen, true, "Azure Backup's Standard policy")
	add(&unseen, !described && !trait.Has(GuestEncrypted), "Azure Disk Encryption")
	add(&unseen, !described && !trait.Has(Bursting), "on-demand bursting")
	add(&unseen, !described && !trait.Has(DoubleEncrypted), "double encryption")
	add(&unseen, !described && !trait.Has(FromImage), "a gallery image as a disk's source")
	return barred, unseen
}
