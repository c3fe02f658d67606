#!/bin/bash
# Three kinds of database, behind mounts that do not always say what they hold.

group vg_hana_data 0 1
volume vg_hana_data/data /hana/data/HN1/mnt00001 -L 20g -i 2 -I 256k
group vg_hana_log 2 3
volume vg_hana_log/log /hana/log/HN1/mnt00001 -L 20g -i 2 -I 64k

group vg_oracle 4
volume vg_oracle/home /oracle/OR1 -L 4g
volume vg_oracle/archive /oracle/OR1/oraarch -L 4g
filesystem "$(lun 5)" /oracle/OR1/sapdata1
filesystem "$(lun 6)" /oracle/OR1/origlogA

filesystem "$(lun 7)" /sybase/AS1/sapdata

filesystem "$(lun 8)" /mnt/fast
mkdir /mnt/fast/log
ln -s ../../mnt/fast/log /sybase/AS1/saplog_1

filesystem "$(lun 9)" /srv/pool
mkdir /srv/pool/as2
mount --mkdir --bind /srv/pool/as2 /sybase/AS2/sapdata_1
echo '/srv/pool/as2 /sybase/AS2/sapdata_1 none bind 0 0' >>/etc/fstab

# Its mount was forgotten, so this log lies on the OS disk.
mkdir /sybase/AS2/saplog_1
echo log >/sybase/AS2/saplog_1/AS2_log_001.dat

mkdir -p /srv/nfs/HN1
modprobe nfsd
mount -t nfsd nfsd /proc/fs/nfsd
exportfs -o rw,no_root_squash,fsid=0 127.0.0.1:/srv/nfs
rpc.mountd --no-nfs-version 3
rpc.nfsd --no-nfs-version 3 --grace-time 10 1
echo '127.0.0.1:/ /hana/shared nfs vers=4.1,hard 0 0' >>/etc/fstab
mount --mkdir /hana/shared
