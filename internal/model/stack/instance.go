package stack

import (
	"slices"
	"time"

	"sapwood/internal/base/lists"
)

// Instance is a database as it describes itself.
type Instance struct {
	Kind Database
	// Name is the SID, or empty if the input does not show it.
	Name string
	// Source is the input that it comes from, and zero once several are joined.
	Source Source
	// Gaps say which of its sections could not be read, and why.
	Gaps []string
	// Own is what only its product has, in a type of that product's.
	Own any
}

// Place is where a database says that it keeps a file or directory.
type Place struct {
	Path string
	// RealPath has its links resolved. It is empty unless the host showed them.
	RealPath string
	// Mount is that of the volume which holds it, or empty if none is known to.
	Mount string
}

// InstancesOf returns the host's databases of one product.
func (h *Host) InstancesOf(kind Database) []*Instance {
	return lists.Filter(h.Instances, func(instance *Instance) bool { return instance.Kind == kind })
}

// VolumesOf returns the volumes on which a system has a directory with the role.
func (h *Host) VolumesOf(sid string, role Role) []*Volume {
	return slices.DeleteFunc(h.DatabaseVolumes(), func(volume *Volume) bool {
		return !slices.ContainsFunc(volume.Directories, func(d Directory) bool { return d.Role == role && (d.SID == sid || d.SID == "") })
	})
}

// IOTime is a number of requests and the time that they took together.
type IOTime struct {
	Count int64
	Time  time.Duration
}

// AverageMS is the time of one request in milliseconds.
func (t IOTime) AverageMS() float64 { return t.Time.Seconds() * 1000 / float64(max(t.Count, 1)) }
