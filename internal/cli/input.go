package cli

import (
	"fmt"
	"strings"

	"sapwood/internal/app"
	"sapwood/internal/evidence/input"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

func (a *session) files() app.Files { return app.Files{Stdin: a.stdin, Stdout: streamInfo(a.stdout)} }

func (a *session) loader(s site) app.Loader {
	return app.Loader{Files: a.files(), Config: s.config, Catalog: s.catalog, Now: a.now, Progress: a.newProgress}
}

func (a *session) liveHost(s site) (*stack.Host, *probe.Evidence, error) {
	return a.loader(s).Live(s.metadataURL, s.queryDatabases)
}

// landscape loads the arguments, and complains of the bad ones. A gate needs a
// host, so that one that judged nothing does not pass.
func (a *session) landscape(s site, arguments []string, isGate bool, more ...input.Reading) app.Landscape {
	joined := a.loader(s).Landscape(arguments, more...)
	if isGate && len(joined.Hosts)+len(joined.Problems) == 0 {
		joined.Reject(strings.Join(arguments, ", "), "it shows no host, so --fail-on has nothing to judge: add a recording, an archive or an export of the VMs")
	}
	for _, problem := range joined.Problems {
		a.complain(fmt.Errorf("%s: %s", problem.Input, problem.Message))
	}
	return joined
}
