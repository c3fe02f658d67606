package assemble

import (
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// Tags can hold anything, so only these keys are read, and no value is kept.
// They are in lower case, without separators and without a leading "sap".
var (
	databaseKeys = []string{"database", "db", "dbms", "dbtype", "databasetype", "dbengine", "databaseengine"}
	roleKeys     = []string{"role", "serverrole", "vmrole", "servertype", "tier", "component", "function", "workload"}
	systemKeys   = []string{"sid", "systemid"}
)

var (
	noLetter  = regexp.MustCompile(`[^a-z]`)
	denial    = regexp.MustCompile(`^(?:|no|none|false|0|n/?a|-)$`)
	otherRole = regexp.MustCompile(`(?:^|[^a-z])(?:sap)?(?:app|application|pas|aas|a?scs|ers|web|webdisp|webdispatcher|file|nfs|jump|jumpbox|iscsi|sbd|router)(?:server)?(?:[^a-z]|$)`)
)

// withTagsRead returns a copy of the VM that has what its tags say, in their place.
func (v Vendors) withTagsRead(vm stack.VM) *stack.VM {
	tags := map[string][]string{}
	for _, tag := range vm.Tags {
		key := strings.TrimPrefix(noLetter.ReplaceAllString(strings.ToLower(tag.Key), ""), "sap")
		tags[key] = append(tags[key], strings.ToLower(strings.TrimSpace(tag.Value)))
	}
	vm.Tags, vm.Purpose, vm.Database = nil, v.taggedPurpose(tags), v.taggedDatabase(tags)
	return &vm
}

// taggedPurpose lets a role outrank the other tags: every VM of a system may carry its database and SID.
func (v Vendors) taggedPurpose(tags map[string][]string) stack.Fact[stack.Purpose] {
	names := []string{"db", "dbms", "database", "sql", "mssql"}
	for _, database := range v.Databases {
		names = append(names, database.Words.Prefixes...)
	}
	keys := slices.Clone(databaseKeys)
	for _, name := range names {
		keys = append(keys, name+"sid")
	}
	isDatabaseRole := func(value string) bool {
		return slices.ContainsFunc(noLetter.Split(value, -1), func(word string) bool {
			word = strings.TrimPrefix(word, "sap")
			return slices.ContainsFunc(names, func(name string) bool { return word == name || word == name+"db" || word == name+"server" })
		})
	}
	isAffirmed := func(value string) bool { return !denial.MatchString(value) }
	for _, clue := range []struct {
		keys    []string
		fits    func(string) bool
		purpose stack.Purpose
	}{
		{roleKeys, isDatabaseRole, stack.DatabaseServer},
		{roleKeys, otherRole.MatchString, stack.OtherServer},
		{keys, isAffirmed, stack.DatabaseServer},
		{systemKeys, isAffirmed, stack.SAPServer},
	} {
		for _, key := range clue.keys {
			if slices.ContainsFunc(tags[key], clue.fits) {
				return stack.Seen(clue.purpose, `its tag "`+key+`"`)
			}
		}
	}
	return stack.Missing[stack.Purpose]("no tag says what the VM is for")
}

// taggedDatabase passes over a SID, which may spell a product by chance.
func (v Vendors) taggedDatabase(tags map[string][]string) stack.Fact[stack.Database] {
	for _, key := range slices.Concat(databaseKeys, roleKeys) {
		value := strings.Join(tags[key], " ")
		named := v.databasesIn(value)
		for _, database := range v.Databases {
			if own := database.Words.Tag; len(named) == 0 && own != nil && slices.Contains(databaseKeys, key) && own.MatchString(value) {
				named = append(named, database.Kind)
			}
		}
		if len(named) == 1 {
			return stack.Seen(named[0], `its tag "`+key+`"`)
		}
	}
	return stack.Missing[stack.Database]("no tag names a database")
}
