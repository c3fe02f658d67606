package azurerules

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/whatif"
)

var diskType = rules.Rule{
	ID:    "disk-type",
	Title: "Database files lie on Premium SSD, Premium SSD v2 or Ultra Disk",
	Why:   "Standard disks guarantee neither rate nor latency, and are not supported under a production database.",
	Verdicts: "Standard HDD fails. Standard SSD fails in production and under HANA, and informs elsewhere. " +
		"A disk that holds only backups may be of any type.",
	Sources: []rules.Source{storageGuide, rules.DatabaseGuide},
	Check: func(a *rules.Audit) {
		for _, disk := range databaseDisks(a) {
			finding := judgeType(a, disk)
			if finding.Status == rules.Fail {
				finding.Fix = convertToPremium(a, disk)
			}
			a.OnDisk(disk, finding)
		}
	},
}

func judgeType(a *rules.Audit, disk *stack.Disk) rules.Finding {
	sku, roles := azurevm.Behind(disk).SKU, a.RolesOn(disk)
	if !disk.Attachment.Known {
		return rules.NotSeen(disk.Attachment.Origin)
	}
	finding := rules.Finding{Status: rules.Pass, Got: string(sku), Want: "Premium_LRS, PremiumV2_LRS or UltraSSD_LRS", Seen: disk.Attachment.Origin}
	onlyBackups := len(roles) > 0 && lists.All(roles, func(role stack.Role) bool { return role.Use() == stack.Backup })
	strict := slices.ContainsFunc(roles, func(role stack.Role) bool { return guidanceFor[role.Database()].noStandardSSD })
	switch {
	case sku.Type() == "":
		return rules.NotSeen(cmp.Or(azurevm.Behind(disk).Conflict, "Azure gives no disk type that sapwood knows"))
	case onlyBackups:
		finding.Want = "any type, for backups"
	case sku.Type() == azurevm.StandardSSD && !strict && !a.Host.InProduction():
		finding.Status, finding.Details = rules.Info, []string{"This is allowed outside production only."}
	case sku.Type() == azurevm.StandardSSD || sku.Type() == azurevm.StandardHDD:
		finding.Status = rules.Fail
	}
	return finding
}

func convertToPremium(a *rules.Audit, disk *stack.Disk) *fix.Fix {
	disks := slices.DeleteFunc(a.Peers(disk), func(peer *stack.Disk) bool { return judgeType(a, peer).Status != rules.Fail })
	change := fix.Do("Convert the disks.")
	var back []string
	var premium azurevm.SKU
	for _, disk := range disks {
		converted := azurevm.Behind(disk)
		_, redundancy, _ := strings.Cut(string(converted.SKU), "_")
		premium = azurevm.SKU("Premium_" + strings.ToUpper(redundancy))
		converted.SKU = premium
		change.Do = append(change.Do, azurefix.SetDiskType{VM: a.Host.VM, Disk: converted})
		back = append(back, string(azurevm.Behind(disk).SKU)+" for "+disk.Label())
	}
	runbook := azurefix.WithVMStopped(a.Site(), []fix.Step{azurefix.ConfirmDisks(a.Host, disks)}, change, prose.List(back))
	outcome := whatif.Try(a.Model, whatif.Change{Disks: rules.DiskNames(disks), SKU: premium})
	runbook.Notes = []string{"Premium SSD: " + limits.PriceText(outcome.PerMonth) + ". " + limits.Downside(outcome.Lowered)}
	return runbook
}
