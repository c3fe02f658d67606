package probe

var databaseProbes = map[ID]reader{}
