#!/bin/bash
# mdraid, multipath and dm-crypt, alone and with LVM above or below.
db=/sybase/AS1

array() {
	mdadm --create --quiet --run --assume-clean --raid-devices 2 "$@"
}

# encrypt DEVICE NAME uses the cheapest key derivation, for emulation's sake.
encrypt() {
	cryptsetup luksFormat --batch-mode --type luks1 --pbkdf-force-iterations 1000 --key-file /etc/machine-id "$1"
	cryptsetup open --key-file /etc/machine-id "$1" "$2"
}

modprobe --all raid0 raid1 dm_crypt dm_multipath dm_service_time

array /dev/md0 --level 0 --chunk 256 "$(lun 0)" "$(lun 1)"
filesystem /dev/md0 $db/sapdata_1

array /dev/md1 --level 1 --bitmap none "$(lun 2)" "$(lun 3)"
array /dev/md2 --level 1 --bitmap none "$(lun 4)" "$(lun 5)"
array /dev/md10 --level 0 --chunk 128 /dev/md1 /dev/md2
vgcreate -q vg_nested /dev/md10
volume vg_nested/data $db/sapdata_2 -L 20g

maps=()
for n in 6 7; do
	wwid=$(udevadm info --query property --property ID_SERIAL --value "$(lun $n)")
	multipath -a "$wwid"
	maps+=("/dev/mapper/$wwid")
done
multipath
udevadm settle
vgcreate -q vg_multipath "${maps[@]}"
volume vg_multipath/data $db/sapdata_3 -L 20g -i 2 -I 128k

encrypt "$(lun 8)" crypt8
encrypt "$(lun 9)" crypt9
vgcreate -q vg_on_crypt /dev/mapper/crypt{8,9}
volume vg_on_crypt/data $db/sapdata_4 -L 20g -i 2 -I 128k

group vg_under_crypt 10 11
lvcreate -q --name data -L 20g -i 2 -I 64k vg_under_crypt
encrypt /dev/vg_under_crypt/data cryptdata
filesystem /dev/mapper/cryptdata $db/sapdata_5

filesystem "$(lun 12)" $db/saplog_1

echo 'size=20GiB' | sfdisk --quiet /dev/disk/azure/resource
udevadm settle
filesystem /dev/disk/azure/resource-part1 /mnt/resource
mkdir /mnt/resource/saplog_2
ln -s /mnt/resource/saplog_2 $db/saplog_2
