package stack

// VSphereVM is the vSphere side of a host.
type VSphereVM struct{}
