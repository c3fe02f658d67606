package ase_test

import (
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/judge/rules"
)

var cases = []ruletest.Case{
	{"other names", ruletest.ASE, func(f ruletest.Fixture) { f.Volume(ruletest.ASELog).Device.LV = "log" }, "volume-naming", ruletest.OnASELog, rules.Info},
}

func TestVerdicts(t *testing.T) { ruletest.Verdicts(t, cases) }
