package fix

import (
	"slices"
	"strconv"
	"strings"
)

// PowerShell is one statement for an administrator on a Windows host.
type PowerShell struct {
	IsAction
	// Source is constant, with a %s for each of the Values. They stay text.
	Source string
	Values []Word
}

// Script makes a PowerShell.
func Script(source string, values ...Word) PowerShell {
	return PowerShell{Source: source, Values: values}
}

// RefuseIf is a guard for Windows. The condition is constant.
func RefuseIf(condition, problem string) PowerShell {
	return Script("if ("+condition+") { throw %s }", Text(problem))
}

// OrOnWindows gives a command its counterpart.
func (c Command) OrOnWindows(counterpart PowerShell) Command {
	c.Windows = &counterpart
	return c
}

// WatchDisks shows for ten minutes what the disks do.
var WatchDisks = Run("sapwood", "watch", "--duration", "10m").OrOnWindows(Counters(120,
	`\PhysicalDisk(*)\Disk Transfers/sec`, `\PhysicalDisk(*)\Disk Bytes/sec`, `\PhysicalDisk(*)\Avg. Disk sec/Transfer`))

// Counters samples some of Windows' performance counters every five seconds.
func Counters(samples int, paths ...string) PowerShell {
	counters := Script("Get-Counter -SampleInterval 5 -MaxSamples " + strconv.Itoa(samples) + " -Counter " + strings.Repeat(", %s", len(paths))[2:])
	for _, path := range paths {
		counters.Values = append(counters.Values, Text(path))
	}
	return counters
}

// ForWindows puts each command's counterpart in its place, and leaves out the steps that have
// none. It returns nil if no step is left, or if a later one would have depended on such a step.
func (f *Fix) ForWindows() *Fix {
	if f == nil {
		return nil
	}
	steps := windowsSteps(f.Steps)
	if len(steps) < len(f.Steps) && (f.Gated || len(steps) == 0) {
		return nil
	}
	f.Steps, f.Asides = steps, windowsSteps(f.Asides)
	return f
}

func windowsSteps(steps []Step) []Step {
	var kept []Step
	for _, step := range steps {
		step.Do = slices.Clone(step.Do)
		for i, action := range step.Do {
			if command, ok := action.(Command); ok && command.Windows != nil {
				step.Do[i] = *command.Windows
			}
		}
		if !slices.ContainsFunc(step.Do, needsUnix) {
			kept = append(kept, step)
		}
	}
	return kept
}

func needsUnix(action Action) bool {
	switch action.(type) {
	case Command, Resumable, AddFstabLine, EditFstabLine, MoveFstabLineDown, WriteFile, ExpectNoLine, ExpectClosed, ExpectInFstab, ExpectNoActiveCluster:
		return true
	default:
		return false
	}
}
