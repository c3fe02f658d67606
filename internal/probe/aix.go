package probe

var aixProbes = map[ID]reader{}
