package measure

import "regexp"

// wholeDisk matches the names that Linux and AIX give to disks.
var wholeDisk = regexp.MustCompile(`^(?:(?:sd|vd|xvd|hd|dasd|scini|rssd|fio)[a-z]+|nvme\d+n\d+|mmcblk\d+|pmem\d+|rbd\d+|nbd\d+|hdisk\d+|cciss/c\d+d\d+)$`)

// StackedName reports whether a device of this name passes its requests on to
// another, or is no disk at all: all but the kernel's names for whole disks.
func StackedName(name string) bool { return !wholeDisk.MatchString(name) }
