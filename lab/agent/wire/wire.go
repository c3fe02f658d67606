//go:build lab

// Package wire holds the messages between the harness and the guest's agent.
package wire

import "time"

// MetadataAddress is where the agent serves metadata, on the guest's loopback.
const MetadataAddress = "127.0.0.1:8169"

// Command is a program to run in the guest.
type Command struct {
	Args []string
	UID  uint32
}

// Result is how a Command ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
	Elapsed        time.Duration // by the guest's clock
	PeakKiB        int64         // the resident size of its largest process
}

// File is a file to write in the guest.
type File struct {
	Path string
	Data []byte
}
