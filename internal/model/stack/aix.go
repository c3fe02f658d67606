package stack

// JFS2 is the FSType of AIX's file system.
const JFS2 = "jfs2"

// Demotions counts the direct I/Os that JFS2 passed through its cache instead.
type Demotions struct {
	Count int
	// Files has the count of each file, the highest first.
	Files []DemotedFile
}

// DemotedFile is a file as a trace knows it: by an address, with no path.
type DemotedFile struct {
	Address string
	Count   int
}
