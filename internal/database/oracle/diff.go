package oracle

import (
	"time"

	"sapwood/internal/judge/diff"
	"sapwood/internal/model/stack"
)

func comparedSettings(instance *stack.Instance) []diff.Property {
	oracle := Of(instance)
	if oracle == nil {
		return nil
	}
	var groups []string
	for _, group := range oracle.RedoGroups.Value {
		groups = append(groups, group.Size.String())
	}
	properties := []diff.Property{
		{Name: "version", Value: oracle.Release}, {Name: "redo block", Value: diff.Known(oracle.RedoBlock)}, {Name: "data block", Value: diff.Known(oracle.DataBlock)},
		{Name: "redo groups", Value: diff.Tallied(groups)}, {Name: "filesystemio_options", Value: diff.KnownOrNone(oracle.IOOptions)},
	}
	if period := oracle.Period(); period != nil {
		average := func(wait stack.Fact[Wait]) string {
			return diff.UnlessZero(wait.Value.Average.Round(10 * time.Microsecond))
		}
		properties = append(properties,
			diff.Property{Name: "commit", Value: average(period.Commit)}, diff.Property{Name: "redo write", Value: average(period.RedoWrite)}, diff.Property{Name: "block read", Value: average(period.BlockRead)})
	}
	return properties
}
