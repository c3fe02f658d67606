package assemble

import (
	"maps"
	"path"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// What can give a disk its role.
const (
	byPattern = "disk_roles in sapwood.yaml"
	byName    = "the disk's name"
	byMount   = "the mount point's name"
)

// rolesByDiskName returns the roles that the user's patterns or the usual words
// give the data disks, by Disk.Name.
func (v Vendors) rolesByDiskName(host *stack.Host, patterns []stack.DiskRole) map[string]stack.Fact[stack.Role] {
	roles, hints := map[string]stack.Fact[stack.Role]{}, map[string]nameHint{}
	v, vmName, ownNames := v.on(host), strings.ToLower(host.VM.Name), map[string]string{}
	var all []nameHint
	for _, disk := range host.Disks {
		name := disk.Attachment.Value.Name
		if disk.Kind != stack.DataDisk || name == "" {
			continue
		}
		if role, ok := matchPattern(patterns, vmName, strings.ToLower(name)); ok {
			roles[disk.Name] = stack.Given(stack.OriginConfigured, role, byPattern)
			if role.IsDatabase() {
				all = append(all, nameHint{use: role.Use(), database: role.Database(), firm: true})
			}
			continue
		}
		// Words in the VM's own name say nothing about one disk.
		if at := strings.Index(strings.ToLower(name), vmName); at >= 0 && len(strings.ToLower(name)) == len(name) && standsAlone(name, at, len(vmName)) {
			name = name[:at] + "-0-" + name[at+len(vmName):]
		}
		hints[disk.Name], ownNames[disk.Name] = v.hintOf(name), name
		all = append(all, hints[disk.Name])
	}
	database := v.databaseOf(host, all)
	// Any server may have disks called data and log.
	isDatabaseHost := database != "" || host.DatabaseSign() != ""
	hasLog := slices.ContainsFunc(all, func(hint nameHint) bool { return hint.use == stack.Log })
	for name, hint := range hints {
		if role := v.roleOf(hint, database); role.IsDatabase() && (hint.firm || hasLog) && (isDatabaseHost || hint.database != "") {
			roles[name] = stack.Given(stack.OriginInferred, role, byName)
		}
	}
	v.addProgramDisks(host, database, ownNames, roles)
	return roles
}

// addProgramDisks gives roles to the disks of programs. One called just "sap", or like the
// database's root, might hold anything: it counts only if it is the only one, and the data lies elsewhere.
func (v Vendors) addProgramDisks(host *stack.Host, database stack.Database, ownNames map[string]string, roles map[string]stack.Fact[stack.Role]) {
	byLastWord := map[string][]string{}
	for disk, name := range ownNames {
		switch word := lastWord(stack.Words(name)); {
		case roles[disk].Known:
		case stack.NamesOtherFiles(name):
			roles[disk] = stack.Given(stack.OriginInferred, stack.RoleOther, byName)
		default:
			byLastWord[word] = append(byLastWord[word], disk)
		}
	}
	hasData := slices.ContainsFunc(slices.Collect(maps.Values(roles)), func(role stack.Fact[stack.Role]) bool { return role.Value.Use() == stack.Data })
	if disks := byLastWord["sap"]; len(disks) == 1 && (hasData || isFrameworks(host.VM)) {
		roles[disks[0]] = stack.Given(stack.OriginInferred, stack.RoleOther, byName)
	}
	if disks := byLastWord[path.Base(v.database(database).Root)]; len(disks) == 1 && hasData {
		roles[disks[0]] = stack.Given(stack.OriginInferred, stack.RoleOf(database, stack.Home), byName)
	}
}

// standsAlone keeps a VM called "a" from cutting into "data".
func standsAlone(name string, at, length int) bool {
	return length > 3 || length > 0 && at == 0 && len(name) > length && strings.ContainsAny(name[length:length+1], "-_.")
}

func matchPattern(patterns []stack.DiskRole, vm, disk string) (stack.Role, bool) {
	for _, pattern := range patterns {
		name := disk
		if strings.Contains(pattern.Pattern, "/") {
			name = vm + "/" + disk
		}
		if matched, _ := path.Match(pattern.Pattern, name); matched {
			return pattern.Role, true
		}
	}
	return "", false
}
