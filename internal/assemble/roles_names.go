package assemble

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/stack"
)

// What can give a disk its role.
const (
	byPattern = "disk_roles in sapwood.yaml"
	byName    = "the disk's name"
)

var databaseWords = map[string]stack.Database{
	"hana": stack.HANA, "hdb": stack.HANA, "ase": stack.ASE, "syb": stack.ASE, "sybase": stack.ASE,
	"ora": stack.Oracle, "oracle": stack.Oracle,
}

// otherDatabases use the same words for their disks, and have other rules.
var otherDatabases = []string{"sql", "mssql", "sqlserver", "maxdb", "sdb", "postgres", "mysql"}

// useWord is a word that tells what a disk holds. Some tell the database too.
type useWord struct {
	word     string
	use      stack.Use
	database stack.Database
}

// The earlier wins, so that "log-backup" is a backup and "data-log" a log.
var useWords = []useWord{
	{"logbackup", stack.Backup, ""}, {"backup", stack.Backup, ""}, {"backups", stack.Backup, ""}, {"dump", stack.Backup, ""}, {"dumps", stack.Backup, ""},
	{"arch", stack.Archive, ""}, {"archive", stack.Archive, ""}, {"archives", stack.Archive, ""},
	{"origlog", stack.Log, stack.Oracle}, {"mirrlog", stack.Log, stack.Oracle}, {"redo", stack.Log, stack.Oracle}, {"redolog", stack.Log, stack.Oracle},
	{"log", stack.Log, ""}, {"logs", stack.Log, ""}, {"repdata", stack.Queue, stack.ASE},
	{"shared", stack.Shared, ""}, {"temp", stack.Temp, ""},
	{"system", stack.System, ""}, {"security", stack.System, ""}, {"diag", stack.System, ""},
	{"data", stack.Data, ""}, {"home", stack.Home, ""}, {"bin", stack.Home, ""},
}

// nameHint is what one disk's name says.
type nameHint struct {
	use      stack.Use
	database stack.Database
	// firm is false for a bare "data", which Azure's tools call every disk.
	firm bool
	// sap is true for sapdata and saplog.
	sap bool
}

var (
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
	gluedWord   = regexp.MustCompile(`^(hana|hdb|ase|sybase|syb|oracle|ora|sap|db)?(.*?)(disk)?$`)
	redoGroup   = regexp.MustCompile(`^((?:orig|mirr)log)[a-d]$`)
)

func wordsOf(name string) []string {
	words := wordPattern.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

func hintOf(name string) nameHint {
	var hint nameHint
	best := len(useWords)
	words := wordsOf(name)
	for i, word := range words {
		if group := redoGroup.FindStringSubmatch(word); group != nil {
			word = group[1]
		}
		parts := gluedWord.FindStringSubmatch(word)
		prefix, core := parts[1], parts[2]
		if prefix == "" && i > 0 {
			prefix = words[i-1]
		}
		generic := core == "data" && (parts[3] != "" || i+1 < len(words) && words[i+1] == "disk")
		rank := slices.IndexFunc(useWords, func(known useWord) bool { return known.word == core })
		if rank < 0 || rank >= best || generic && databaseWords[parts[1]] == "" && parts[1] != "sap" {
			continue
		}
		best = rank
		hint = nameHint{use: useWords[rank].use, database: useWords[rank].database, sap: prefix == "sap"}
		if hint.database == "" {
			hint.database = databaseWords[prefix]
		}
		hint.firm = core != "data" || hint.database != "" || hint.sap
	}
	// A disk called after the product alone holds its programs.
	letters := slices.DeleteFunc(words, func(word string) bool { return word[0] <= '9' || word == "disk" })
	if last := strings.Join(letters[max(len(letters)-1, 0):], ""); hint.use == "" && (last == "sybase" || last == "ase" || last == "oracle") {
		hint = nameHint{use: stack.Home, database: databaseWords[last], firm: true}
	}
	return hint
}

// rolesByDiskName returns the roles that the user's patterns or the usual words
// give the data disks, by Disk.Name.
func rolesByDiskName(host *stack.Host, patterns []stack.DiskRole) map[string]stack.Fact[stack.Role] {
	roles, hints := map[string]stack.Fact[stack.Role]{}, map[string]nameHint{}
	vmName := strings.ToLower(host.VM.Name)
	var all []nameHint
	for _, disk := range host.Disks {
		name := disk.Attachment.Value.Name
		if disk.Kind != stack.DataDisk || name == "" {
			continue
		}
		if role, ok := matchPattern(patterns, vmName, strings.ToLower(name)); ok {
			roles[disk.Name] = stack.Seen(role, byPattern)
			if role.IsDatabase() {
				all = append(all, nameHint{use: role.Use(), database: role.Database(), firm: true})
			}
			continue
		}
		// Words in the VM's own name say nothing about one disk.
		if at := strings.Index(strings.ToLower(name), vmName); at >= 0 && len(strings.ToLower(name)) == len(name) && standsAlone(name, at, len(vmName)) {
			name = name[:at] + "-0-" + name[at+len(vmName):]
		}
		hints[disk.Name] = hintOf(name)
		all = append(all, hints[disk.Name])
	}
	database := databaseOf(host, all)
	hasLog := slices.ContainsFunc(all, func(hint nameHint) bool { return hint.use == stack.Log })
	for name, hint := range hints {
		if hint.database == "" {
			hint.database = database
		}
		if hint.use == stack.Archive && hint.database != stack.Oracle {
			hint.use = stack.Backup
		}
		if role := stack.RoleOf(hint.database, hint.use); role.IsDatabase() && (hint.firm || hasLog) {
			roles[name] = stack.Seen(role, byName)
		}
	}
	return roles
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

// databaseOf names the VM's one database, from the firmest sign that there is.
func databaseOf(host *stack.Host, hints []nameHint) stack.Database {
	var byInstance, byDisks, byWords []stack.Database
	for _, instance := range host.Instances {
		byInstance = append(byInstance, instance.Kind)
	}
	for _, volume := range host.DatabaseVolumes() {
		byInstance = append(byInstance, volume.Directories[0].Role.Database())
	}
	for _, hint := range hints {
		if hint.database != "" {
			byDisks = append(byDisks, hint.database)
		}
	}
	words := wordsOf(host.VM.Name)
	for _, disk := range host.Disks {
		words = append(words, wordsOf(disk.Attachment.Value.Name)...)
	}
	for _, word := range words {
		switch {
		case strings.Contains(word, "hana"), strings.Contains(word, "hdb"):
			byWords = append(byWords, stack.HANA)
		case strings.Contains(word, "sybase"):
			byWords = append(byWords, stack.ASE)
		case strings.Contains(word, "oracle"):
			byWords = append(byWords, stack.Oracle)
		case databaseWords[strings.TrimSuffix(word, "db")] != "":
			byWords = append(byWords, databaseWords[strings.TrimSuffix(word, "db")])
		case slices.Contains(otherDatabases, word):
			byWords = append(byWords, "")
		}
	}
	for _, named := range [][]stack.Database{byInstance, byDisks, byWords} {
		if slices.Sort(named); len(slices.Compact(named)) == 1 {
			return named[0]
		} else if len(named) > 0 {
			return ""
		}
	}
	has := func(test func(nameHint) bool) bool { return slices.ContainsFunc(hints, test) }
	switch {
	case has(func(h nameHint) bool { return h.use == stack.Shared }) && has(func(h nameHint) bool { return h.use == stack.Log }):
		return stack.HANA
	case has(func(h nameHint) bool { return h.sap }):
		return stack.ASE
	default:
		return ""
	}
}
