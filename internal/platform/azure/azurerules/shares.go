package azurerules

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

const needsNFS41 = "This database's data and log are supported only on NFS 4.1."

func onAzureFiles(volume *stack.Volume) bool {
	server, _, _ := strings.Cut(strings.ToLower(volume.Source), ":")
	return strings.Contains(server, ".file.core.") || strings.Contains(server, ".file.storage.azure.")
}

// onNetAppFiles goes by Azure's rule that HANA's data and log may lie on no other NFS service.
func onNetAppFiles(a *rules.Audit, volume *stack.Volume) bool {
	return !onAzureFiles(volume) && slices.Contains(a.VolumesOf(catalog.HANA), volume)
}

// judgeStrictShare has the demands of the databases with strictNFS.
func judgeStrictShare(a *rules.Audit, volume *stack.Volume) (objections []rules.Objection) {
	directories := a.Directories(volume, stack.Data, stack.Log)
	i := slices.IndexFunc(directories, func(d stack.Directory) bool { return guidanceFor[d.Role.Database()].strictNFS })
	if i < 0 {
		return nil
	}
	for _, use := range []stack.Use{stack.Data, stack.Log} {
		for _, other := range a.Host.VolumesOf(directories[i].SID, stack.RoleOf(directories[i].Role.Database(), use)) {
			if other.Device != nil && !a.Misplaced(other) {
				return []rules.Objection{{Status: rules.Fail, Got: "NFS, with " + other.Mount + " on disks", Want: "data and log on one kind of storage", Unfit: true,
					Why: "Microsoft supports this database on NFS only if both its data and its log are there."}}
			}
		}
	}
	version, _ := rules.MountOption(volume, "vers")
	if number, _ := stack.ReleaseNumber(version); number < 401 {
		objections = append(objections, rules.Objection{Status: rules.Fail, Got: "vers=" + version, Want: "vers=4.1", Why: needsNFS41})
	}
	if !slices.Contains(volume.Options, "sync") {
		objections = append(objections, rules.Objection{Status: rules.Fail, Got: "async", Want: "sync", Why: "Microsoft asks for the option sync under this database."})
	}
	return objections
}

func judgeShare(a *rules.Audit, volume *stack.Volume) (objections []rules.Objection) {
	if volume.Holds(stack.Data, stack.Log) && onAzureFiles(volume) {
		return []rules.Objection{{Status: rules.Fail, Got: "Azure Files", Want: "managed disks or NetApp Files", Unfit: true,
			Why: "Azure Files is not supported for a database's data or log."}}
	}
	if !azurevm.Is(a.Host) {
		return nil
	}
	if objections = judgeStrictShare(a, volume); !a.OnNetApp(volume) {
		return objections
	}
	object := func(status rules.Status, got, want, why string) {
		objections = append(objections, rules.Objection{Status: status, Got: got, Want: want, Why: why})
	}
	version, _ := rules.MountOption(volume, "vers")
	if number, _ := stack.ReleaseNumber(version); number < 401 && slices.Contains(a.VolumesOf(catalog.HANA), volume) {
		object(rules.Fail, "vers="+version, "vers=4.1", needsNFS41)
	}
	for _, name := range []string{"rsize", "wsize"} {
		if size := rules.MountNumber(volume, name); size != 262_144 {
			object(rules.Warn, fmt.Sprint(name, "=", size), name+"=262144", "NetApp Files reaches its best throughput with transfers of 256 KiB.")
		}
	}
	if connections := max(1, rules.MountNumber(volume, "nconnect")); volume.HasRole("hana-data") && connections < 4 {
		object(rules.Info, fmt.Sprint("nconnect=", connections), "nconnect=4 to 8, from SLES 12 SP5, SLES 15 SP2 or RHEL 8.4",
			"Several connections carry more throughput than one.")
	}
	return objections
}
