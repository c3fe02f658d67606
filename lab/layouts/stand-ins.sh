#!/bin/bash
# The programs that fixes call and the guest lacks. Each notes its call in
# /run/calls. az also attaches the disks that Guest.Offer holds ready, and
# answers the guards' questions. Unlike Azure, it refuses to detach or change a
# disk that is in use, unless it was told to deallocate the VM.

mkdir -p /usr/sap/hostctrl/exe /run/systemd/system
touch /run/disks
echo Running >/run/database
cat >/usr/local/bin/stand-in <<'SCRIPT'
#!/bin/bash
set -e
call="${0##*/} $*"
echo "$call" >>/run/calls
idle() {
	disk=$(realpath -e "/dev/disk/azure/scsi1/lun$1")
	if lsblk --noheadings --output TYPE,MOUNTPOINTS "$disk" | grep -v '^\(disk\|part\) *$'; then
		echo "$disk is in use" >&2
		exit 1
	fi
}
if [[ $call =~ ^az\ vm\ disk\ attach\ .*--name\ ([^ ]+)\ .*--lun\ ([0-9]+) ]]; then
	echo "${BASH_REMATCH[1]}" >"/run/disk-at-${BASH_REMATCH[2]}"
	/lab/scan.sh "0:${BASH_REMATCH[2]}"
elif [[ $call =~ ^az\ disk\ create\ .*-n\ ([^ ]+) ]]; then
	echo "${BASH_REMATCH[1]}" >>/run/disks
elif [[ $call == 'az disk list '* ]]; then
	cat /run/disks
elif [[ $call =~ ^az\ vm\ show\ .*-n\ ([^ ]+)\ --query\ name ]]; then
	echo "${BASH_REMATCH[1]}"
elif [[ $call =~ ^az\ vm\ disk\ detach\ .*-disk([0-9]+) ]]; then
	idle "${BASH_REMATCH[1]}"
	echo 1 >"/sys/block/${disk##*/}/device/delete"
	udevadm settle
elif [[ $call =~ ^az\ vm\ update\ .*lun=([0-9]+) ]]; then
	[ -e /run/deallocated ] || idle "${BASH_REMATCH[1]}"
elif [[ $call =~ ^az\ vm\ show\ .*-n\ ([^ ]+)\ .*lun==.([0-9]+) ]]; then
	[ ! -e "/dev/disk/azure/scsi1/lun${BASH_REMATCH[2]}" ] || cat "/run/disk-at-${BASH_REMATCH[2]}" 2>/dev/null ||
		echo "${BASH_REMATCH[1]}-disk${BASH_REMATCH[2]}"
elif [[ $call == 'az vm deallocate '* ]]; then
	touch /run/deallocated
elif [[ $call == 'az vm start '* ]]; then
	rm -f /run/deallocated
elif [[ $call == *' StopDatabase '* ]]; then
	echo Stopped >/run/database
elif [[ $call == *' StartDatabase '* ]]; then
	echo Running >/run/database
elif [[ $call == *' GetDatabaseStatus '* ]]; then
	echo "Database Status: $(cat /run/database)"
elif [[ $call == 'az vm get-instance-view '* && -e /run/deallocated ]]; then
	echo PowerState/deallocated
fi
SCRIPT
chmod +x /usr/local/bin/stand-in
for program in /usr/local/bin/{az,systemctl} /usr/sap/hostctrl/exe/saphostctrl; do
	ln -s /usr/local/bin/stand-in "$program"
done

# The last step is "sapwood check", which must ask the guest's own metadata service.
mkdir -p /usr/local/with-metadata
printf '#!/bin/sh\nexec /usr/local/bin/sapwood "$@" --imds-url %s\n' "$1" >/usr/local/with-metadata/sapwood
chmod +x /usr/local/with-metadata/sapwood
