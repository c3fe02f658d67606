package collect

import "sapwood/internal/stack"

func (l *linux) addOracle(*stack.Host) {}
