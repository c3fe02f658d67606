package azurerules

import (
	"testing"
	"time"

	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/catalog"
)

func TestARetirementWarnsInItsLastYear(t *testing.T) {
	for _, c := range []struct {
		size, region, today string
		want                rules.Status
	}{
		{"E8s_v3", "westeurope", "2028-11-14", rules.Info},
		{"E8-4s_v3", "westeurope", "2028-11-15", rules.Warn},
		{"E8s_v3", "usgovvirginia", "2029-01-01", rules.Pass},
		{"DS13_v2", "chinanorth3", "2027-05-01", rules.Warn},
		{"M192is_v2", "", "2026-12-01", rules.Warn},
		{"M192is_v2", "", "2030-01-01", rules.Warn},
		{"M128s_v2", "", "2030-01-01", rules.Pass},
	} {
		size, _ := catalog.Embedded().VM(c.size)
		today, _ := time.Parse(time.DateOnly, c.today)
		if got := retirementStatus(size, c.region, today); got != c.want {
			t.Errorf("%s in %q on %s: got %s, want %s", c.size, c.region, c.today, got, c.want)
		}
	}
}
