package fix

import (
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/stack"
)

// WindowsServices is the Control of a database that runs on Windows only. Its actions cover all of the host's instances.
type WindowsServices interface {
	// Precautions are what a person sees to before the host goes down.
	Precautions() string
	// Note saves what Start must know, while all still runs.
	Note() []Action
}

// NoteFile is where a runbook keeps a list over a restart of Windows.
func NoteFile(name string) string { return `"$env:ProgramData\sapwood-` + name + `.txt"` }

// OnWindows also holds for a host whose system was not seen, if its database runs on no other.
func (s Site) OnWindows() bool {
	if s.OS.Family != "" {
		return s.OS.Family == stack.Windows
	}
	return len(wholeHost(s).windowsServices()) > 0
}

func (o outage) windowsServices() []WindowsServices {
	var all []WindowsServices
	for _, system := range o.systems() {
		if services, ok := system.control.(WindowsServices); ok {
			all = lists.AppendNew(all, services)
		}
	}
	return all
}

var (
	// The cluster's service is disabled on a host that has the feature, but is no node.
	findCluster = []Action{
		Script("$service = Get-Service -Name ClusSvc -ErrorAction SilentlyContinue"),
		Script("$isNode = $service -and $service.StartType -ne 'Disabled'"),
	}
	// A drain moves only the cluster's own groups here, since the guard has found no other.
	pauseNode = slices.Concat(findCluster, []Action{
		Script("$groups = if ($isNode) { Get-ClusterGroup | Where-Object { $_.OwnerNode.Name -eq $env:COMPUTERNAME } }"),
		RefuseIf("$groups | Where-Object { -not $_.IsCoreGroup -and $_.State -ne 'Offline' }", "A cluster role still runs on this node."),
		Script("$others = if ($isNode) { Get-ClusterNode | Where-Object Name -ne $env:COMPUTERNAME }"),
		RefuseIf("$others | Where-Object State -ne 'Up'", "Another node is not up: the cluster may lose its quorum."),
		Script("if ($isNode) { Suspend-ClusterNode -Name $env:COMPUTERNAME -Drain -Wait }"),
	})
	resumeNode = slices.Concat(findCluster, []Action{Script("if ($isNode) { Resume-ClusterNode -Name $env:COMPUTERNAME -Failback NoFailback }")})

	// findDrives lists drive letters and mounted folders.
	findDrives  = Script("$drives = @((Get-Partition).AccessPaths) -match '^[A-Z]:'")
	soundSpaces = RefuseIf("Get-VirtualDisk | Where-Object HealthStatus -in 'Warning', 'Unhealthy'", "A disk of Storage Spaces is not healthy.")
	noteDrives  = []Action{soundSpaces, findDrives, Script("Set-Content -LiteralPath " + NoteFile("drives") + " -Value $drives -Encoding UTF8")}
	drivesBack  = []Action{
		soundSpaces, findDrives,
		Script("$missing = Get-Content -LiteralPath " + NoteFile("drives") + " | Where-Object { $_ -notin $drives }"),
		Script("if ($missing) { throw (%s + $missing) }", Text("These drives are not back: ")),
	}
)

// restartWindows is Stop and Start for Windows. It moves no cluster role itself, as no runbook does a takeover.
func (o outage) restartWindows() (before, after []Step) {
	first := "Stop the SAP system, unless another node is to serve it meanwhile. In a failover cluster, move this node's roles to another."
	note := Do("Confirm that Storage Spaces is healthy, and note what must come back.", noteDrives...)
	services := o.windowsServices()
	for _, database := range services {
		first += " " + database.Precautions()
		note.Do = slices.Concat(note.Do, database.Note())
	}
	before = []Step{ByHand(first), note, Do("If the host is a cluster's node, confirm that it has no role left, and pause it.", pauseNode...)}
	after = []Step{Do("Confirm that Storage Spaces is healthy, and that every drive is back.", drivesBack...)}

	if len(services) > 0 {
		before = append(before, Do("Stop the database.", o.each(Control.Stop)...))
		after = append(after, Do("Start the database.", o.each(Control.Start)...))
	}
	if len(services) == 0 || slices.ContainsFunc(o.databases, o.lacksServices) {
		before = append(before, ByHand("Stop every database that still runs, and all else that uses the disks."))
		after = append(after, ByHand("Start what you stopped by hand, the database first."))
	}
	return before, append(after,
		Do("If the host is a cluster's node, resume it. Its roles stay where they are.", resumeNode...),
		Do("See that any replica has caught up, and start the SAP system. Then export the VM and check again."))
}

func (o outage) lacksServices(directory stack.Directory) bool {
	_, ok := o.host.Controls[directory.Role.Database()].(WindowsServices)
	return !ok
}
