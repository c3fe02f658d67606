#!/bin/bash
# One volume of each usual kind, on few disks: sos takes seconds for each.
db=/sybase/AS1

group vg_sapdata 0 1
volume vg_sapdata/lv_data $db/sapdata_1 -L 20g -i 2 -I 256k

modprobe raid0
mdadm --create --quiet --run --raid-devices 2 /dev/md0 --level 0 --chunk 64 "$(lun 2)" "$(lun 3)"
filesystem /dev/md0 $db/sapdata_2

echo 'size=20GiB' | sfdisk --quiet "$(lun 4)"
udevadm settle
format_and_mount "$(lun 4)-part1" $db/saplog_1
echo "$(realpath "$(lun 4)-part1") $db/saplog_1 xfs defaults 0 2" >>/etc/fstab

echo '//files/share /mnt/share cifs noauto,username=sap,pass=Sw0rdfish 0 0' >>/etc/fstab
