package azurerules

import (
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/fix"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

var acceleratedNetworking = rules.Rule{
	ID:    "accelerated-networking",
	Title: "Every network interface is accelerated",
	Why: "Without it each packet passes the physical server's software switch, which adds latency to every " +
		"database call, to replication and to NFS.",
	Verdicts: "An interface without its hardware twin warns. The twin can be gone for minutes while Azure services " +
		"the server, so look twice.",
	Sources: []rules.Source{rules.DatabaseGuide, networkGuide, rules.SAPNote("2015553")},
	Check: func(a *rules.Audit) {
		vm := a.Host.VM
		interfaces := azurevm.Of(vm).AcceleratedNetworking
		if !interfaces.Known || len(interfaces.Value) == 0 {
			a.OnHost(nil, rules.NotSeen(interfaces.Origin))
			return
		}
		var slow []string
		for _, nic := range interfaces.Value {
			if !nic.Accelerated {
				slow = append(slow, nic.Name)
			}
		}
		finding := rules.Finding{Status: rules.Pass, Got: "on", Want: "on", Seen: interfaces.Origin}
		if len(slow) > 0 {
			finding.Status, finding.Got = rules.Warn, "off on "+prose.List(slow)
			finding.Fix = azurefix.WithVMStopped(a.Site(),
				[]fix.Step{fix.ByHand("Check again in ten minutes: Azure takes it away while it services the server.")},
				fix.Do("Switch it on.", azurefix.AccelerateNetworking{VM: vm}),
				"false in place of true")
			if size := catalog.Of(a.Model).Size.Value; size.AcceleratedNetworking == catalog.SupportNo {
				finding.Details, finding.Fix = []string{size.Name + " does not offer it: choose a size that does."}, nil
			}
		}
		a.OnHost(nil, finding)
	},
}
