package stack

// JFS2 is the FSType of AIX's file system.
const JFS2 = "jfs2"
