package rules

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

var (
	netappMounts = microsoft("NFS mount options for NetApp Files", "azure-netapp-files/performance-linux-mount-options")
	hanaOnNetApp = microsoft("HANA on NetApp Files", "sap/workloads/hana-vm-operations-netapp")
)

// onNetApp takes the user's word, or else Azure's rule that HANA's data and
// log may lie on no other NFS service. Azure Files shows itself by its name.
func (a *audit) onNetApp(volume *stack.Volume) bool {
	if share := a.host.ShareOf(volume); share != nil {
		return share.NetApp
	}
	return volume.IsNFS() && a.host.VM != nil && !onAzureFiles(volume) && slices.Contains(a.volumesOf(stack.HANA), volume)
}

func onAzureFiles(volume *stack.Volume) bool {
	server, _, _ := strings.Cut(strings.ToLower(volume.Source), ":")
	return strings.Contains(server, ".file.core.") || strings.Contains(server, ".file.storage.azure.")
}

var nfsOptions = Rule{
	ID:    "nfs-options",
	Title: "NFS under a database is mounted as its vendor asks",
	Why:   "A soft mount gives up on a slow server and can lose writes. The version and the transfer size decide locking and throughput.",
	Verdicts: "Under data or log, soft fails, and so does Azure Files. On NetApp Files, HANA's data or log fails below NFS 4.1, and " +
		"transfer sizes other than 262144 warn. nconnect only informs there, since Microsoft's framework and SAP's checks disagree.",
	Sources: []Source{manual("nfs", "5"), databaseGuide, hanaOnNetApp, netappMounts},
	check: func(a *audit) {
		for _, volume := range a.host.DatabaseVolumes() {
			if volume.IsNFS() {
				a.onMount(volume.Mount, a.judgeNFS(volume))
			}
		}
	},
}

func (a *audit) judgeNFS(volume *stack.Volume) Finding {
	version, seen := option(volume, "vers")
	if !seen {
		return unknown("the mount's own options were not seen")
	}
	finding := Finding{Status: Pass, Seen: "/proc/self/mountinfo"}
	var got, want []string
	object := func(status Status, is, wanted string) {
		finding.Status, got, want = worse(finding.Status, status), append(got, is), append(want, wanted)
	}
	holdsFiles := volume.Holds(stack.Data, stack.Log)
	if slices.Contains(volume.Options, "soft") {
		object(map[bool]Status{true: Fail, false: Warn}[holdsFiles], "soft", "hard")
	}
	if a.host.VM != nil && a.onNetApp(volume) {
		if number, _ := release(version); number < 401 && slices.Contains(a.volumesOf(stack.HANA), volume) {
			object(Fail, "vers="+version, "vers=4.1")
		}
		for _, name := range []string{"rsize", "wsize"} {
			if size := numberOption(volume, name); size != 262_144 {
				object(Warn, fmt.Sprint(name, "=", size), name+"=262144")
			}
		}
		if connections := max(1, numberOption(volume, "nconnect")); volume.HasRole("hana-data") && connections < 4 {
			object(Info, fmt.Sprint("nconnect=", connections), "nconnect=4 to 8, from SLES 12 SP5, SLES 15 SP2 or RHEL 8.4")
		}
	}
	finding.Got, finding.Want = strings.Join(got, ", "), strings.Join(want, ", ")
	switch {
	case holdsFiles && onAzureFiles(volume):
		finding.Status, finding.Got, finding.Want = Fail, "Azure Files", "managed disks or NetApp Files"
		finding.Fix = a.moveOut(volume, a.directories(volume)[0])
	case finding.Status == Pass:
		finding.Got, finding.Want = "hard, vers="+version, "the same"
	case finding.Status != Info:
		finding.Fix = fix.Remount(a.host, volume,
			fix.ByHand("Back up fstab, and write "+finding.Want+" where the share is mounted from. Another version must be switched on at the server too."))
	}
	return finding
}

var netappTable = []wantedSetting{
	atLeast("nfs:max_session_slots", Warn, 180),
	exactly("sunrpc.tcp_max_slot_table_entries", Warn, 128),
	exactly("sunrpc.tcp_slot_table_entries", Info, 128),
	atLeast("net.core.rmem_max", Warn, 16_777_216),
	atLeast("net.core.wmem_max", Warn, 16_777_216),
	atLeast("net.ipv4.tcp_rmem", Warn, 4096, 131_072, 16_777_216),
	atLeast("net.ipv4.tcp_wmem", Warn, 4096, 16_384, 16_777_216),
	atLeast("net.core.netdev_max_backlog", Warn, 300_000),
	exactly("net.ipv4.tcp_slow_start_after_idle", Warn, 0),
	exactly("net.ipv4.tcp_moderate_rcvbuf", Warn, 1),
	exactly("net.ipv4.tcp_window_scaling", Warn, 1),
	exactly("net.ipv4.tcp_sack", Warn, 1),
	exactly("net.ipv4.tcp_no_metrics_save", Info, 1),
	atLeast("net.ipv4.tcp_max_syn_backlog", Info, 8192),
	exactly("vm.swappiness", Info, 10),
}

var netappSettings = Rule{
	ID:    "netapp-settings",
	Title: "A HANA host with NetApp mounts has NetApp's kernel settings",
	Why:   "Linux's default buffers and request slots are too few to fill a NetApp volume's throughput.",
	Verdicts: "Settings on which SAP's note and the tools agree warn; the others inform. A mount counts as NetApp's if sapwood.yaml " +
		"says so, or if it holds HANA's data or log on Azure and is not Azure Files.",
	Sources: []Source{sapNote("3024346"), hanaOnNetApp, saptune},
	check: func(a *audit) {
		shares := slices.DeleteFunc(a.host.DatabaseVolumes(), func(volume *stack.Volume) bool { return !a.onNetApp(volume) })
		if len(shares) == 0 || !a.runs(stack.HANA) {
			return
		}
		if finding, applies := a.judgeSettings(netappTable, "netapp"); applies {
			a.onHost(shares, finding)
		}
	},
}
