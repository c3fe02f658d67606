// Package boothole knows which GRUB packages have the fix for CVE-2020-10713.
package boothole

import (
	"fmt"
	"strings"

	debversion "github.com/knqyf263/go-deb-version"
	rpmversion "github.com/knqyf263/go-rpm-version"

	"sapwood/internal/base/lazy"
	"sapwood/internal/model/stack"
)

// Fix is a release's first fixed package.
type Fix struct {
	Version, Advisory string
	Debian            bool
}

// A release is matched by its major number alone where the key has no dot.
var fixes = map[string]Fix{
	"sles 12.3":   {"2.02-4.53.1", "SUSE-SU-2020:2079", false},
	"sles 12.4":   {"2.02-12.31.1", "SUSE-SU-2020:2078", false},
	"sles 12.5":   {"2.02-12.31.1", "SUSE-SU-2020:2078", false},
	"sles 15.0":   {"2.02-19.48.1", "SUSE-SU-2020:2073", false},
	"sles 15.1":   {"2.02-26.25.1", "SUSE-SU-2020:2077", false},
	"sles 15.2":   {"2.04-9.7.1", "SUSE-SU-2020:2074", false},
	"rhel 7":      {"2.02-0.86", "RHSA-2020:3217", false},
	"rhel 8":      {"2.02-87", "RHSA-2020:3216", false},
	"ol 7":        {"2.02-0.81.0.3", "ELSA-2020-5782", false},
	"ol 8":        {"2.02-82.0.2", "ELSA-2020-5786", false},
	"debian 10":   {"2.02+dfsg1-20+deb10u1", "DSA-4735", true},
	"ubuntu 16.4": {"2.02~beta2-36ubuntu3.26", "Ubuntu's CVE tracker", true},
	"ubuntu 18.4": {"2.02-2ubuntu8.16", "Ubuntu's CVE tracker", true},
	"ubuntu 20.4": {"2.04-1ubuntu26.1", "Ubuntu's CVE tracker", true},
}

// firstSafe is each distribution's first release that came out with the fix, as 100 × major + minor.
var firstSafe = map[string]int{"sles": 1503, "rhel": 900, "ol": 900, "debian": 1100, "ubuntu": 2010}

func releaseOf(os stack.OS) (id string, major, minor int) {
	major, minor, _ = stack.Release(os.Version)
	return strings.TrimSuffix(os.ID, "_sap"), major, minor
}

// FixFor returns the first fixed package of a release that shipped with the flaw.
func FixFor(os stack.OS) (Fix, bool) {
	id, major, minor := releaseOf(os)
	if fix, ok := fixes[fmt.Sprintf("%s %d.%d", id, major, minor)]; ok {
		return fix, true
	}
	fix, ok := fixes[fmt.Sprintf("%s %d", id, major)]
	return fix, ok
}

// CameFixed reports whether a release is younger than the fix.
func CameFixed(os stack.OS) bool {
	id, major, minor := releaseOf(os)
	return firstSafe[id] > 0 && 100*major+minor >= firstSafe[id]
}

// Archives omit the epoch, and each RHEL stream has a suffix of its own.
var epochAndStream = lazy.Compile(`^\d+:|\.el\d.*$`)

// In reports whether an installed version has the fix.
func (f Fix) In(installed string) (bool, error) {
	installed = epochAndStream.ReplaceAllString(installed, "")
	if installed == "" || installed[0] < '0' || installed[0] > '9' || !strings.Contains(installed, "-") {
		return false, fmt.Errorf("%q is no version with a release", installed)
	}
	if !f.Debian {
		return !rpmversion.NewVersion(installed).LessThan(rpmversion.NewVersion(f.Version)), nil
	}
	have, err := debversion.NewVersion(installed)
	first, _ := debversion.NewVersion(f.Version) // the table's are valid
	return err == nil && !have.LessThan(first), err
}
