#!/bin/bash
# Usage: secrets.sh SECRET
# Puts a secret wherever a host keeps one near its storage. Follows owners.sh.
secret=$1

# A plain mapping holds its key in the device-mapper table.
printf '%-32s' "$secret" >/root/key
cryptsetup open --type plain --cipher aes-cbc-essiv:sha256 --key-size 256 --key-file /root/key "$(lun 2)" sealed
format_and_mount /dev/mapper/sealed /sybase/AS1/sapdata_5

cat >>/etc/fstab <<FSTAB
# the share's password is $secret
//files.invalid/backup /sybase/AS1/backups cifs noauto,username=sap,password=$secret 0 0
//files.invalid/trans /usr/sap/trans cifs noauto,user=sap%$secret,pass="a,$secret" 0 0
https://sap:$secret@files.invalid/dav /mnt/dav davfs noauto 0 0
$(realpath "$(lun 2)") /mnt/old xfs noauto 0 0 # $secret
/dev/mapper/sealed /sybase/AS1/sapdata_5 xfs nobarrier,x-token=$secret 0 0
FSTAB

# Few file systems show free text among their live options; overlay does.
mkdir -p "/srv/$secret" /srv/lower
mount --mkdir -t overlay -o "lowerdir=/srv/$secret:/srv/lower" overlay /sapmnt/AS1

fence="<primitive id=\"fence\" class=\"stonith\" type=\"fence_azure_arm\"><instance_attributes id=\"fence-attributes\">"
fence+="<nvpair id=\"fence-passwd\" name=\"passwd\" value=\"$secret\"/></instance_attributes></primitive>"
options="<nvpair id=\"fs_data-options\" name=\"options\" value=\"password=$secret\"/>"
sed -i -e "/<resources>/a $fence" -e "/fs_data-fstype/a $options" /var/lib/pacemaker/cib/cib.xml

sed -i "/^Type=/a Options=password=$secret" /etc/systemd/system/sybase-AS1-sapdata_2.mount
echo "/mnt/share -fstype=cifs,password=$secret ://files.invalid/share" >>/etc/auto.direct

(exec -a "isql -P$secret" sleep infinity) <"$(lun 3)" &>/dev/null &
