"""Stands in for az: keeps a VM and its disks in $STATE, and notes each call in $CALLS."""
import json
import os
import re
import sys

import jmespath  # the library that az itself answers --query with

args = [{"-n": "--name"}.get(word, word) for word in sys.argv[1:]]
with open(os.environ["CALLS"], "a") as calls:
    print(json.dumps(args), file=calls)
with open(os.environ["STATE"]) as file:
    state = json.load(file)


def option(name):
    return args[args.index(name) + 1] if name in args else None


verb = " ".join(args[: next(i for i, word in enumerate(args) if word.startswith("-"))])
if verb == os.environ.get("FAIL"):
    sys.exit("refused")
vm, name = state["vm"], option("--name").split("/")[-1] if option("--name") else None
disk = next((d for d in state["disks"] if d["name"] == name), None)
attached, snapshots = vm["storageProfile"]["dataDisks"], state.setdefault("snapshots", {})
if verb == "disk create":
    state["disks"].append({"name": name, "sku": {"name": option("--sku")}, "diskSizeGB": int(option("--size-gb"))})
    if option("--source"):
        state["disks"][-1]["holds"] = snapshots[option("--source")]["holds"]
elif verb == "snapshot create":
    source = next(d for d in state["disks"] if d["name"] == option("--source"))
    snapshots.setdefault(name, {"holds": source["holds"], "completionPercent": 100})
elif verb == "disk update":
    if option("--sku"):
        if disk["sku"]["name"] == "PremiumV2_LRS" != option("--sku") or any(d["name"] == name and d.get("caching", "None") != "None" for d in attached):
            sys.exit("Azure converts no disk from Premium SSD v2, and none with a cache to it")
        disk["sku"]["name"] = option("--sku")
    for flag, key in ("--size-gb", "diskSizeGB"), ("--disk-iops-read-write", "diskIOPSReadWrite"), ("--disk-mbps-read-write", "diskMBpsReadWrite"):
        disk[key] = int(option(flag) or disk[key])
    if option("--set") == "tier=P40":
        disk.update(tier="P40", diskIOPSReadWrite=7500, diskMBpsReadWrite=250)
elif verb == "vm disk attach":
    attached.append({"name": disk["name"], "lun": int(option("--lun")), "caching": option("--caching")})
elif verb in ("vm update", "vm resize"):
    for lun, mode in re.findall(r'lun=(\d+)\]\.caching="(\w+)"', " ".join(args)):
        next(d for d in attached if d["lun"] == int(lun))["caching"] = mode
elif verb in ("vm start", "vm deallocate"):
    vm["instanceView"]["statuses"] = [{"code": "PowerState/" + ("running" if verb == "vm start" else "deallocated")}]
elif verb == "vm disk detach":
    attached[:] = [d for d in attached if d["name"] != name]
else:
    document = {"vm show": vm, "vm get-instance-view": vm, "disk list": state["disks"], "disk show": disk, "snapshot show": snapshots.get(name)}[verb]
    answer = jmespath.search(option("--query"), document)
    for line in answer if isinstance(answer, list) else [] if answer is None else [answer]:
        print(str(line).lower() if isinstance(line, bool) else line)
with open(os.environ["STATE"], "w") as file:
    json.dump(state, file)
