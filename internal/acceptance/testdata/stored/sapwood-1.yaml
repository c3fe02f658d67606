production: false
roles: {/sybase/AS1/backups: ase-temp}
disk_roles: {"*-origlog?": oracle-archive}
shares:
  /hana/data: {level: ultra, quota: 4TiB}
  /hana/log: {mibps: 300}
  /hana/shared: {netapp: false}
waivers:
  - {rule: unused-disk, host: dbhost, subject: "lun:7", reason: kept for growth, until: 2999-06-30}
