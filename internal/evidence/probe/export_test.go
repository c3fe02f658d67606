package probe

// TestVendors are set by the external tests, which may import app.
var TestVendors Vendors
