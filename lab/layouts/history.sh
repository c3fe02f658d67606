#!/bin/bash
# A data volume and a backup volume, each on two disks of its own.
group data 0 1
group backup 2 3
volume data/data /sybase/AS1/sapdata_1 -L 4g --stripes 2 --stripesize 64k
volume backup/backup /sybase/AS1/backups -L 4g --stripes 2 --stripesize 64k
