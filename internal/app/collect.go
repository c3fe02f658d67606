package app

import "sapwood/internal/evidence/collect"

// Collectors look for every database and platform on a host.
var Collectors = collectors()

func collectors() collect.Vendors {
	var vendors collect.Vendors
	for _, product := range Databases {
		product.Collect.Kind = product.Kind
		vendors.Databases = append(vendors.Databases, product.Collect)
	}
	for _, platform := range Platforms {
		platform.Collect.Name = platform.Name
		vendors.Platforms = append(vendors.Platforms, platform.Collect)
	}
	return vendors
}
