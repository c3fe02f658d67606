#!/bin/bash
# Ten volumes of three disks each.

for n in {1..10}; do
	group "vg_sapdata$n" $((3 * n - 3)) $((3 * n - 2)) $((3 * n - 1))
	volume "vg_sapdata$n/lv_sapdataAS1_$n" "/sybase/AS1/sapdata_$n" -L 30g -i 3 -I 128k
done
