package assemble

import "sapwood/internal/stack"

func mergeOracle(_, _ *stack.OracleInstance) {}

func joinOracle(*stack.Host) {}
