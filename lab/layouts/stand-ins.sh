#!/bin/bash
# The programs that fixes call and the guest lacks. Each notes its call in
# /run/calls, and az attaches the disks that Guest.Offer holds ready.

mkdir -p /usr/sap/hostctrl/exe /run/systemd/system
cat >/usr/local/bin/stand-in <<'SCRIPT'
#!/bin/bash
call="${0##*/} $*"
echo "$call" >>/run/calls
if [[ $call =~ ^az\ vm\ disk\ attach\ .*--lun\ ([0-9]+) ]]; then
	/lab/scan.sh "0:${BASH_REMATCH[1]}"
fi
SCRIPT
chmod +x /usr/local/bin/stand-in
for program in /usr/local/bin/{az,systemctl} /usr/sap/hostctrl/exe/saphostctrl; do
	ln -s /usr/local/bin/stand-in "$program"
done
