package stack

import "sapwood/internal/base/units"

// Tuning is the settings of Linux that bear on storage. A key that its maps
// lack was not asked for.
type Tuning struct {
	// Settings holds the numbers of each setting; none if this kernel has no such setting.
	Settings map[Setting]Fact[[]uint64]
	// Schedulers and PartitionStarts go by a device's kernel name.
	Schedulers      map[string]Fact[string]
	PartitionStarts map[string]Fact[units.Bytes]
	// NVMeTimeouts is in milliseconds, by a disk's kernel name.
	NVMeTimeouts map[string]Fact[int]
	// TunedProfile is empty if none is active.
	TunedProfile Fact[string]
	// PeriodicTrim, IOHistory and Defender say whether fstrim.timer is enabled,
	// sysstat keeps files, and Microsoft Defender is installed.
	PeriodicTrim, IOHistory, Defender Fact[bool]
	Boot                              Boot
	// Shares is what the user says of NFS mounts, by mount point.
	Shares map[string]*Share
}

// ShareOf returns what the user says of an NFS volume, or nil.
func (h *Host) ShareOf(volume *Volume) *Share {
	if h.Tuning == nil || !volume.IsNFS() {
		return nil
	}
	return h.Tuning.Shares[volume.Mount]
}

// Setting is a sysctl, or a module's parameter written as module:parameter.
type Setting string

// StorageSettings are read on every host with a database.
var StorageSettings = []Setting{
	"fs.aio-max-nr", "fs.file-max", "vm.dirty_bytes", "vm.dirty_background_bytes", "vm.pagecache_limit_mb",
}

// NFSSettings are read where a database lies on NFS.
var NFSSettings = []Setting{
	"nfs:max_session_slots", "sunrpc.tcp_max_slot_table_entries", "sunrpc.tcp_slot_table_entries",
	"net.core.rmem_max", "net.core.wmem_max", "net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem", "net.core.netdev_max_backlog",
	"net.ipv4.tcp_slow_start_after_idle", "net.ipv4.tcp_moderate_rcvbuf", "net.ipv4.tcp_window_scaling", "net.ipv4.tcp_sack",
	"net.ipv4.tcp_no_metrics_save", "net.ipv4.tcp_max_syn_backlog", "vm.swappiness",
}

// Boot is how the host starts.
type Boot struct {
	// UEFI is false on a generation 1 VM.
	UEFI Fact[bool]
	// SecureBoot is true only if signatures are enforced.
	SecureBoot Fact[bool]
	// GRUB is the installed package's version and release, or empty if there is none.
	GRUB Fact[string]
}

// Share is what the user says of an NFS share.
type Share struct {
	NetApp bool
	Quota  units.Bytes
	// PerTiB is what its service level gives for each TiB of the quota.
	PerTiB units.Throughput
	// Throughput is set under manual QoS, and outranks the others.
	Throughput units.Throughput
}
