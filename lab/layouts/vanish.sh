#!/bin/bash
# Usage: vanish.sh DISK ATTRIBUTE COMMAND...
# Stops the command where it opens a disk's attribute, deletes the disk, and lets it go on.
: >/tmp/stop
strace --follow-forks --quiet=all --output=/tmp/stop --trace=openat --trace-path="/sys/class/block/$1/$2" \
	--inject=openat:signal=STOP:when=1 "${@:3}" &
until grep -q 'stopped by SIGSTOP' /tmp/stop; do
	kill -0 $!
	sleep 0.2
done
echo 1 >"/sys/class/block/$1/device/delete"
kill -CONT "$(awk '{ print $1; exit }' /tmp/stop)"
wait $!
