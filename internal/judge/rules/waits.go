package rules

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"sapwood/internal/base/prose"
	"sapwood/internal/model/stack"
)

// WaitTime writes a wait in milliseconds, to three digits.
func WaitTime(wait time.Duration) string {
	if wait == 0 {
		return "under 0.5 ms"
	}
	ms := wait.Seconds() * 1000
	scale := math.Pow10(max(0, 2-int(math.Floor(math.Log10(ms)))))
	return strconv.FormatFloat(math.Round(ms*scale)/scale, 'f', -1, 64) + " ms"
}

// WaitText writes a wait's average, count and share.
func WaitText(wait stack.Wait) string {
	text := WaitTime(wait.Average) + " on average over " + prose.Count(wait.Count, "wait")
	if wait.Share > 0 {
		text += ", " + ShareText(wait.Share) + " of database time"
	}
	return text
}

func ShareText(share float64) string {
	if share < 0.001 {
		return "under 0.1%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", share*100), ".0") + "%"
}
