// Package vsphere holds all that is particular to VMware vSphere and vSAN.
package vsphere

import (
	"sapwood/internal/model/stack"
	"sapwood/internal/platform"
)

// Platform is vSphere.
var Platform = platform.Platform{
	Name:    stack.VMware,
	Collect: collector,
	Report:  reportSections{"VMware"},
}
