package probe

var tuningProbes = map[ID]reader{}
