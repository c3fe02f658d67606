#!/bin/bash
# The programs that fixes call and the guest lacks. Each notes its call in
# /run/calls. az also attaches the disks that Guest.Offer holds ready, and
# detaches disks, but unlike Azure it refuses one that is in use.

mkdir -p /usr/sap/hostctrl/exe /run/systemd/system
cat >/usr/local/bin/stand-in <<'SCRIPT'
#!/bin/bash
set -e
call="${0##*/} $*"
echo "$call" >>/run/calls
if [[ $call =~ ^az\ vm\ disk\ attach\ .*--lun\ ([0-9]+) ]]; then
	/lab/scan.sh "0:${BASH_REMATCH[1]}"
elif [[ $call =~ ^az\ vm\ disk\ detach\ .*-disk([0-9]+) ]]; then
	disk=$(realpath -e "/dev/disk/azure/scsi1/lun${BASH_REMATCH[1]}")
	if lsblk --noheadings --output TYPE,MOUNTPOINTS "$disk" | grep -v '^\(disk\|part\) *$'; then
		echo "$disk is in use" >&2
		exit 1
	fi
	echo 1 >"/sys/block/${disk##*/}/device/delete"
	udevadm settle
fi
SCRIPT
chmod +x /usr/local/bin/stand-in
for program in /usr/local/bin/{az,systemctl} /usr/sap/hostctrl/exe/saphostctrl; do
	ln -s /usr/local/bin/stand-in "$program"
done
