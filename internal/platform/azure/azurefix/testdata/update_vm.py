"""Prints the data disks that "az vm update" would send for the --set options among its arguments."""
import json
import sys

from azure.cli.command_modules.vm.operations.vm import convert_show_result_to_snake_case
from azure.cli.core.commands.arm import set_properties

disks = [
    {"lun": 3, "caching": "ReadOnly"},
    {"lun": 0, "caching": "ReadWrite", "writeAcceleratorEnabled": True, "deleteOption": "Delete"},
]
vm = {"storageProfile": {"dataDisks": disks}}
for option, value in zip(sys.argv, sys.argv[1:]):
    if option == "--set":
        set_properties(vm, value, False)
print(json.dumps(convert_show_result_to_snake_case(vm)["storage_profile"]["data_disks"], sort_keys=True))
