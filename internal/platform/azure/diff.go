package azure

import (
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/diff"
	"sapwood/internal/model/stack"
)

func resourcePath(vm *stack.VM) string {
	if vm.ResourceGroup == "" || vm.Name == "" {
		return ""
	}
	return vm.Subscription + "/" + vm.ResourceGroup + "/" + vm.Name
}

func comparedMachine(vm *stack.VM) []diff.Property {
	accelerated := 0
	for _, nic := range vm.AcceleratedNetworking.Value {
		if nic.Accelerated {
			accelerated++
		}
	}
	share := fmt.Sprintf("%d of %d interfaces", accelerated, len(vm.AcceleratedNetworking.Value))
	return []diff.Property{{Name: "accelerated networking", Value: diff.Known(stack.Fact[string]{Value: share, Known: vm.AcceleratedNetworking.Known})}}
}

func comparedDisk(host check.Host, disk stack.Attachment) (string, []diff.Property) {
	rate := host.Model.Rate(disk).Value.Rate
	return tierTitle(host, disk) + " (" + cacheText(disk) + ")", []diff.Property{
		{Name: "type", Value: string(disk.SKU)}, {Name: "size", Value: diff.UnlessZero(disk.Size)}, {Name: "caching", Value: string(disk.Caching)},
		{Name: "limit", Value: diff.Known(stack.Fact[units.Rate]{Value: rate, Known: rate.Known()})},
		{Name: "Write Accelerator", Value: diff.Known(disk.WriteAccelerator)},
	}
}
