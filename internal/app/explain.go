package app

import "sapwood/internal/judge/explain"

// Explainer judges runs with what all platforms and databases know.
var Explainer = func() (e explain.Explainer) {
	for _, platform := range Platforms {
		if platform.Advisor != nil {
			e.Advisors = append(e.Advisors, platform.Advisor)
		}
	}
	for _, product := range Databases {
		if product.KPIs != nil {
			e.Standards = append(e.Standards, product.KPIs)
		}
	}
	return e
}()
