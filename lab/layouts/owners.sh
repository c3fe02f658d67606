#!/bin/bash
# Mounts that are absent from fstab, all but one for a good reason.
db=/sybase/AS1

group vg_sap 0 1
for name in cluster unit auto asleep forgotten; do
	lvcreate -q --name $name -L 2g -i 2 -I 128k vg_sap
	format /dev/vg_sap/$name
done

mount --mkdir /dev/vg_sap/cluster $db/sapdata_1
mkdir -p /var/lib/pacemaker/cib
cat >/var/lib/pacemaker/cib/cib.xml <<XML
<cib validate-with="pacemaker-3.0" epoch="7" num_updates="0" admin_epoch="0">
  <configuration>
    <resources>
      <group id="g_AS1">
        <primitive id="fs_data" class="ocf" provider="heartbeat" type="Filesystem">
          <instance_attributes id="fs_data-attributes">
            <nvpair id="fs_data-device" name="device" value="/dev/vg_sap/cluster"/>
            <nvpair id="fs_data-directory" name="directory" value="$db/sapdata_1"/>
            <nvpair id="fs_data-fstype" name="fstype" value="xfs"/>
          </instance_attributes>
        </primitive>
      </group>
    </resources>
  </configuration>
</cib>
XML

mount --mkdir /dev/vg_sap/unit $db/sapdata_2
mkdir -p /etc/systemd/system/local-fs.target.wants
cat >/etc/systemd/system/sybase-AS1-sapdata_2.mount <<UNIT
[Mount]
What=/dev/vg_sap/unit
Where=$db/sapdata_2
Type=xfs

[Install]
WantedBy=local-fs.target
UNIT
ln -s ../sybase-AS1-sapdata_2.mount /etc/systemd/system/local-fs.target.wants/

mount --mkdir /dev/vg_sap/forgotten $db/sapdata_4

# A direct map with one mount awake and one asleep, and an indirect map asleep.
cat >/etc/auto.master <<MAP
/- /etc/auto.direct --timeout=0
/oracle /etc/auto.oracle --timeout=0 browse
MAP
cat >/etc/auto.direct <<MAP
$db/sapdata_3 -fstype=xfs :/dev/vg_sap/auto
$db/saplog_1 -fstype=xfs :/dev/vg_sap/asleep
MAP
echo 'OR1 -fstype=xfs :/dev/vg_sap/asleep' >/etc/auto.oracle
modprobe autofs4
automount
ls $db/sapdata_3/
