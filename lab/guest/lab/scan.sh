#!/bin/bash
# Usage: scan.sh TARGET:LUN...
# Makes the kernel find data disks one by one, so that sdX follows this order.
set -e
for address; do
	echo "0 ${address/:/ }" >"$(echo /sys/bus/pci/devices/0000:00:05.0/virtio*/host*/scsi_host/*/scan)"
	until compgen -G "/sys/bus/pci/devices/0000:00:05.0/virtio*/host*/*/*:0:$address/block/*" >/dev/null; do
		sleep 0.02
	done
done
udevadm settle
