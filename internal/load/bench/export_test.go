package bench

import "sapwood/internal/judge/explain"

// These are app's, which imports this package: vendors_test.go sets them.
var (
	TestVendors   Vendors
	TestExplainer explain.Explainer
)
