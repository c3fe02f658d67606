package app

import (
	"sapwood/internal/database"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
)

// Layouts are those of the databases that can be planned.
var Layouts = func() map[stack.Database]plan.Layout {
	layouts := map[stack.Database]plan.Layout{}
	for _, product := range Databases {
		if product.Layout != nil {
			layouts[product.Kind] = *product.Layout
		}
	}
	return layouts
}()

// Unplanned says why each other database cannot be, by its word.
var Unplanned = func() map[string]string {
	reasons := map[string]string{}
	for _, product := range Databases {
		if product.Layout == nil {
			reasons[string(product.Kind)] = product.Lacks[database.Layout]
		}
	}
	return reasons
}()

// Planners are those of the platforms that can be planned for, the default first.
var Planners = func() (planners []plan.Platform) {
	for _, platform := range Platforms {
		if platform.Plan != nil {
			planners = append(planners, *platform.Plan)
		}
	}
	return planners
}()
