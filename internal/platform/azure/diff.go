package azure

import (
	"fmt"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/diff"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

func resourcePath(vm *stack.VM) string {
	if azurevm.Of(vm).ResourceGroup == "" || vm.Name == "" {
		return ""
	}
	return azurevm.Of(vm).Subscription + "/" + azurevm.Of(vm).ResourceGroup + "/" + vm.Name
}

func comparedMachine(vm *stack.VM) []diff.Property {
	nics := azurevm.Of(vm).AcceleratedNetworking
	share := fmt.Sprintf("%d of %d interfaces", len(nics.Value)-len(lists.Filter(nics.Value, isSlow)), len(nics.Value))
	return []diff.Property{{Name: "accelerated networking", Value: diff.Known(stack.Fact[string]{Value: share, Known: nics.Known})}}
}

func comparedDisk(host check.Host, listed stack.Attachment) (string, []diff.Property) {
	disk, rate := azurevm.DiskOf(listed), host.Model.Rate(listed).Value.Rate
	return tierTitle(host, disk) + " (" + cacheText(disk) + ")", []diff.Property{
		{Name: "type", Value: string(disk.SKU)}, {Name: "size", Value: diff.UnlessZero(disk.Size)}, {Name: "caching", Value: string(disk.Caching)},
		{Name: "limit", Value: diff.Known(stack.Fact[units.Rate]{Value: rate, Known: rate.Known()})},
		{Name: "Write Accelerator", Value: diff.Known(disk.WriteAccelerator)},
	}
}
