#!/bin/busybox sh
# shellcheck shell=dash
# Mounts the OS disk and lays the harness's files over it, so that changing
# those needs no new image.
set -e
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
while read -r module; do
	# Some modules need a CPU feature, and have a generic twin in the list.
	insmod "/modules/$module" || true
done </modules/order

until [ -b /dev/sda1 ]; do sleep 0.1; done
mount -t ext4 /dev/sda1 /root
mount -t 9p -o trans=virtio,msize=512000,ro files /share
cp -R /share/. /root/
umount /share /proc /sys
mount --move /dev /root/dev
exec switch_root /root /lab/init.sh
