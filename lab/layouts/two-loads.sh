#!/bin/bash
# Usage: two-loads.sh SECONDS
# Records a paced load on the data volume with sysstat and nmon. After SECONDS a backup joins
# it for as long again, as fast as it can. Prints when that began, on the host's clock.
half=$1
cd /tmp || exit

ln -sf /proc/mounts /etc/mtab # nmon crashes without it
nmon -F history.nmon -s 2 -c 150 -g auto -D -p </dev/null >nmon.log 2>&1
timeout 90 sh -c 'until grep -q ^ZZZZ history.nmon; do sleep 0.5; done'
/usr/lib/sysstat/sadc -S DISK 2 150 history.sa </dev/null >sadc.log 2>&1 &
sadc=$!
# One fio makes both loads: under emulation a second would take seconds to start.
timeout -s KILL 150 fio --thread --readonly --direct=1 --ioengine=libaio --time_based --output=/dev/null \
	--name=data --filename=/dev/data/data --rw=randread --bs=16k --iodepth=4 --rate_iops=40 --runtime=$((2 * half)) \
	--name=backup --filename=/dev/backup/backup --rw=read --bs=128k --iodepth=16 --startdelay="$half" --runtime="$half" \
	--write_iops_log=backup --log_unix_epoch=1 </dev/null
kill "$sadc"
kill -USR2 "$(tail -1 nmon.log)"
date +%FT%T -d "@$(($(head -1 backup_iops.*.log | cut -d, -f1) / 1000))"

LC_ALL=C sar -d -f history.sa >history.sar
sadf -d history.sa -- -d >history.csv
