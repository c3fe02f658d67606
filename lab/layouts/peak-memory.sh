#!/bin/bash
# Usage: peak-memory.sh COMMAND...
# Prints the most bytes that the kernel charged to a command and its children.
cgroup=/sys/fs/cgroup

mount -t cgroup2 cgroup2 $cgroup
echo +memory >$cgroup/cgroup.subtree_control
mkdir $cgroup/measured
sync
echo 3 >/proc/sys/vm/drop_caches
(
	echo 0 >$cgroup/measured/cgroup.procs
	exec "$@" >/dev/null
)
cat $cgroup/measured/memory.peak
