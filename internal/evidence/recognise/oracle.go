package recognise

import (
	"cmp"
	"regexp"

	"sapwood/internal/database/oracle"
	"sapwood/internal/database/oracle/awr"
	"sapwood/internal/database/oracle/sqlplus"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/aix"
	"sapwood/internal/evidence/parse/tagged"
)

func readOracleScript(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
	if !tagged.Recognise(text, "oracle") {
		return nil, false, nil
	}
	outputs, err := tagged.Parse(text)
	var facts []collect.Facts
	for _, output := range outputs {
		if output.Product == "oracle" {
			facts = append(facts, oracle.FromScript(output))
		}
	}
	return facts, true, err
}

func readOracleReports(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
	if !awr.Recognise(text) {
		return nil, false, nil
	}
	reports, err := awr.Parse(text)
	var facts []collect.Facts
	for _, report := range reports {
		read := oracle.FromReport(report)
		period := &read.Host.Instances[0].Oracle.Periods[0]
		period.Length, period.DatabaseID, period.Instance, read.Source.LocalClock = report.Elapsed, report.ID, report.Instance, true
		facts = append(facts, read)
	}
	return facts, true, err
}

// sessionWords spare other large files the readers below, which go line by line.
var sessionWords = regexp.MustCompile(`(?i)JFS2|ELAPSED_SEC|Nodename|mounted over|LV NAME|WAIT_CLASS|BLOCK_?SIZE|LEBSZ`)

// readOracleSession takes all that one terminal's log holds of several commands.
func readOracleSession(text []byte, options collect.Options) ([]collect.Facts, bool, error) {
	if !sessionWords.Match(text[:min(len(text), 1<<20)]) {
		return nil, false, nil
	}
	var all []collect.Facts
	if aix.ListsFileSystems(text) {
		facts, err := collect.AIXFileSystems(text, options)
		if err != nil {
			return nil, true, err
		}
		all = append(all, facts)
	}
	if trace, ok := aix.ParseTrace(text); ok {
		all = append(all, oracle.FromAIXTrace(trace))
	}
	commits, commitsErr := sqlplus.WaitClasses(text)
	size, sizeErr := sqlplus.RedoBlockSize(text)
	if err := cmp.Or(commitsErr, sizeErr); err != nil {
		return nil, true, err
	}
	if commits != nil {
		all = append(all, oracle.FromWaitClasses(commits))
	}
	if size > 0 {
		all = append(all, oracle.FromRedoBlock(size))
	}
	return all, len(all) > 0, nil
}
