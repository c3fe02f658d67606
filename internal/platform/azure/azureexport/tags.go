package azureexport

import (
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// Tags can hold anything, so only these keys are read, and no value is kept.
// They are in lower case, without separators and without a leading "sap".
var (
	databaseKeys = []string{"database", "db", "dbms", "dbtype", "databasetype", "dbengine", "databaseengine", "dbsid", "databasesid", "hanasid"}
	roleKeys     = []string{"role", "serverrole", "vmrole", "servertype", "tier", "component", "function", "workload"}
	systemKeys   = []string{"sid", "systemid"}
)

var (
	noLetter     = regexp.MustCompile(`[^a-z]`)
	denial       = regexp.MustCompile(`^(?:|no|none|false|0|n/?a|-)$`)
	databaseRole = regexp.MustCompile(`(?:^|[^a-z])(?:sap)?(?:db|dbms|database|hana|hdb|ase|sybase|oracle|maxdb|sql|mssql)(?:db|server)?(?:[^a-z]|$)`)
	otherRole    = regexp.MustCompile(`(?:^|[^a-z])(?:sap)?(?:app|application|pas|aas|a?scs|ers|web|webdisp|webdispatcher|file|nfs|jump|jumpbox|iscsi|sbd|router)(?:server)?(?:[^a-z]|$)`)
)

// readPurpose lets a role outrank the other tags: every VM of a system may carry its database and SID.
func readPurpose(o object) stack.Fact[stack.Purpose] {
	tags := readTags(o)
	for _, clue := range []struct {
		keys    []string
		fits    func(string) bool
		purpose stack.Purpose
	}{
		{roleKeys, databaseRole.MatchString, stack.DatabaseServer},
		{roleKeys, otherRole.MatchString, stack.OtherServer},
		{databaseKeys, isAffirmed, stack.DatabaseServer},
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

// readDatabase passes over a SID, which may be ASE or ORA by chance.
func readDatabase(o object) stack.Fact[stack.Database] {
	tags := readTags(o)
	for _, key := range slices.Concat(databaseKeys, roleKeys) {
		if named := stack.DatabasesIn(strings.Join(tags[key], " ")); len(named) == 1 && !strings.HasSuffix(key, "sid") {
			return stack.Seen(named[0], `its tag "`+key+`"`)
		}
	}
	return stack.Missing[stack.Database]("no tag names a database")
}

func isAffirmed(value string) bool { return !denial.MatchString(value) }

// readTags takes an object, the metadata service's "key:value;key:value", and its tagsList.
func readTags(o object) map[string][]string {
	tags := map[string][]string{}
	add := func(key, value string) {
		key = strings.TrimPrefix(noLetter.ReplaceAllString(strings.ToLower(key), ""), "sap")
		tags[key] = append(tags[key], strings.ToLower(strings.TrimSpace(value)))
	}
	named := o.child("tags")
	for key := range named {
		add(key, named.text(key))
	}
	for pair := range strings.SplitSeq(o.text("tags"), ";") {
		key, value, _ := strings.Cut(pair, ":")
		add(key, value)
	}
	for _, tag := range slices.Concat(o.children("tagslist"), o.children("tags")) {
		add(tag.text("name", "key"), tag.text("value"))
	}
	return tags
}
