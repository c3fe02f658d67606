package bench

import (
	"fmt"
	"strings"
	"time"
)

// longestWait catches a mistyped date.
const longestWait = 24 * time.Hour

// ParseStart reads a time of today, or a date and time, in now's zone unless it names its own.
func ParseStart(text string, now time.Time) (time.Time, error) {
	full := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	if !strings.Contains(full, "T") {
		full = now.Format(time.DateOnly) + "T" + full
	}
	for _, layout := range []string{"15:04:05Z07:00", "15:04Z07:00", "15:04:05", "15:04"} {
		switch start, err := time.ParseInLocation(time.DateOnly+"T"+layout, full, now.Location()); {
		case err != nil:
		case !start.After(now):
			return time.Time{}, fmt.Errorf("%s has passed: this host's clock says %s", text, now.Format(time.RFC3339))
		case start.Sub(now) > longestWait:
			return time.Time{}, fmt.Errorf("%s is more than a day away: this host's clock says %s", text, now.Format(time.RFC3339))
		default:
			return start, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is no time: write it like 14:30, 14:30:15 or 2027-01-31T14:30:00Z", text)
}
