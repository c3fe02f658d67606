#!/bin/bash
# Usage: ase.sh sound|faulty
# The hosts in examples/: a usual layout for ASE, and the same with faults.
db=/sybase/AS1
declare -A data_stripe=([sound]=128k [faulty]=64k)

mkdir -p /run/systemd/system # as on SLES and RHEL; fixes then reload systemd

group vg_ase 0
volume vg_ase/lv_aseAS1 $db -l 100%FREE

group vg_sapdata 2 3 4
volume vg_sapdata/lv_sapdataAS1_1 $db/sapdata_1 -l 100%FREE -i 3 -I "${data_stripe[$1]}"

case $1 in
sound)
	group vg_saplog 5 6
	volume vg_saplog/lv_saplogAS1_1 $db/saplog_1 -l 100%FREE -i 2 -I 32k
	;;
faulty)
	group vg_saplog 5
	volume vg_saplog/lv_saplogAS1_1 $db/saplog_1 -l 100%FREE
	;;
esac

group vg_asedata 1
volume vg_asedata/lv_asesystAS1 $db/sybsystem -L 32g
volume vg_asedata/lv_saptempAS1 $db/saptemp -L 64g

if [ "$1" = faulty ]; then
	format_and_mount "$(lun 6)" $db/backups
	echo "$(realpath "$(lun 6)") $db/backups xfs defaults 0 2" >>/etc/fstab
fi
