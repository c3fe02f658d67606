package assemble

import (
	"cmp"
	"path"
	"regexp"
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

var databaseWords = map[string]stack.Database{
	"hana": stack.HANA, "hdb": stack.HANA, "ase": stack.ASE, "syb": stack.ASE, "sybase": stack.ASE,
	"ora": stack.Oracle, "oracle": stack.Oracle,
}

// useWord is a word that tells what a disk holds. Some tell the database too.
type useWord struct {
	word     string
	use      stack.Use
	database stack.Database
}

// The earlier wins, so that "log-backup" is a backup and "data-log" a log.
var useWords = []useWord{
	{"backup", stack.Backup, ""},
	{"arch", stack.Archive, ""}, {"archive", stack.Archive, ""}, {"archives", stack.Archive, ""},
	{"origlog", stack.Log, stack.Oracle}, {"mirrlog", stack.Log, stack.Oracle}, {"redo", stack.Log, ""}, {"redolog", stack.Log, ""},
	{"log", stack.Log, ""}, {"logs", stack.Log, ""}, {"repdata", stack.Queue, stack.ASE},
	{"shared", stack.Shared, ""}, {"temp", stack.Temp, ""}, {"tempdb", stack.Temp, ""},
	{"system", stack.System, ""}, {"security", stack.System, ""}, {"diag", stack.System, ""},
	{"data", stack.Data, ""}, {"home", stack.Home, ""}, {"bin", stack.Home, ""},
}

// nameHint is what one disk's name says.
type nameHint struct {
	use      stack.Use
	database stack.Database
	// firm is false for a bare "data", which Azure's tools call every disk.
	firm bool
	// redo suggests Oracle, unless another product is named.
	redo bool
}

var (
	gluedWord  = regexp.MustCompile(`^(hana|hdb|ase|sybase|syb|oracle|ora|sap|db)?(.*?)(disk)?$`)
	backupWord = regexp.MustCompile(`^(?:log|data)?(?:backups?|bku?ps?|bak|bck|bckp|bk|dumps?)$`)
	// notDatabase matches the names of what the system, or a program beside the database, keeps.
	notDatabase = regexp.MustCompile(`(?:^| )(?:var|usr) (?:\d+ )?(?:logs?|temp|bin|data|lib)\b|` +
		`(?:^| )(?:sys|system|os|audit|trace|event|error|access|app|agent|install) logs?\b|\blogs? (?:audit|trace)\b`)
	redoGroup = regexp.MustCompile(`^((?:orig|mirr)log)[a-d]$`)
)

func hintOf(name string) nameHint {
	var hint nameHint
	best := len(useWords)
	words := stack.Words(name)
	if notDatabase.MatchString(strings.Join(words, " ")) {
		return hint
	}
	for i, word := range words {
		if group := redoGroup.FindStringSubmatch(word); group != nil {
			word = group[1]
		}
		parts := gluedWord.FindStringSubmatch(word)
		prefix, core := parts[1], parts[2]
		if prefix == "" && i > 0 {
			prefix = words[i-1]
		}
		if backupWord.MatchString(core) {
			core = "backup"
		}
		generic := core == "data" && (parts[3] != "" || i+1 < len(words) && words[i+1] == "disk")
		rank := slices.IndexFunc(useWords, func(known useWord) bool { return known.word == core })
		if rank < 0 || rank >= best || generic && databaseWords[parts[1]] == "" && parts[1] != "sap" {
			continue
		}
		best = rank
		hint = nameHint{use: useWords[rank].use, database: useWords[rank].database, redo: strings.HasPrefix(core, "redo")}
		if hint.database == "" {
			hint.database = databaseWords[prefix]
		}
		hint.firm = core != "data" || hint.database != "" || prefix == "sap"
	}
	// A disk called after the product alone holds its programs.
	letters := slices.DeleteFunc(words, func(word string) bool { return word[0] <= '9' || word == "disk" })
	if last := strings.Join(letters[max(len(letters)-1, 0):], ""); hint.use == "" && (last == "sybase" || last == "ase" || last == "oracle") {
		hint = nameHint{use: stack.Home, database: databaseWords[last], firm: true}
	}
	return hint
}

// role is the hint's role on a host whose database may be unknown.
func (h nameHint) role(database stack.Database) stack.Role {
	database = cmp.Or(h.database, database)
	if h.use == stack.Archive && database != stack.Oracle && database != "" {
		return stack.RoleOf(database, stack.Backup)
	}
	return stack.RoleOf(database, h.use)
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
		hints[disk.Name] = hintOf(name)
		all = append(all, hints[disk.Name])
	}
	database := databaseOf(host, all)
	// Any server may have disks called data and log.
	isDatabaseHost := database != "" || host.DatabaseSign() != ""
	hasLog := slices.ContainsFunc(all, func(hint nameHint) bool { return hint.use == stack.Log })
	for name, hint := range hints {
		if role := hint.role(database); role.IsDatabase() && (hint.firm || hasLog) && (isDatabaseHost || hint.database != "") {
			roles[name] = stack.Given(stack.OriginInferred, role, byName)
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
