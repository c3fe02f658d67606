package report

import (
	"sapwood/internal/check"
	"sapwood/internal/stack"
)

// vsphereNodes returns what lies below a disk in vSphere.
func vsphereNodes(check.Host, *stack.Disk) []node { return nil }

type vsphereDiskJSON struct{}

func vsphereDiskToJSON(check.Host, *stack.Disk) vsphereDiskJSON { return vsphereDiskJSON{} }
