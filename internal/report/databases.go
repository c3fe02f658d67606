package report

import (
	"sapwood/internal/check"
	"sapwood/internal/stack"
	"sapwood/internal/term"
)

type databaseJSON struct {
	Kind stack.Database `json:"kind"`
	Name string         `json:"name,omitempty"`
	oracleJSON
}

func databasesToJSON(host check.Host) []databaseJSON {
	return each(host.Instances, func(instance *stack.Instance) databaseJSON {
		return databaseJSON{instance.Kind, instance.Name, oracleToJSON(instance.Oracle)}
	})
}

func writeDatabases(page *term.Page, host check.Host) {
	for _, instance := range host.Instances {
		if instance.Oracle != nil {
			writeOracle(page, host, instance)
		}
	}
}
