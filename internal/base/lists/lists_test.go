package lists

import (
	"slices"
	"testing"
)

func TestAppendNewKeepsOrderAndDropsRepeats(t *testing.T) {
	if got := AppendNew([]int{3, 1}, 1, 2, 2, 0); !slices.Equal(got, []int{3, 1, 2, 0}) {
		t.Errorf("got %v", got)
	}
}
