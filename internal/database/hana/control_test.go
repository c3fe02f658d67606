package hana_test

import (
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

func TestClusterProcedures(t *testing.T) {
	f := ruletest.HANA(t)
	azurevm.Edit(f.LUN(5), func(d *azurevm.Attachment) { d.WriteAccelerator.Value = false })
	f.Cluster = &stack.Cluster{}
	const resource, sapcontrol = `"${HANA_RESOURCE_AS1:?}"`, `sapcontrol -nr "${INSTANCE_NUMBER_AS1:?}" -function `
	ruletest.InOrder(t, ruletest.Script(f.Finding("write-accelerator", "lun:5")), "crm_mon -1r", "crm resource maintenance "+resource+" on", "crm maintenance on",
		sapcontrol+"StopSystem HDB", sapcontrol+"WaitforStopped", "crm cluster run 'crm cluster stop'", "az vm deallocate", "az vm start",
		"crm cluster run 'crm cluster start'", sapcontrol+"StartSystem HDB", sapcontrol+"WaitforStarted", "crm maintenance off",
		"crm resource refresh "+resource, "crm resource maintenance "+resource+" off")
	f.OS.ID = "rhel"
	ruletest.InOrder(t, ruletest.Script(f.Finding("write-accelerator", "lun:5")), "pcs status --full", "maintenance-mode=true", "StopSystem", "pcs cluster stop --all",
		"az vm deallocate", "pcs cluster start --all", "StartSystem", "pcs resource refresh", "maintenance-mode=false")
}
