#!/bin/bash
# mkfs.xfs with the smallest log, few groups and no checksums, which spares seconds of emulation. The device comes last.
groups=$((3 + $(blockdev --getsize64 "${!#}") / 2 ** 40)) # none may pass 1 TiB
exec /usr/sbin/mkfs.xfs -l size=64m -d agcount=$groups -m crc=0 "$@"
