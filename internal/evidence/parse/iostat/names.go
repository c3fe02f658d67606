package iostat

import (
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/model/measure"
)

// deviceNumbers reads a name such as dev8-16, which sar gives without -p.
func deviceNumbers(name string) (major, minor int, ok bool) {
	numbers, numbered := strings.CutPrefix(name, "dev")
	if !numbered {
		return 0, 0, false
	}
	first, second, _ := strings.Cut(numbers, "-")
	high, highErr := strconv.ParseUint(first, 10, 12)
	low, lowErr := strconv.ParseUint(second, 10, 20)
	return int(high), int(low), highErr == nil && lowErr == nil
}

// kernelName gives a SCSI disk that sar names by number its name.
func kernelName(name string) string {
	major, minor, ok := deviceNumbers(name)
	// The kernel's list of devices gives SCSI disks these majors, and sixteen minors each.
	block := slices.Index([]int{8, 65, 66, 67, 68, 69, 70, 71, 128, 129, 130, 131, 132, 133, 134, 135}, major)
	if !ok || block < 0 || minor%16 != 0 {
		return name
	}
	letters := ""
	for n := block*16 + minor%256/16 + minor/256*256; n >= 0; n = n/26 - 1 {
		letters = string(rune('a'+n%26)) + letters
	}
	return "sd" + letters
}

// stacked reports whether a name or number is other than that of a whole disk.
func stacked(name string) bool {
	const xen, extended = 202, 259
	if major, minor, ok := deviceNumbers(name); ok {
		return major != extended && (major != xen || minor%16 != 0)
	}
	return measure.StackedName(name)
}
