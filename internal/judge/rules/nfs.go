package rules

import (
	"slices"
	"strings"

	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

var (
	netappMounts = Microsoft("NFS mount options for NetApp Files", "azure-netapp-files/performance-linux-mount-options")
	// NetAppGuide is Microsoft's for HANA.
	NetAppGuide = Microsoft("HANA on NetApp Files", "sap/workloads/hana-vm-operations-netapp")
)

// OnNetApp takes the user's word, or else a platform's.
func (a *Audit) OnNetApp(volume *stack.Volume) bool {
	if share := a.Host.ShareOf(volume); share != nil {
		return share.NetApp
	}
	return volume.IsNFS() && a.platform.OnNetApp != nil && a.platform.OnNetApp(a, volume)
}

// Objection is one thing that is wrong with a share.
type Objection struct {
	Status    Status
	Got, Want string
	// Unfit is true if no option helps, so that the files must move.
	Unfit bool
}

var nfsOptions = Rule{
	ID:    "nfs-options",
	Title: "NFS under a database is mounted as its vendor asks",
	Why:   "A soft mount gives up on a slow server and can lose writes. The version and the transfer size decide locking and throughput.",
	Verdicts: "Under data or log, soft fails, and so does Azure Files. On NetApp Files, HANA's data or log fails below NFS 4.1, and " +
		"transfer sizes other than 262144 warn. nconnect only informs there, since Microsoft's framework and SAP's checks disagree. " +
		"On Azure, Db2's data or log fails below NFS 4.1 or without sync, and where the rest of them lies on disks.",
	Sources: []Source{ManPage("nfs", "5"), DatabaseGuide, NetAppGuide, Db2Guide, netappMounts},
	Check: func(a *Audit) {
		for _, volume := range a.Host.DatabaseVolumes() {
			if volume.IsNFS() {
				a.OnMount(volume.Mount, a.judgeNFS(volume))
			}
		}
	},
}

func (a *Audit) judgeNFS(volume *stack.Volume) Finding {
	version, seen := MountOption(volume, "vers")
	if !seen {
		return NotSeen("the mount's own options were not seen")
	}
	finding := Finding{Status: Pass, Seen: a.Host.SeenIn("/proc/self/mountinfo")}
	var objections []Objection
	if slices.Contains(volume.Options, "soft") {
		objections = []Objection{{Status: Warn, Got: "soft", Want: "hard"}}
		if volume.Holds(stack.Data, stack.Log) {
			objections[0].Status = Fail
		}
	}
	for _, platform := range a.Set.platforms {
		if platform.JudgeShare != nil {
			objections = append(objections, platform.JudgeShare(a, volume)...)
		}
	}
	var got, want, drop, add []string
	for _, objection := range objections {
		if objection.Unfit {
			finding.Status, finding.Got, finding.Want = objection.Status, objection.Got, objection.Want
			finding.Change, finding.Advice = a.MoveOut(volume, a.Directories(volume)[0])
			return finding
		}
		finding.Status, got, want = Worse(finding.Status, objection.Status), append(got, objection.Got), append(want, objection.Want)
		if objection.Status != Info {
			drop, add = append(drop, objection.Got), append(add, objection.Want)
		}
	}
	finding.Got, finding.Want = strings.Join(got, ", "), strings.Join(want, ", ")
	switch {
	case finding.Status == Pass:
		finding.Got, finding.Want = "hard, vers="+version, "the same"
	case finding.Status != Info:
		finding.Change = change.Remount(volume, "Mount "+volume.Mount+" with "+strings.Join(add, ",")+".",
			fix.ByHand("Back up fstab, and write "+finding.Want+" where "+volume.Mount+" is mounted from. Another version must be switched on at the server too."),
			fix.ByHand("Write "+finding.Got+" for "+volume.Mount+" again."), drop, add)
	}
	return finding
}
