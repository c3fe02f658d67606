package collect

import "sapwood/internal/stack"

func (l *linux) addDatabases(*stack.Host, *Facts, Options) {}
