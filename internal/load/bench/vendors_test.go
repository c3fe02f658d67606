package bench_test

import (
	"sapwood/internal/app"
	"sapwood/internal/load/bench"
)

func init() { bench.TestVendors, bench.TestExplainer = app.Bench, app.Explainer }
