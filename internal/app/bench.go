package app

import "sapwood/internal/load/bench"

// Bench holds the profiles and the services of all databases and platforms.
var Bench = func() (vendors bench.Vendors) {
	for _, product := range Databases {
		vendors = append(vendors, product.Bench)
	}
	for _, platform := range Platforms {
		vendors = append(vendors, platform.Bench)
	}
	return vendors
}()
