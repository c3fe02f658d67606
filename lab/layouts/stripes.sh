#!/bin/bash
# Volumes of 1 to 4 stripes, in one group for each cache mode.
group None 0 1 2 3
group ReadOnly 4 5 6 7
for vg in None ReadOnly; do
	lvcreate -q --name s1 -L 4g $vg
	lvcreate -q --name s2 -L 4g --stripes 2 --stripesize 64k $vg
	lvcreate -q --name s3 -L 4g --stripes 3 --stripesize 128k $vg
	lvcreate -q --name s4 -L 4g --stripes 4 --stripesize 32k $vg
done
