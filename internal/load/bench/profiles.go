package bench

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// Vendor is what a database or a platform adds to bench.
type Vendor struct {
	Profiles []Profile
	// Services are those beside which bench refuses to run.
	Services []Service
}

// Profile is a named load.
type Profile struct {
	Name string
	// Summary is for the help, which leaves out a profile without one.
	Summary string
	// Jobs returns the jobs before they are fitted to the volume, which may be nil.
	Jobs func(*stack.Host, *stack.Volume) []Job
}

// Fixed is Profile.Jobs for jobs that are the same on every volume.
func Fixed(jobs ...Job) func(*stack.Host, *stack.Volume) []Job {
	return func(*stack.Host, *stack.Volume) []Job { return jobs }
}

// Vendors are all that bench knows.
type Vendors []Vendor

// DefaultProfile finds the ceilings.
const DefaultProfile = "ceiling"

// Profiles lists bench's own profiles around those of the vendors.
func (all Vendors) Profiles() []Profile {
	profiles := []Profile{{DefaultProfile, "raise the depth until the IOPS and the throughput level off",
		Fixed(append(ladder("iops", 4*units.KiB, 1, 4, 16, 64, 256, 1024), ladder("throughput", 256*units.KiB, 1, 4, 16, 64, 256)...)...)}}
	for _, vendor := range all {
		profiles = append(profiles, vendor.Profiles...)
	}
	return append(profiles, Profile{backupProfile, "backup and restore streams between DIR and --data-dir, and what\nthey do to the latency of queries and commits", Fixed(backupJobs()...)})
}

// ProfileNames are the names of Profiles.
func (all Vendors) ProfileNames() []string {
	return lists.Map(all.Profiles(), func(profile Profile) string { return profile.Name })
}

func (p *Plan) profileJobs() ([]Job, error) {
	names := p.vendors.ProfileNames()
	if i := slices.Index(names, p.Profile); i >= 0 {
		return p.vendors.Profiles()[i].Jobs(p.model.Host, p.Volume), nil
	}
	return nil, fmt.Errorf("there is no profile %q: use %s", p.Profile, strings.Join(names, ", "))
}

// ladder reads at random, which keeps the kernel from merging requests.
func ladder(series string, block units.Bytes, depths ...int) []Job {
	var jobs []Job
	for _, depth := range depths {
		job := Job{
			Name:   fmt.Sprint(series, "-depth-", depth),
			Series: series, Pattern: measure.RandomRead, BlockSize: block, Depth: depth,
		}
		if depth >= 256 { // one core may not keep such a queue full
			job.Threads = 4
		}
		jobs = append(jobs, job)
	}
	return jobs
}
