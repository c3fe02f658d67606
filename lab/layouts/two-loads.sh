#!/bin/bash
# Usage: two-loads.sh SECONDS
# Records a paced load on the data volume with sysstat and nmon. After SECONDS a backup joins
# it for as long again, as fast as it can. Prints when that began, on the host's clock.
half=$1
load() {
	timeout $((4 * half)) fio --name=load --readonly --direct=1 --ioengine=libaio --time_based --output=/dev/null "$@"
}
cd /tmp || exit
nmon -F history.nmon -s 2 -c $((half + 2)) -g auto -D >nmon.log 2>&1
timeout 30 sh -c "until grep -q ^ZZZZ history.nmon; do sleep 0.5; done" || { tail nmon.log history.nmon >&2; exit 1; }
/usr/lib/sysstat/sadc -S DISK 2 $((half + 1)) history.sa &
load --filename=/dev/data/data --rw=randread --bs=16k --iodepth=4 --rate_iops=40 --runtime=$((2 * half)) &
sleep "$half"
date +%FT%T
load --filename=/dev/backup/backup --rw=read --bs=128k --iodepth=16 --runtime="$half"
wait
LC_ALL=C sar -d -f history.sa >history.sar
sadf -d history.sa -- -d >history.csv
