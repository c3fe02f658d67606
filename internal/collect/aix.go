package collect

import "sapwood/internal/probe"

func aix(probe.Source, Options) (Facts, bool) { return Facts{}, false }
