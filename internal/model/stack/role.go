package stack

import (
	"cmp"
	"slices"
	"strings"
)

// Database is a database product.
type Database string

// The databases that sapwood knows.
const (
	ASE    Database = "ase"
	HANA   Database = "hana"
	Oracle Database = "oracle"
)

// Title is the product's name in prose.
func (d Database) Title() string {
	if d == Oracle {
		return "Oracle"
	}
	return strings.ToUpper(string(d))
}

// Use is what a database keeps in a directory.
type Use string

// The uses of a directory.
const (
	Data    Use = "data"
	Log     Use = "log"
	Queue   Use = "queue"
	System  Use = "system"
	Temp    Use = "temp"
	Archive Use = "archive"
	Shared  Use = "shared"
	Home    Use = "home"
	Backup  Use = "backup"
)

// Role is a database and a use, as in "ase-log"; a bare use, as in "log", where
// the database is unknown; or RoleOS or RoleOther.
type Role string

// The roles of volumes that hold no database directory.
const (
	RoleOS    Role = "os"
	RoleOther Role = "other"
)

// DatabaseRoles lists every role of a database directory. A volume with
// several is named after the earliest.
var DatabaseRoles = []Role{
	"ase-data", "hana-data", "oracle-data", "ase-log", "hana-log", "oracle-log",
	"ase-queue", "ase-system", "ase-temp", "hana-temp", "oracle-temp", "oracle-archive",
	"hana-shared", "ase-home", "hana-home", "oracle-home",
	"ase-backup", "hana-backup", "oracle-backup",
	"data", "log", "temp", "archive", "home", "backup",
}

// RoleOf joins a database, which may be unknown, and a use.
func RoleOf(database Database, use Use) Role {
	if database == "" {
		return Role(use)
	}
	return Role(string(database) + "-" + string(use))
}

// IsDatabase reports whether the role is one of DatabaseRoles.
func (r Role) IsDatabase() bool { return slices.Contains(DatabaseRoles, r) }

// Database is empty for a role that names none.
func (r Role) Database() Database {
	if database, _, named := strings.Cut(string(r), "-"); named {
		return Database(database)
	}
	return ""
}

// Use is empty for RoleOS and RoleOther.
func (r Role) Use() Use {
	if r == RoleOS || r == RoleOther {
		return ""
	}
	return Use(r[strings.IndexByte(string(r), '-')+1:])
}

// Title is the role in prose, as in "ASE log" or "database log".
func (r Role) Title() string { return cmp.Or(r.Database().Title(), "database") + " " + string(r.Use()) }
