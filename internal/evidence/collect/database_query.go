package collect

import (
	"fmt"
	"strings"

	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// queryDatabase runs a product's script on one database. It returns the output,
// or a gap that says why the database was skipped, or neither for a recording
// that was made without --db.
func queryDatabase(source probe.Source, kind stack.Database, sid, tenant string) (output *tagged.Output, gap string) {
	text, err := source.Probe(probe.DatabaseScript, probe.ScriptArgument(string(kind), sid, tenant))
	if probe.Is(err, probe.NotRecorded) {
		return nil, ""
	}
	if err == nil {
		var outputs []*tagged.Output
		if outputs, err = tagged.Parse([]byte(text)); err == nil {
			return outputs[0], ""
		}
	}
	name := kind.Title() + " " + sid
	if tenant != "" {
		name = "Tenant " + tenant + " of " + name
	}
	return nil, fmt.Sprintf("%s was skipped: %s. %s", name, strings.TrimSuffix(err.Error(), "."), loginHint(kind, err))
}

func loginHint(kind stack.Database, err error) string {
	if kind == stack.Oracle || !strings.Contains(err.Error(), `" as `) {
		return fmt.Sprintf(`"sapwood sql %s" prints the script to run by hand.`, kind)
	}
	return `"sapwood sql --help" says how to store the login.`
}

func (l *linux) query(kind stack.Database, sid, tenant string) *tagged.Output {
	output, gap := queryDatabase(l.source, kind, sid, tenant)
	if gap != "" {
		l.gap("%s", gap)
	}
	return output
}

// sectionFact is a section's rows: known if they are all there.
func sectionFact[T any](value T, problem, section, origin string) stack.Fact[T] {
	if problem != "" {
		return stack.Fact[T]{Value: value, Origin: "section " + section + " of the script: " + problem}
	}
	return stack.Seen(value, origin)
}
