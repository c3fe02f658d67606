package collect

import "sapwood/internal/stack"

func (l *linux) addTuning(*stack.Host) {}
