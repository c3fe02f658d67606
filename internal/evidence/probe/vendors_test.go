package probe_test

import (
	"sapwood/internal/app"
	"sapwood/internal/evidence/probe"
)

func init() { probe.TestVendors = app.Collectors.Probes() }
