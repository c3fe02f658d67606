package catalog

import (
	"strconv"
	"strings"

	"sapwood/internal/base/units"
)

// Lineage is what a size's name says of its place among the generations, by Microsoft's naming convention.
type Lineage struct {
	// Line is the family's letters with those for the processor and for fast storage, such as E, Ea or Mb.
	Line    string
	Version int
	// LocalDisk is true of a size whose temp disk was a choice: its series has a twin without.
	LocalDisk bool
}

// Lineage reads the size's name.
func (vm *VMSize) Lineage() Lineage {
	name, version, _ := strings.Cut(strings.TrimPrefix(vm.Name, sizePrefix), "_v")
	digits := max(0, strings.IndexAny(name, "0123456789"))
	lineage := Lineage{Line: name[:digits], Version: 1, LocalDisk: strings.Contains(name[digits:], "d")}
	if number, err := strconv.Atoi(version); err == nil {
		lineage.Version = number
	}
	// The series before v3 have the S in front, and their sizes with much memory went on as E.
	switch {
	case lineage.Line == "GS", lineage.Line == "DS" && vm.Memory >= units.Bytes(vm.VCPUs)*7*units.GiB:
		lineage.Line = "E"
	case lineage.Line == "DS":
		lineage.Line = "D"
	}
	for _, letter := range []string{"a", "p", "b"} {
		if strings.Contains(name[digits:], letter) {
			lineage.Line += letter
		}
	}
	return lineage
}

// Succeeds reports whether a size is a newer generation of another's family, with the temp disk that was chosen.
func (vm *VMSize) Succeeds(older Lineage) bool {
	own := vm.Lineage()
	return own.Line == older.Line && own.Version > older.Version && (own.LocalDisk || !older.LocalDisk)
}

// MemoryPerVCPU is in GiB, and counts the vCPUs that a constrained size hides. It is zero if unknown.
func (c *Catalog) MemoryPerVCPU(vm *VMSize) float64 {
	if vm = c.Whole(vm); vm.VCPUs == 0 {
		return 0
	}
	return vm.Memory.In(units.GiB) / float64(vm.VCPUs)
}

// Whole returns the parent of a constrained size, and any other size itself.
func (c *Catalog) Whole(vm *VMSize) *VMSize {
	if vm.Parent == "" {
		return vm
	}
	return &c.vms[c.vmIndex[vmKey(vm.Parent)]]
}
