package planner_test

import (
	"sapwood/internal/app"
	"sapwood/internal/platform/azure/planner"
)

func init() { planner.TestRules, planner.TestLayouts = app.Rules, app.Layouts }
