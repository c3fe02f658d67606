package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"sapwood/internal/base/program"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azureexport"
	"sapwood/internal/platform/azure/azuregraph"
	"sapwood/internal/platform/azure/azuremonitor"
)

const graphName, monitorName = "Azure Resource Graph", "Azure Monitor"

// Query says which VMs to list. Empty fields mean all subscriptions of the public cloud.
type Query struct {
	Subscriptions []string
	Endpoint      string
	// History is how far back to ask for the disks' load, if at all.
	History time.Duration
}

// Read returns one reading with all that Azure lists, and one for each
// subscription that shows nothing: Azure leaves out a denied one without a word.
func (q Query) Read(ctx context.Context, options collect.Options, now time.Time, progress func(rows, total int)) []input.Reading {
	q.Endpoint = cmp.Or(q.Endpoint, azuregraph.PublicEndpoint)
	credential, err := q.login(ctx)
	var export azureexport.Export
	if err == nil {
		export, err = azuregraph.List(ctx, azuregraph.Request{Credential: credential, Endpoint: q.Endpoint, Subscriptions: q.Subscriptions, Progress: progress})
	}
	if err == nil && len(export.VMs) == 0 && len(q.Subscriptions) == 0 {
		err = errors.New("the login sees no VM: it needs the Reader role on the subscriptions")
	}
	if err != nil {
		return []input.Reading{{Name: graphName, Err: err}}
	}
	facts := describeExport(export, graphName, options)
	for i := range facts {
		facts[i].Source.Collected, facts[i].Host.Collected = now.UTC(), now.UTC()
	}
	readings := []input.Reading{{Name: graphName, Facts: facts}}
	for _, id := range q.Subscriptions {
		if !slices.ContainsFunc(export.VMs, func(vm azureexport.VM) bool { return strings.EqualFold(vm.Subscription, id) }) {
			readings = append(readings, input.Reading{Name: "subscription " + id, Err: errors.New("it has no VM, or the login lacks the Reader role on it")})
		}
	}
	if q.History == 0 {
		return readings
	}
	return append(readings, readHistory(ctx, azuremonitor.Request{
		Credential: credential, Endpoint: q.Endpoint, VMs: export.VMs, Period: q.History, Until: now, Progress: progress,
	})...)
}

func readHistory(ctx context.Context, request azuremonitor.Request) (readings []input.Reading) {
	recordings, failures := azuremonitor.Fetch(ctx, request)
	if len(recordings)+len(failures) == 0 {
		failures = append(failures, errors.New("it has no values of any VM's disks in that period"))
	}
	for _, err := range failures {
		readings = append(readings, input.Reading{Name: monitorName, Err: err})
	}
	for _, recording := range recordings {
		recording.Input = monitorName
	}
	source := stack.Source{Kind: azuremonitor.Kind, Input: monitorName, Collected: request.Until.UTC()}
	return append(readings, input.Reading{Name: monitorName, Facts: []collect.Facts{{View: collect.LoadOnly, Source: source, Recordings: recordings}}})
}

func (q Query) login(ctx context.Context) (azcore.TokenCredential, error) {
	// The login may start az, azd or pwsh by name.
	if err := program.NarrowPath(); err != nil {
		return nil, err
	}
	credential, err := azidentity.NewDefaultAzureCredential(nil)
	if err == nil { // asking first tells a failed login from a failed query
		_, err = credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{q.Endpoint + "/.default"}})
	}
	if err != nil {
		return nil, fmt.Errorf("no login works; run \"az login\" or \"Connect-AzAccount\" first\n%w", err)
	}
	return credential, nil
}
