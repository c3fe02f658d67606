package acceptance

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
)

var (
	askedValue = regexp.MustCompile(`\$\{(\w+):\?\}`)
	// placeholder is a word that stands for a value, in a command or in the SQL of a sentence.
	placeholder = regexp.MustCompile(`<[a-zA-Z ]+>|(?:^|[ '/=])(?:SID|sybsid|HOST|SIZE|PATH|DEVICE|MEMBER'|MIRROR\w*|MIRRLOG|NEW\w*|OLD\w*|HDISK|VOLUME_GROUP|LOG_MOUNT)(?:$|[ '/.])`)
	sqlBlank    = regexp.MustCompile(`<[a-zA-Z ]+>|'(?:NEW|PATH|SIZE|MEMBER|MIRROR|MIRRLOG/.*)'|GROUP n\b|SIZE size|database DB\b|SITE, DATABASE`)
)

func TestNoFixHoldsABarePlaceholder(t *testing.T) {
	t.Parallel()
	patterns := []string{testenv.Repository("examples", "*"), testenv.Repository("internal", "cli", "testdata", "cases", "*", "*")}
	if testenv.HasShared() {
		patterns = append(patterns, filepath.Join(testenv.Shared(t, "corpus"), "*", "*"))
	}
	fixes, asking := 0, 0
	for _, pattern := range patterns {
		inputs, err := filepath.Glob(pattern)
		must(t, err)
		for _, input := range inputs {
			var report struct {
				Hosts []struct{ Findings []struct{ Fix []string } }
			}
			output, err := exec.Command("sapwood", "check", "--format", "json", input).Output()
			if err != nil {
				continue // it is no input of check
			}
			must(t, json.Unmarshal(output, &report))
			for _, host := range report.Hosts {
				for _, finding := range host.Findings {
					fixes += min(1, len(finding.Fix))
					asking += min(1, expectNoPlaceholder(t, input, finding.Fix))
				}
			}
		}
	}
	if fixes < 50 || asking == 0 {
		t.Errorf("only %d fixes were read, of which %d ask for a value", fixes, asking)
	}
}

// expectNoPlaceholder returns how often the fix uses a value that it asks for.
func expectNoPlaceholder(t *testing.T, input string, fix []string) (uses int) {
	t.Helper()
	top, _, _ := strings.Cut(strings.Join(fix, "\n"), "# 1. ")
	for _, line := range fix {
		for _, use := range askedValue.FindAllStringSubmatch(line, -1) {
			if uses++; !strings.Contains(top, " "+use[1]+" to ") {
				t.Errorf("%s: %s is not asked for at the top", input, use[1])
			}
		}
		pattern := placeholder
		if strings.HasPrefix(line, "# ") && !strings.HasPrefix(line, "#   ") {
			pattern = sqlBlank
		}
		if found := pattern.FindString(line); found != "" {
			t.Errorf("%s: %q in %s", input, found, line)
		}
	}
	return uses
}
