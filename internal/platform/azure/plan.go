package azure

import (
	"github.com/spf13/pflag"

	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/grow"
	"sapwood/internal/platform/azure/planner"
)

var planning = plan.Platform{
	Word: "azure", Title: "Azure", Grow: grow.Plan, Smallest: planner.Smallest,
	Open: func(*pflag.FlagSet) func(plan.Request) (*plan.Plan, error) { return planner.New },
	Scripts: []plan.Script{
		planner.Script("az", azurefix.AzScript), planner.Script("powershell", azurefix.PowerShellScript), planner.Script("terraform", azurefix.Terraform),
	},
}
