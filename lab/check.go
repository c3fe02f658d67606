//go:build lab

package lab

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Host is one host of check's JSON. It is declared here, and not imported, so
// that a change of the published field names breaks the lab.
type Host struct {
	Name     string    `json:"name"`
	Platform string    `json:"platform"`
	VMSize   string    `json:"vm_size"`
	Gaps     []string  `json:"gaps"`
	Volumes  []Volume  `json:"volumes"`
	Findings []Finding `json:"findings"`

	Requests []struct {
		Command string `json:"command"`
	} `json:"requests"`

	DataDisks []struct {
		LUN     int    `json:"lun"`
		Caching string `json:"caching"`
		SKU     string `json:"sku"`
		SizeGiB int    `json:"size_gib"`
	} `json:"data_disks"`
}

// Volume is a mounted file system and what lies below it.
type Volume struct {
	Mount           string   `json:"mount"`
	Role            string   `json:"role"`
	Roles           []string `json:"roles"`
	Stripes         int      `json:"stripes"`
	StripeKiB       int      `json:"stripe_kib"`
	Ceiling         Ceiling  `json:"ceiling"`
	CacheHitCeiling Ceiling  `json:"cache_hit_ceiling"`

	Disks []struct {
		Device  string `json:"device"`
		LUN     *int   `json:"lun"`
		Caching string `json:"caching"`
	} `json:"disks"`
}

// Ceiling is the most that a volume sustains.
type Ceiling struct {
	IOPS       float64 `json:"iops"`
	IOPSLimit  string  `json:"iops_limit"`
	MiBps      float64 `json:"mibps"`
	MiBpsLimit string  `json:"mibps_limit"`
	Basis      string  `json:"basis"`
}

// Finding is one rule's verdict on one subject.
type Finding struct {
	Rule    string   `json:"rule"`
	Subject string   `json:"subject"`
	Status  string   `json:"status"`
	Mounts  []string `json:"mounts"`
	Got     string   `json:"got"`
	Want    string   `json:"want"`
	Fix     []string `json:"fix"`
}

// Sapwood returns the command line of a sapwood command that asks the guest's
// own metadata service.
func Sapwood(command string, args ...string) []string {
	return append([]string{"sapwood", command, "--imds-url", MetadataURL}, args...)
}

// Check runs sapwood check in the guest, as root.
func (g *Guest) Check(t testing.TB, args ...string) Host {
	t.Helper()
	return g.CheckAs(t, Root, args...)
}

// CheckAs runs sapwood check in the guest, as a user.
func (g *Guest) CheckAs(t testing.TB, uid uint32, args ...string) Host {
	t.Helper()
	return ParseHost(t, g.runInTime(t, uid, Sapwood("check", append([]string{"--format", "json"}, args...)...)...))
}

// runInTime tries again if a probe missed its deadline: the guest's clock runs
// on while a busy machine keeps QEMU waiting.
func (g *Guest) runInTime(t testing.TB, uid uint32, args ...string) string {
	t.Helper()
	const tries = 4
	for range tries {
		if output := g.RunAs(t, uid, args...); !missedDeadline.MatchString(output) {
			return output
		}
		t.Logf("%s: a probe missed its deadline", strings.Join(args, " "))
	}
	t.Fatalf("%d runs in a row missed a deadline", tries)
	return ""
}

var missedDeadline = regexp.MustCompile(`did not answer|"error": ?"timeout"`)

// evidenceFile is where Collect leaves the evidence in the guest.
const evidenceFile = "/tmp/evidence.json"

// Collect runs sapwood collect in the guest and returns the path of the
// evidence on this machine.
func (g *Guest) Collect(t testing.TB) string {
	t.Helper()
	collect := strings.Join(Sapwood("collect", "-o", evidenceFile), " ")
	return g.Save(t, filepath.Base(t.Name())+".json", g.runInTime(t, Root, "sh", "-c", collect+" && cat "+evidenceFile))
}

// Outside runs the guest's sapwood binary on this machine and returns its
// standard output. Give it an input: this machine is not the one to check.
func (g *Guest) Outside(t testing.TB, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(filepath.Join(g.scratch, "files", "usr", "local", "bin", "sapwood"), args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("sapwood %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(stdout)
}

// ParseHost reads a JSON report about one host.
func ParseHost(t testing.TB, report string) Host {
	t.Helper()
	var parsed struct {
		Schema int
		Errors []json.RawMessage
		Hosts  []Host
	}
	if err := json.Unmarshal([]byte(report), &parsed); err != nil || parsed.Schema != 1 || len(parsed.Errors) > 0 || len(parsed.Hosts) != 1 {
		t.Fatalf("want a report of schema 1 with one host and no errors (%v):\n%s", err, report)
	}
	return parsed.Hosts[0]
}

// Volume returns the volume at a mount point.
func (h Host) Volume(mount string) (Volume, bool) {
	for _, volume := range h.Volumes {
		if volume.Mount == mount {
			return volume, true
		}
	}
	return Volume{}, false
}

// Finding returns a rule's finding about a subject, with no status if it gave none.
func (h Host) Finding(rule, subject string) Finding {
	for _, finding := range h.Findings {
		if finding.Rule == rule && finding.Subject == subject {
			return finding
		}
	}
	return Finding{}
}
