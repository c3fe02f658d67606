package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/pflag"

	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/vsphere/vsan"
	"sapwood/internal/report/planreport"
)

// vsanPlanFlags are those of "plan --platform vsan".
type vsanPlanFlags struct {
	vsan.Request
	architecture, favour, backupTo choice
}

// These flags mean something on one platform only.
var (
	onlyVSANFlags  = strings.Fields("architecture failures hosts vms favour backup-to backup-mibps nfs-mibps")
	onlyAzureFlags = strings.Fields("grow hadr vm vcpus disk-types region zone availability-set resource-group subscription")
	speedFlags     = strings.Fields("iops mibps log-iops log-mibps log-latency from")
)

func (f *vsanPlanFlags) addTo(flags *pflag.FlagSet) {
	f.architecture, f.favour = choice{"osa", []string{"osa", "esa"}}, choice{"speed", []string{"speed", "capacity"}}
	f.backupTo = choice{"vsan", []string{"vsan", "nfs"}}
	flags.Var(&f.architecture, "architecture", "vSAN: the cluster's")
	flags.IntVar(&f.Failures, "failures", 1, "vSAN: `N` hosts may fail, 1 to 3")
	flags.IntVar(&f.Hosts, "hosts", 0, "vSAN: the cluster has `N` hosts")
	flags.IntVar(&f.VMs, "vms", 1, "vSAN: capacity for `N` equal VMs")
	flags.Var(&f.favour, "favour", "vSAN: in the policies")
	flags.Var(&f.backupTo, "backup-to", "vSAN: where backups go")
	flags.Var(newParsedFlag(&f.ToVSAN, "N", "", parsePlannedSpeed), "backup-mibps", "vSAN: measured MiB/s of a backup to it")
	flags.Var(newParsedFlag(&f.ToNFS, "N", "", parsePlannedSpeed), "nfs-mibps", "vSAN: and of one to NFS")
}

func (a *session) planVSAN(s site, f *planFlags) (result planreport.Result, err error) {
	request := f.vsan.Request
	request.Name = cmp.Or(f.place.Name, strings.ToLower(f.needs.SID)+"-db")
	request.Architecture = stack.Architecture(strings.ToUpper(f.vsan.architecture.value))
	request.SaveSpace, request.BackupOnNFS = f.vsan.favour.value == "capacity", f.vsan.backupTo.value == "nfs"
	switch {
	case request.Failures < 1 || request.Failures > 3:
		return result, misuse("--failures takes 1, 2 or 3: with none, one broken device loses the database")
	case f.set.Changed("hosts") && (request.Hosts < 1 || request.Hosts > 64):
		return result, misuse("--hosts takes 1 to 64")
	case request.VMs < 1 || request.VMs > 256:
		return result, misuse("--vms takes 1 to 256")
	case f.emit.value != "" && f.emit.value != "host":
		return result, misuse("--emit %s is for Azure; on vSAN there is --emit host", f.emit.value)
	case f.set.Changed("memory") && f.database.value != string(stack.HANA):
		return result, misuse("on vSAN, --memory sizes only HANA's volumes")
	}
	if result.Plan, result.Side, err = vsan.Plan(s.catalog, f.sizedNeeds(), request); err != nil {
		return result, err
	}
	if !f.set.Changed("architecture") {
		result.Needs = append(result.Needs, plan.Remark{Text: "OSA is assumed: on vSAN 8, look up whether the cluster is ESA."})
	}
	return result, nil
}
