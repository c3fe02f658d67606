#!/bin/bash
# Faults for one runbook to mend.
db=/sybase/AS1

echo "# $db/saplog_1 and $db/sybsecurity once had nobarrier" >>/etc/fstab

group vg_ase 0
volume vg_ase/lv_aseAS1 $db -L 4g

format_and_mount "$(lun 1)" $db/saplog_1
echo "$(realpath "$(lun 1)") $db/saplog_1 xfs noatime,nofail,x-site=kept 0 2" >>/etc/fstab

lvcreate -q --name lv_asesystAS1 -L 1g vg_ase
format_and_mount /dev/vg_ase/lv_asesystAS1 $db/sybsystem

# fstab and the shell each need this name quoted in their own way.
lvcreate -q --name lv_backupsAS1 -L 1g vg_ase
format_and_mount /dev/vg_ase/lv_backupsAS1 "$db/backups/last night's"

# Mounted before an upgrade; with this kernel the line fails at the next boot.
volume vg_ase/lv_asesecAS1 $db/sybsecurity -L 1g
sed -i '/sybsecurity/s/defaults/noatime,nobarrier,x-site=kept/' /etc/fstab

# Data on a single disk.
group vg_sapdata 2
volume vg_sapdata/lv_sapdataAS1_1 $db/sapdata_1 -l 100%FREE

# The second log is a mere directory on the volume of ASE's home.
useradd --no-create-home sybas1
for dir in $db/sapdata_1 $db/saplog_2; do
	mkdir -p "$dir/.hidden"
	head -c 4M /dev/urandom >"$dir/AS1_001.dat"
	echo note >"$dir/.hidden/a name with spaces"
	ln -s AS1_001.dat "$dir/link"
	mkfifo "$dir/pipe"
	chown -hR sybas1: "$dir"
	chmod 750 "$dir"
	chmod 640 "$dir/AS1_001.dat"
done
