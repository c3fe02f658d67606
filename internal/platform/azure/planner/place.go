package planner

import (
	"fmt"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// hasZones is false for the regions that are known to have none.
func hasZones(region string) bool {
	listed, known := catalog.RegionNamed(region)
	return !known || listed.HasZones
}

// regionOffer says where the place's region has a provisioned disk type, if the region is listed.
func regionOffer(p plan.Place, sku azurevm.SKU) (catalog.Offer, bool) {
	region, known := catalog.RegionNamed(p.Region)
	if sku == azurevm.UltraDisk {
		return region.Ultra, known
	}
	return region.PremiumV2, known
}

// forbids says why the place does not allow a disk type, or returns "". In a
// region that is not on the lists, the user's asking for the type counts.
func forbids(p plan.Place, sku azurevm.SKU, asked bool) string {
	region, _ := catalog.RegionNamed(p.Region)
	switch offer, listed := regionOffer(p, sku); {
	case !sku.Provisioned():
	case p.Set != "" && (sku == azurevm.UltraDisk || !region.V2InSets()):
		return "it is not offered in an availability set in " + p.Region
	case !listed && !asked:
		return fmt.Sprintf("sapwood does not know whether %s has it; name it in --disk-types if so", p.Region)
	case !listed:
	case offer == catalog.Offer{}:
		return "Microsoft does not list it for " + p.Region
	case p.Zone == "" && !offer.OutsideZones:
		return "in " + p.Region + " it needs a VM in a zone"
	case p.Zone != "" && offer.Zones == 0:
		return "in " + p.Region + " it needs a VM outside the zones"
	}
	return ""
}

// allZones is how many zones a region with zones has.
const allZones = 3

// scarceTypes warns of each of the sets' types that only some zones of a region have.
func scarceTypes(n plan.Needs, sets []Set) (warnings []string) {
	for _, set := range sets {
		for _, place := range n.Places {
			offer, _ := regionOffer(place, set.Disk.SKU)
			text := fmt.Sprintf("Only %d of the zones of %s can have %s, and their numbers differ by subscription: check with az vm list-skus before you create a VM.",
				offer.Zones, place.Region, set.Disk.SKU.Title())
			if set.Disk.SKU.Provisioned() && place.Zone != "" && offer.Zones > 0 && offer.Zones < allZones {
				warnings = lists.AppendNew(warnings, text)
			}
			if set.Disk.SKU.Provisioned() && place.Set != "" {
				warnings = lists.AppendNew(warnings, "Premium SSD v2 in an availability set needs the subscription's feature "+catalog.V2SetFeature+": register it first.")
			}
		}
	}
	return warnings
}

// allTypes are the disk types that a plan weighs.
var allTypes = []azurevm.SKU{azurevm.PremiumSSD, azurevm.PremiumSSDv2, azurevm.UltraDisk}

// wordForType are the disk types as --disk-types names them.
var wordForType = map[azurevm.SKU]string{azurevm.PremiumSSD: "premium", azurevm.PremiumSSDv2: "v2", azurevm.UltraDisk: "ultra"}

// allowedTypes returns the wanted disk types that every place allows, and a sentence on each other.
func allowedTypes(n plan.Needs) (allowed []azurevm.SKU, leftOut []string) {
	for _, sku := range allTypes {
		asked := slices.Contains(n.Types, string(sku))
		if len(n.Types) > 0 && !asked {
			continue
		}
		if i := slices.IndexFunc(n.Places, func(p plan.Place) bool { return forbids(p, sku, asked) != "" }); i >= 0 {
			leftOut = append(leftOut, fmt.Sprintf("%s is left out: %s.", sku.Title(), forbids(n.Places[i], sku, asked)))
		} else {
			allowed = append(allowed, sku)
		}
	}
	return allowed, leftOut
}
