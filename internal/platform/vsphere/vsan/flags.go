package vsan

import (
	"cmp"
	"strings"

	"github.com/spf13/pflag"

	"sapwood/internal/plan"
	"sapwood/internal/plan/flagvalue"
	"sapwood/internal/platform/vsphere/vspherevm"
)

// Platform is "plan --platform vsan".
var Platform = plan.Platform{
	Word: "vsan", Title: "vSAN", Open: open,
	Refuses: []plan.Refused{{
		Flags: strings.Fields("grow hadr vm vcpus disk-types region zone availability-set resource-group subscription"),
		Why:   "is for a cloud, and does not go with --platform vsan",
	}, {
		Flags: strings.Fields("iops mibps log-iops log-mibps log-latency backup-window from"),
		Why:   "cannot be planned for on vSAN, which publishes no ceiling: measure with sapwood bench",
	}},
}

func open(flags *pflag.FlagSet) func(plan.Request) (*plan.Plan, error) {
	var request Request
	architecture, favour, backupTo := flagvalue.OneOf("osa", "esa"), flagvalue.OneOf("speed", "capacity"), flagvalue.OneOf("vsan", "nfs")
	flags.Var(&architecture, "architecture", "vSAN: the cluster's")
	flags.IntVar(&request.Failures, "failures", 1, "vSAN: `N` hosts may fail, 1 to 3")
	flags.IntVar(&request.Hosts, "hosts", 0, "vSAN: the cluster has `N` hosts")
	flags.IntVar(&request.VMs, "vms", 1, "vSAN: capacity for `N` equal VMs")
	flags.Var(&favour, "favour", "vSAN: in the policies")
	flags.Var(&backupTo, "backup-to", "vSAN: where backups go")
	flags.Var(flagvalue.New(&request.ToVSAN, "N", "", flagvalue.Speed), "backup-mibps", "vSAN: measured MiB/s of a backup to it")
	flags.Var(flagvalue.New(&request.ToNFS, "N", "", flagvalue.Speed), "nfs-mibps", "vSAN: and of one to NFS")

	return func(asked plan.Request) (*plan.Plan, error) {
		request.Name = cmp.Or(asked.Place.Name, strings.ToLower(asked.Needs.SID)+"-db")
		request.Architecture = vspherevm.Architecture(strings.ToUpper(architecture.Value))
		request.SaveSpace, request.BackupOnNFS = favour.Value == "capacity", backupTo.Value == "nfs"
		switch {
		case request.Failures < 1 || request.Failures > 3:
			return nil, plan.Misuse("--failures takes 1, 2 or 3: with none, one broken device loses the database")
		case flags.Changed("hosts") && (request.Hosts < 1 || request.Hosts > 64):
			return nil, plan.Misuse("--hosts takes 1 to 64")
		case request.VMs < 1 || request.VMs > 256:
			return nil, plan.Misuse("--vms takes 1 to 256")
		case asked.Needs.Memory > 0 && asked.Needs.Layout.FromMemory == nil:
			return nil, plan.Misuse("on vSAN, --memory sizes only HANA's volumes")
		}
		p, _, err := Plan(asked.Figures, asked.Needs, request)
		if err == nil && !flags.Changed("architecture") {
			p.Needs = append(p.Needs, plan.Remark{Text: "OSA is assumed: on vSAN 8, look up whether the cluster is ESA."})
		}
		return p, err
	}
}
