#!/bin/bash
# Disks that are in use although nothing is mounted from them.

sbd -d "$(lun 13)" create

# The mark that Oracle's ASMLib writes, and blkid knows.
printf 'ORCLDISKDATA01' | dd of="$(lun 14)" bs=1 seek=32 conv=fsync status=none

# Raw ASE devices: one of a running server, one of a stopped server.
setsid sleep infinity <>"$(lun 15)" &>/dev/null &
useradd --no-create-home sybas1
echo 'ENV{fabric_name}=="scsi1/lun16", OWNER="sybas1"' >/etc/udev/rules.d/99-ase.rules
udevadm control --reload
udevadm trigger --settle "$(lun 13)" "$(lun 14)" "$(lun 16)"
