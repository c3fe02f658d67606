#!/bin/bash
# Db2 as Microsoft lays it out, but with the archived log on the home's disk.

group vg_db2 12
volume vg_db2/home /db2 -L 4g
volume vg_db2/archive /db2/DB1/offline_log_dir -L 4g
group vg_db2_data 13 14
volume vg_db2_data/data /db2/DB1/sapdata -L 20g -i 2 -I 256k
filesystem "$(lun 15)" /db2/DB1/log_dir
mkdir -p /db2/db2db1/sqllib /db2/DB1/sapdata/sapdata{1,2} /db2/DB1/log_dir/NODE0000/LOGSTREAM0000
