package assemble

import "sapwood/internal/stack"

func joinVSphere(host *stack.Host, other *stack.VSphereVM) { host.VSphere = other }
