package rules

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/whatif"
)

var diskType = Rule{
	ID:    "disk-type",
	Title: "Database files lie on Premium SSD, Premium SSD v2 or Ultra Disk",
	Why:   "Standard disks guarantee neither rate nor latency, and are not supported under a production database.",
	Verdicts: "Standard HDD fails. Standard SSD fails in production and under HANA, and informs elsewhere. " +
		"A disk that holds only backups may be of any type.",
	Sources: []Source{storageGuide, databaseGuide},
	check: func(a *audit) {
		for _, disk := range a.azureDatabaseDisks() {
			finding := a.judgeType(disk)
			if finding.Status == Fail {
				finding.Fix = a.convertToPremium(disk)
			}
			a.onDisk(disk, finding)
		}
	},
}

func (a *audit) judgeType(disk *stack.Disk) Finding {
	sku, roles := disk.Attachment.Value.SKU, a.rolesOn(disk)
	if !disk.Attachment.Known {
		return unknown(disk.Attachment.Origin)
	}
	finding := Finding{Status: Pass, Got: string(sku), Want: "Premium_LRS, PremiumV2_LRS or UltraSSD_LRS", Seen: disk.Attachment.Origin}
	onlyBackups := len(roles) > 0 && !slices.ContainsFunc(roles, func(role stack.Role) bool { return role.Use() != stack.Backup })
	hana := slices.ContainsFunc(roles, func(role stack.Role) bool { return role.Database() == stack.HANA })
	switch {
	case sku.Type() == "":
		return unknown(cmp.Or(disk.Attachment.Value.Conflict, "Azure gives no disk type that sapwood knows"))
	case onlyBackups:
		finding.Want = "any type, for backups"
	case sku.Type() == stack.StandardSSD && !hana && !a.host.Production:
		finding.Status, finding.Details = Info, []string{"This is allowed outside production only."}
	case sku.Type() == stack.StandardSSD || sku.Type() == stack.StandardHDD:
		finding.Status = Fail
	}
	return finding
}

func (a *audit) convertToPremium(disk *stack.Disk) *fix.Fix {
	disks := slices.DeleteFunc(a.peers(disk), func(peer *stack.Disk) bool { return a.judgeType(peer).Status != Fail })
	change := fix.Do("Convert the disks.")
	var back []string
	var premium stack.SKU
	for _, disk := range disks {
		converted := disk.Attachment.Value
		_, redundancy, _ := strings.Cut(string(converted.SKU), "_")
		premium = stack.SKU("Premium_" + strings.ToUpper(redundancy))
		converted.SKU = premium
		change.Do = append(change.Do, fix.SetDiskType{VM: a.host.VM, Disk: converted})
		back = append(back, string(disk.Attachment.Value.SKU)+" for "+disk.Label())
	}
	runbook := fix.WithVMStopped(a.host, []fix.Step{fix.ConfirmDisks(a.host, disks)}, change, prose.List(back))
	outcome := whatif.Try(a.model, whatif.Change{Disks: diskNames(disks), SKU: premium})
	runbook.Notes = []string{"Premium SSD: " + limits.PriceText(outcome.PerMonth) + ". " + limits.Downside(outcome.Lowered)}
	return runbook
}
