package assemble

import (
	"slices"
	"strings"

	"sapwood/internal/base/lazy"
	"sapwood/internal/base/lists"
	"sapwood/internal/model/stack"
)

// listedTags are the keys that are read, in the spelling of tagKey. Tags can
// hold anything, so of their values only a SID and a known word are kept.
var listedTags = stack.TagWords{
	SID:         []string{"sid", "systemid", "systemsid"},
	Database:    []string{"database", "db", "dbms", "dbtype", "databasetype", "dbengine", "databaseengine", "dbplatform", "databaseplatform"},
	Environment: []string{"environment", "env", "environmenttype", "stage", "landscape"},
	Role:        []string{"role", "serverrole", "vmrole", "servertype", "tier", "component", "function", "workload"},
}

var (
	noLetter  = lazy.Compile(`[^a-z]+`)
	separator = lazy.Compile(`[^\pL\pN]+`)
	denial    = lazy.Compile(`^(?:|no|none|false|0|n/?a|-)$`)
	sidShape  = lazy.Compile(`^[a-z][a-z0-9]{2}$`)

	applicationRole = roleWords(`app|application|pas|aas|a?scs|ers|dialog`)
	otherRole       = roleWords(`web|webdisp|webdispatcher|router|cloud ?connector|file|fileshare|nfs|s?ftp|print|mail|smtp|dns|proxy|firewall|` +
		`jump|jumpbox|jumphost|bastion|citrix|vdi|domain ?controller|active ?directory|iscsi|sbd|observer|witness|deployer|opentext`)

	// denied matches "non-prod", "pre-production" and their like, which hold the word that they deny.
	denied         = lazy.Compile(`(?:^| )(?:non?|not|pre|n) ?(?:prod|prd|production|productive)(?: |$)`)
	productionWord = lazy.Compile(`(?:^| )(?:p|prd|prod\w*|live|dr|disaster)(?: |$)`)
	milderWord     = lazy.Compile(`(?:^| )(?:dev|development|qa|qas|quality|test|testing|tst|uat|acceptance|sbx|sandbox|` +
		`training|trn|staging|stg|poc|demo|lab)(?: |$)`)
	negation = lazy.Compile(`(?:^| )(?:non?|not) `)
)

func roleWords(words string) lazy.Regexp {
	return lazy.Compile(`(?:^| )(?:sap)?(?:` + words + `)(?:server)?(?: |$)`)
}

// tagKey is a key in lower case, without separators and without a leading "sap".
func tagKey(key string) string {
	key = separator.ReplaceAllString(strings.ToLower(key), "")
	if rest := strings.TrimPrefix(key, "sap"); rest != "" {
		return rest
	}
	return key
}

// tag is a listed tag, with its key as tagKey spells it and its value in lower case.
type tag stack.Tag

func (t tag) origin() string { return `its tag "` + t.Key + `"` }

// words is the value's letters, with one space between words.
func (t tag) words() string { return strings.TrimSpace(noLetter.ReplaceAllString(t.Value, " ")) }

func (t tag) isAmong(values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, t.Value) })
}

// tagged returns the tags that have one of the keys, in the order of the keys.
func tagged(tags []stack.Tag, keys ...[]string) (found []tag) {
	if len(tags) == 0 {
		return nil
	}
	spelt := lists.Map(tags, func(each stack.Tag) tag { return tag{tagKey(each.Key), strings.ToLower(strings.TrimSpace(each.Value))} })
	for _, key := range lists.Map(slices.Concat(keys...), tagKey) {
		found = append(found, lists.Filter(spelt, func(each tag) bool { return each.Key == key })...)
	}
	return found
}

// databaseNames are the words for a database in a role, and before "sid" in a key.
func (v Vendors) databaseNames() []string {
	names := []string{"db", "dbms", "database", "sql"}
	for _, database := range v.Databases {
		names = append(append(names, string(database.Kind)), database.Words.Prefixes...)
	}
	return names
}

func (v Vendors) databaseSIDKeys() (keys []string) {
	for _, name := range v.databaseNames() {
		keys = append(keys, name+"sid")
	}
	return keys
}

