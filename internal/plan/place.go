package plan

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/stack"
)

// Place is one VM: what it is called, and where it stands.
type Place struct {
	Name, ResourceGroup, Subscription string
	// Region is Azure's short name, such as westeurope.
	Region string
	// Zone is empty for a VM outside the zones, as in an availability set.
	Zone, AvailabilitySet string
}

// The regions with Premium SSD v2, from Microsoft's disks-deploy-premium-v2 page.
var (
	// zoneless regions have no zones, and offer it to any VM.
	zoneless = strings.Fields(`australiacentral2 australiasoutheast brazilsoutheast canadaeast germanynorth northcentralus
		norwaywest southindia switzerlandwest taiwannorth ukwest usgovarizona westcentralus westus`)
	// anyVM regions offer it inside and outside their zones.
	anyVM = strings.Fields(`australiaeast brazilsouth eastasia francecentral germanywestcentral italynorth koreacentral
		mexicocentral newzealandnorth norwayeast polandcentral southafricanorth southeastasia spaincentral swedencentral switzerlandnorth`)
	// zonesOnly regions offer it to a VM in a zone.
	zonesOnly = strings.Fields(`canadacentral centralindia centralus chinanorth3 eastus eastus2 indonesiacentral israelcentral
		japaneast japanwest malaysiawest northeurope southcentralus uaenorth uksouth usgovvirginia westeurope westus2 westus3`)
)

// HasZones is false for the regions that are known to have none.
func HasZones(region string) bool { return !slices.Contains(zoneless, region) }

func (p Place) regionKnown() bool {
	return slices.Contains(slices.Concat(zoneless, anyVM, zonesOnly), p.Region)
}

func (p Place) String() string {
	switch {
	case p.Zone != "":
		return p.Region + ", zone " + p.Zone
	case p.AvailabilitySet != "":
		return p.Region + ", availability set " + p.AvailabilitySet
	}
	return p.Region + ", no zone"
}

// forbids says why the place does not allow a disk type, or returns "". In a
// region that is not on the lists, the user's asking for the type counts.
func (p Place) forbids(sku stack.SKU, asked bool) string {
	switch {
	case !sku.Provisioned():
		return ""
	case p.AvailabilitySet != "" && (sku == stack.UltraDisk || HasZones(p.Region)):
		return "it is not offered in an availability set in " + p.Region
	case !p.regionKnown() && !asked:
		return fmt.Sprintf("sapwood does not know whether %s has it; name it in --disk-types if so", p.Region)
	case p.Zone == "" && slices.Contains(zonesOnly, p.Region), p.Zone == "" && sku == stack.UltraDisk && slices.Contains(anyVM, p.Region):
		return "in " + p.Region + " it needs a VM in a zone"
	}
	return ""
}

// AllTypes are the disk types that a plan weighs.
var AllTypes = []stack.SKU{stack.PremiumSSD, stack.PremiumSSDv2, stack.UltraDisk}

// TypeWords are the disk types as --disk-types names them.
var TypeWords = map[stack.SKU]string{stack.PremiumSSD: "premium", stack.PremiumSSDv2: "v2", stack.UltraDisk: "ultra"}

// types returns the wanted disk types that every place allows, and a sentence on each other.
func (n Needs) types() (allowed []stack.SKU, leftOut []string) {
	for _, sku := range AllTypes {
		asked := slices.Contains(n.Types, sku)
		if len(n.Types) > 0 && !asked {
			continue
		}
		if i := slices.IndexFunc(n.Places, func(p Place) bool { return p.forbids(sku, asked) != "" }); i >= 0 {
			leftOut = append(leftOut, fmt.Sprintf("%s is left out: %s.", sku.Title(), n.Places[i].forbids(sku, asked)))
		} else {
			allowed = append(allowed, sku)
		}
	}
	return allowed, leftOut
}
