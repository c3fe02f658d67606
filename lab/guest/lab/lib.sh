# shellcheck shell=bash
# What layout scripts share. Guest.Script loads it before each of them.
set -eEuo pipefail
trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR

# lun N... prints the devices of data disks.
lun() {
	printf '/dev/disk/azure/scsi1/lun%s\n' "$@"
}

# group NAME LUN... makes a volume group of whole disks.
group() {
	local devices
	mapfile -t devices < <(lun "${@:2}")
	vgcreate -q "$1" "${devices[@]}"
}

# volume GROUP/NAME DIR LVCREATE-OPTION... makes a logical volume and mounts it for good.
volume() {
	lvcreate -q --yes --zero n --wipesignatures n --name "${1#*/}" "${@:3}" "${1%/*}" 2>&1
	filesystem "/dev/$1" "$2"
}

# filesystem DEVICE DIR formats a device and mounts it for good.
filesystem() {
	format_and_mount "$1" "$2"
	echo "UUID=$(uuid "$1") $2 xfs defaults,nofail 0 2" >>/etc/fstab
}

# format_and_mount DEVICE DIR leaves fstab alone.
format_and_mount() {
	format "$1"
	mount --mkdir -t xfs "$1" "$2"
}

# format DEVICE makes XFS.
format() {
	/lab/quick-mkfs.sh -q -K "$1" 2>&1
}

# uuid DEVICE prints its file system's UUID.
uuid() {
	blkid -p -o value -s UUID "$1"
}
