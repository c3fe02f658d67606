#!/bin/bash
# Process 1 of the guest: the least that storage tools need, then the agent.
set -e
export PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root LC_ALL=C

mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -p /run/lock /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
ip link set lo up
hostname >/etc/hostname
echo "127.0.0.1 localhost $(</etc/hostname)" >/etc/hosts
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
echo "UUID=$(blkid -o value -s UUID /dev/sda1) / ext4 defaults 0 1" >/etc/fstab

# Layouts activate their own volumes, and these rules start a program for
# every event, which is slow under emulation.
rm /lib/udev/rules.d/{69-lvm,*-{multipath,md-raid-assembly,dm-parts,del-part-nodes,kpartx,scsi-sg3_*}}.rules
modprobe --all dm_mod xfs sr_mod sg
/lib/systemd/systemd-udevd --daemon
udevadm trigger --action=add --subsystem-match=block --subsystem-match=virtio-ports
udevadm settle

cd /root
setsid --wait /lab/agent # automount needs a process group
