package assemble

import (
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// databaseOf names the VM's one database, from the firmest sign that is
// particular to it. Signs of one rank that disagree name none.
func databaseOf(host *stack.Host, hints []nameHint) stack.Database {
	var byInstance, byMounts, byDisks, byTag []stack.Database
	for _, instance := range host.Instances {
		byInstance = append(byInstance, instance.Kind)
	}
	for _, volume := range host.Volumes {
		if volume.Holds() {
			byInstance = append(byInstance, volume.Directories[0].Role.Database())
		} else if stack.Within(volume.Mount, "/db2") || stack.Within(volume.Mount, "/sapdb") {
			byMounts = append(byMounts, "")
		}
	}
	for _, hint := range hints {
		if hint.database != "" {
			byDisks = append(byDisks, hint.database)
		}
	}
	if host.VM.Database.Known {
		byTag = append(byTag, host.VM.Database.Value)
	}
	ranks := [][]stack.Database{byInstance, byMounts, byDisks}
	// The servers around a database often bear its name.
	if !host.HasOtherJob() {
		ranks = append(ranks, byTag, databasesInNames(host), suggestedDatabases(host, hints))
	}
	for _, named := range ranks {
		if slices.Sort(named); len(slices.Compact(named)) == 1 {
			return named[0]
		} else if len(named) > 0 {
			return ""
		}
	}
	return ""
}

func databasesInNames(host *stack.Host) []stack.Database {
	names := []string{host.VM.Name}
	for _, disk := range host.Disks {
		names = append(names, disk.Attachment.Value.Name)
	}
	return stack.DatabasesIn(strings.Join(names, " "))
}

// suggestedDatabases holds the signs that count only where no product is spelt out.
func suggestedDatabases(host *stack.Host, hints []nameHint) []stack.Database {
	var suggested []stack.Database
	if slices.ContainsFunc(hints, func(hint nameHint) bool { return hint.redo }) {
		suggested = append(suggested, stack.Oracle)
	}
	// In "bwhdb01" the H may end a SID, so it takes HANA's shared volume too.
	if strings.Contains(strings.ToLower(host.VM.Name), "hdb") && slices.ContainsFunc(hints, func(hint nameHint) bool { return hint.use == stack.Shared }) {
		suggested = append(suggested, stack.HANA)
	}
	return suggested
}
