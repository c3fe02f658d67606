package assemble

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// databaseOf names the VM's one database, from the firmest sign that is
// particular to it. Signs of one rank that disagree name none.
func (v Vendors) databaseOf(host *stack.Host, hints []nameHint) stack.Database {
	v = v.on(host)
	var byInstance, byDisks, byTag []stack.Database
	for _, instance := range host.Instances {
		byInstance = append(byInstance, instance.Kind)
	}
	for _, volume := range host.Volumes {
		if volume.Holds() {
			byInstance = append(byInstance, volume.Directories[0].Role.Database())
		}
	}
	for _, hint := range hints {
		if hint.database != "" {
			byDisks = append(byDisks, hint.database)
		}
	}
	if host.Labels.Database.Known {
		byTag = append(byTag, host.Labels.Database.Value)
	}
	ranks := [][]stack.Database{byInstance, byDisks}
	// The servers around a database often bear its name.
	if len(byInstance)+len(byDisks) == 0 && (!host.HasOtherJob() || host.DatabaseSign() != "") {
		ranks = append(ranks, byTag, v.databasesInNames(host), v.suggestedDatabases(host, hints))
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

func (v Vendors) databasesInNames(host *stack.Host) []stack.Database {
	names := []string{host.VM.Name}
	for _, disk := range host.Disks {
		names = append(names, disk.Attachment.Value.Name)
	}
	return v.databasesIn(strings.Join(names, " "))
}

// suggestedDatabases holds the signs that count only where no product is spelt out.
func (v Vendors) suggestedDatabases(host *stack.Host, hints []nameHint) []stack.Database {
	var words []string
	for _, hint := range hints {
		words = append(words, hint.word)
	}
	var suggested []stack.Database
	for _, database := range v.Databases {
		// So weak a sign does not also vouch for a system other than the usual one.
		fits := database.Words.runsOn(cmp.Or(host.OS.Family, stack.Linux))
		if suggests := database.Words.Suggests; fits && suggests != nil && suggests(strings.ToLower(host.VM.Name), words) {
			suggested = append(suggested, database.Kind)
		}
	}
	return suggested
}
