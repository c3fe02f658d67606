package planner

import (
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
)

// These are app's, which imports this package: vendors_test.go sets them.
var (
	TestRules   rules.Set
	TestLayouts map[stack.Database]plan.Layout
)
