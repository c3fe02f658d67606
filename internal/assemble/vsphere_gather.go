package assemble

import "sapwood/internal/collect"

func gatherVSphere(inputs []collect.Facts) ([]collect.Facts, []string) { return inputs, nil }
