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

func isOdd(number int) bool { return number%2 == 1 }

func TestMapAndFilterKeepOrderAndLeaveTheirInput(t *testing.T) {
	numbers := []int{3, 2, 1}
	if got := Filter(numbers, isOdd); !slices.Equal(got, []int{3, 1}) {
		t.Errorf("Filter gave %v", got)
	}
	if got := Map(numbers, isOdd); !slices.Equal(got, []bool{true, false, true}) {
		t.Errorf("Map gave %v", got)
	}
	if Map([]int{}, isOdd) != nil || Filter([]int{2}, isOdd) != nil {
		t.Error("an empty result is not nil")
	}
}

func TestAllNeedsEveryItem(t *testing.T) {
	if !All([]int{1, 3}, isOdd) || All([]int{1, 2}, isOdd) || !All(nil, isOdd) {
		t.Error("All must fail for an even item, and only then")
	}
}
