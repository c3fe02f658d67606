package collect

import "sapwood/internal/stack"

func (l *linux) addGuest(*stack.Host) {}
