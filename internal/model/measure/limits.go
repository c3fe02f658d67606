package measure

import (
	"fmt"

	"sapwood/internal/base/units"
)

// The most runs in one input, and the most devices in one run.
const (
	MaxRuns    = 5000
	MaxDevices = 10_000
)

// The refusals of an input past those limits.
var (
	ErrTooManyRuns    = fmt.Errorf("it holds more runs than the limit of %s: split it", units.Grouped(MaxRuns))
	ErrTooManyDevices = fmt.Errorf("it lists more devices than the limit of %s", units.Grouped(MaxDevices))
)
