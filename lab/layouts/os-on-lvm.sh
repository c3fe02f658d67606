#!/bin/bash
# Usage: os-on-lvm.sh COMMAND...
# Runs a command in a mount namespace whose root is a logical volume on the OS
# disk. Only /usr stays on the first partition, to save copying it.

{
	echo 'size=20GiB, type=lvm' | sfdisk --quiet --append --no-reread --no-tell-kernel /dev/sda
	partx --add --nr 2 /dev/sda
	udevadm settle
	vgcreate -q rootvg /dev/sda2
	lvcreate -q --name rootlv -L 8g rootvg
	format /dev/rootvg/rootlv
	udevadm settle
} >&2

unshare --mount bash -s -- "$@" <<'SCRIPT'
mount --mkdir /dev/rootvg/rootlv /newroot
cd /newroot
cp -a /bin /sbin /lib /lib64 /etc .
for dir in usr dev proc sys run; do
	mount --mkdir --rbind /$dir $dir
done
echo '/dev/mapper/rootvg-rootlv / xfs defaults 0 0' >etc/fstab
mkdir -p old sybase/AS1/sapdata_1
echo data >sybase/AS1/sapdata_1/AS1_data_001.dat
pivot_root . old
umount --lazy /old
BASH_ENV= exec "$@"
SCRIPT