// taggedPurpose lets a role outrank the other tags: every VM of a system may carry its database and SID.
func (v Vendors) taggedPurpose(tags []stack.Tag) stack.Fact[stack.Purpose] {
	names := v.databaseNames()
	isDatabaseRole := func(t tag) bool {
		return slices.ContainsFunc(strings.Fields(t.words()), func(word string) bool {
			word = strings.TrimPrefix(word, "sap")
			return slices.ContainsFunc(names, func(name string) bool { return word == name || word == name+"db" || word == name+"server" })
		})
	}
	isAffirmed := func(t tag) bool { return !denial.MatchString(t.Value) }
	roles := tagged(tags, v.Tags.Role, listedTags.Role)
	for _, clue := range []struct {
		tags    []tag
		fits    func(tag) bool
		purpose stack.Purpose
	}{
		{roles, func(t tag) bool { return isDatabaseRole(t) && !t.isAmong(v.Tags.OtherRoles) }, stack.DatabaseServer},
		{roles, func(t tag) bool { return t.isAmong(v.Tags.OtherRoles) }, stack.OtherServer},
		{roles, func(t tag) bool { return applicationRole.MatchString(t.words()) }, stack.ApplicationServer},
		{roles, func(t tag) bool { return otherRole.MatchString(t.words()) }, stack.OtherServer},
		{tagged(tags, v.Tags.Database, listedTags.Database, v.databaseSIDKeys()), isAffirmed, stack.DatabaseSystem},
		{tagged(tags, v.Tags.SID, listedTags.SID), isAffirmed, stack.SAPServer},
	} {
		if i := slices.IndexFunc(clue.tags, clue.fits); i >= 0 {
			return stack.Seen(clue.purpose, clue.tags[i].origin())
		}
	}
	return stack.Fact[stack.Purpose]{}
}

// taggedDatabase passes over a SID, which may spell a product by chance.
func (v Vendors) taggedDatabase(tags []stack.Tag) stack.Fact[stack.Database] {
	databaseTags := tagged(tags, v.Tags.Database, listedTags.Database)
	for i, t := range append(databaseTags, tagged(tags, v.Tags.Role, listedTags.Role)...) {
		named := v.databasesIn(t.Value)
		for _, database := range v.Databases {
			if own := database.Words.Tag; len(named) == 0 && own != nil && i < len(databaseTags) && own.MatchString(t.Value) {
				named = append(named, database.Kind)
			}
		}
		if len(named) == 1 {
			return stack.Seen(named[0], t.origin())
		}
	}
	return stack.Fact[stack.Database]{}
}

// taggedSIDs takes a value only if all of it is SIDs.
func (v Vendors) taggedSIDs(tags []stack.Tag) []string {
	for _, t := range tagged(tags, v.Tags.SID, listedTags.SID, v.databaseSIDKeys()) {
		sids := separator.Split(t.Value, -1)
		if !slices.ContainsFunc(sids, func(sid string) bool { return !sidShape.MatchString(sid) }) {
			return strings.Fields(strings.ToUpper(strings.Join(sids, " ")))
		}
	}
	return nil
}

// taggedProduction lets one tag for production outrank any number against it.
func (v Vendors) taggedProduction(tags []stack.Tag) (production stack.Fact[bool]) {
	for _, t := range tagged(tags, v.Tags.Environment, listedTags.Environment) {
		words := t.words()
		switch {
		case t.isAmong(v.Tags.Production):
			return stack.Seen(true, t.origin())
		case t.isAmong(v.Tags.NonProduction):
			production = stack.Seen(false, t.origin())
		case productionWord.MatchString(denied.ReplaceAllString(words, " ")):
			return stack.Seen(true, t.origin())
		case denied.MatchString(words), milderWord.MatchString(words) && !negation.MatchString(words):
			production = stack.Seen(false, t.origin())
		case !production.Known:
			production = stack.Missing[bool](t.origin() + " has a value that sapwood does not know")
		}
	}
	return production
}
