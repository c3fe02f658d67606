package assemble

import "sapwood/internal/stack"

func joinInstances(*stack.Host) {}

func linkPeers([]*stack.Host) {}
