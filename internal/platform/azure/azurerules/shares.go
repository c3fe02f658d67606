package azurerules

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

func onAzureFiles(volume *stack.Volume) bool {
	server, _, _ := strings.Cut(strings.ToLower(volume.Source), ":")
	return strings.Contains(server, ".file.core.") || strings.Contains(server, ".file.storage.azure.")
}

// onNetAppFiles goes by Azure's rule that HANA's data and log may lie on no other NFS service.
func onNetAppFiles(a *rules.Audit, volume *stack.Volume) bool {
	return !onAzureFiles(volume) && slices.Contains(a.VolumesOf(stack.HANA), volume)
}

func judgeShare(a *rules.Audit, volume *stack.Volume) (objections []rules.Objection) {
	if volume.Holds(stack.Data, stack.Log) && onAzureFiles(volume) {
		return []rules.Objection{{Status: rules.Fail, Got: "Azure Files", Want: "managed disks or NetApp Files", Unfit: true}}
	}
	if !azurevm.Is(a.Host) || !a.OnNetApp(volume) {
		return nil
	}
	object := func(status rules.Status, got, want string) {
		objections = append(objections, rules.Objection{Status: status, Got: got, Want: want})
	}
	version, _ := rules.MountOption(volume, "vers")
	if number, _ := rules.ReleaseNumber(version); number < 401 && slices.Contains(a.VolumesOf(stack.HANA), volume) {
		object(rules.Fail, "vers="+version, "vers=4.1")
	}
	for _, name := range []string{"rsize", "wsize"} {
		if size := rules.MountNumber(volume, name); size != 262_144 {
			object(rules.Warn, fmt.Sprint(name, "=", size), name+"=262144")
		}
	}
	if connections := max(1, rules.MountNumber(volume, "nconnect")); volume.HasRole("hana-data") && connections < 4 {
		object(rules.Info, fmt.Sprint("nconnect=", connections), "nconnect=4 to 8, from SLES 12 SP5, SLES 15 SP2 or RHEL 8.4")
	}
	return objections
}
