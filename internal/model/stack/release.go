package stack

import (
	"strconv"
	"strings"
)

// Release reads the two numbers that start a version such as "5.14.21-default". A missing minor is 0.
func Release(version string) (major, minor int, ok bool) {
	major, rest, ok := leadingNumber(strings.TrimSpace(version))
	if rest, dotted := strings.CutPrefix(rest, "."); ok && dotted {
		minor, _, _ = leadingNumber(rest)
	}
	return major, minor, ok
}

// ReleaseNumber turns "15.2" into 1502, for comparing.
func ReleaseNumber(version string) (int, bool) {
	major, minor, ok := Release(version)
	return 100*major + minor, ok
}

func leadingNumber(text string) (number int, rest string, ok bool) {
	rest = strings.TrimLeft(text, "0123456789")
	number, err := strconv.Atoi(text[:len(text)-len(rest)])
	return number, rest, err == nil
}
