#!/bin/bash
# One ASE host with every shape of logical volume.
db=/sybase/AS1

group vg_ase 30
volume vg_ase/home $db -L 16g
volume vg_ase/full $db/sapdiag -L 1g
fallocate -l $(($(df --output=avail -B1 $db/sapdiag | tail -1) - 4 * 1024 * 1024)) $db/sapdiag/saptools.dat

group vg_striped 0 1 2
volume vg_striped/data $db/sapdata_1 -L 30g -i 3 -I 128k

group vg_linear 3 4
volume vg_linear/data $db/sapdata_2 -l 100%FREE

# Grown in a hurry: a stripe, then one more disk.
group vg_grown 5 6
volume vg_grown/data $db/sapdata_3 -L 20g -i 2 -I 128k
vgextend -q vg_grown "$(lun 7)"
lvextend -q -i 1 -L +10g vg_grown/data "$(lun 7)"

# Grown with care: a second stripe like the first.
group vg_doubled 8 9
volume vg_doubled/data $db/sapdata_4 -L 20g -i 2 -I 128k
vgextend -q vg_doubled "$(lun 10)" "$(lun 11)"
lvextend -q -i 2 -I 128k -L +20g vg_doubled/data "$(lun 10)" "$(lun 11)"

group vg_thin 12 13
lvcreate -q --type thin-pool --name pool -L 20g -i 2 -I 128k --zero n --poolmetadataspare n vg_thin
lvcreate -q --thinpool pool --name data -V 10g vg_thin
filesystem /dev/vg_thin/data $db/sapdata_5

# The file system is nearly empty, and the pool below it nearly full.
group vg_tight 14
lvcreate -q --type thin-pool --name pool -L 128m --zero n --poolmetadataspare n vg_tight
lvcreate -q --thinpool pool --name data -V 10g vg_tight
filesystem /dev/vg_tight/data $db/sapdata_6
dd if=/dev/zero of=$db/sapdata_6/data.dat bs=1M count=60 oflag=direct status=none

group vg_raid1 15 16
volume vg_raid1/log $db/saplog_1 -L 1g --type raid1 -m 1 --nosync
group vg_raid5 17 18 19
volume vg_raid5/data $db/sapdata_7 -L 1g --type raid5 -i 2 -I 64k --nosync
group vg_raid10 20 21 22 23
volume vg_raid10/data $db/sapdata_8 -L 1g --type raid10 -i 2 -m 1 -I 256k --nosync

for n in 24 25; do
	echo 'type=lvm' | sfdisk --quiet --label gpt "$(lun $n)"
done
udevadm settle
group vg-sap-data 24-part1 25-part1
volume vg-sap-data/lv-sap--data-9 $db/sapdata_9 -L 20g -i 2 -I 64k

group vg_unequal 26 27
volume vg_unequal/data $db/sapdata_10 -L 20g -i 2 -I 128k

group vg_narrow 28 29
volume vg_narrow/data $db/sapdata_11 -L 20g -i 2 -I 8k
