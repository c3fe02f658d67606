package stack_test

import (
	"testing"

	"sapwood/internal/model/stack"
)

func TestReleaseNumber(t *testing.T) {
	for version, want := range map[string]int{
		"15.4": 1504, "9": 900, "20.04": 2004, "4.1": 401, "5.14.21-150400.24-default": 514, "12-SP5": 1200, "8.": 800, "": 0, "rolling": 0, ".4": 0,
	} {
		if got, ok := stack.ReleaseNumber(version); got != want || ok != (want > 0) {
			t.Errorf("%q gives %d, %t; want %d", version, got, ok, want)
		}
	}
}
