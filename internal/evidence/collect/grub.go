package collect

import (
	"slices"
	"strings"

	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/boothole"
	"sapwood/internal/model/stack"
)

// EFIDir exists on a host that booted through UEFI.
const EFIDir = "/sys/firmware/efi"

func (in *Inspection) bootState(os stack.OS) stack.Boot {
	boot := stack.Boot{GRUB: in.grubVersion(os)}
	text, err := in.Probe(probe.EFIState, EFIDir)
	lines := splitLines(text)
	switch {
	case probe.Is(err, probe.Absent):
		boot.UEFI, boot.SecureBoot = stack.Seen(false, EFIDir), stack.Seen(false, "a boot without UEFI")
	case err != nil:
		boot.UEFI = stack.Missing[bool](Unreadable("the state of UEFI", err))
		boot.SecureBoot = boot.UEFI
	case slices.Contains(lines, "efivars empty"):
		boot.UEFI, boot.SecureBoot = stack.Seen(true, EFIDir), stack.Missing[bool](EFIDir+"/efivars is not mounted")
	default:
		on := slices.Contains(lines, "SecureBoot 1") && !slices.Contains(lines, "SetupMode 1") && !slices.Contains(lines, "MokSBStateRT 1")
		boot.UEFI, boot.SecureBoot = stack.Seen(true, EFIDir), stack.Seen(on, "the UEFI variables")
	}
	return boot
}

// grubVersion opens the package database only on releases that shipped with BootHole.
func (in *Inspection) grubVersion(os stack.OS) stack.Fact[string] {
	fix, affected := boothole.FixFor(os)
	if !affected {
		return stack.Missing[string]("it was not asked for")
	}
	database := probe.RPMDatabase
	if fix.Debian {
		database = probe.DpkgDatabase
	}
	text, err := in.Probe(probe.GRUBPackages, database)
	if err != nil {
		return stack.Missing[string](Unreadable("the list of packages", err))
	}
	version := ""
	for _, line := range splitLines(text) {
		// Where several are installed, one without the fix counts.
		_, installed, _ := strings.Cut(line, " ")
		if fixed, _ := fix.In(installed); version == "" || !fixed {
			version = installed
		}
	}
	return stack.Seen(version, "the list of packages")
}
