package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/spf13/cobra"

	"sapwood/internal/base/program"
	"sapwood/internal/evidence/recognise"
	"sapwood/internal/platform/azure/azureexport"
	"sapwood/internal/platform/azure/azuregraph"
)

const graphName = "Azure Resource Graph"

// azureFlags say which VMs to list from Azure.
type azureFlags struct {
	on            bool
	subscriptions []string
	endpoint      string
}

func (f *azureFlags) add(command *cobra.Command) {
	command.Flags().BoolVar(&f.on, "azure", false, "list VMs through Resource Graph, with your Azure login")
	command.Flags().StringSliceVar(&f.subscriptions, "subscription", nil, "with --azure: only these `IDS` (default all you may read)")
	command.Flags().StringVar(&f.endpoint, "azure-url", "", "with --azure: another cloud's Resource Manager, at `URL`")
}

var subscriptionID = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

func (f *azureFlags) validate() error {
	if !f.on && (len(f.subscriptions) > 0 || f.endpoint != "") {
		return misuse("--subscription and --azure-url need --azure")
	}
	for i, id := range f.subscriptions {
		if f.subscriptions[i] = strings.TrimSpace(id); !subscriptionID.MatchString(f.subscriptions[i]) {
			return misuse(`--subscription takes IDs, and %q is none; "az account list -o table" shows them`, id)
		}
	}
	if f.endpoint == "" {
		f.endpoint = azuregraph.PublicEndpoint
	}
	address, err := url.Parse(f.endpoint)
	if err != nil || address.Scheme != "https" || address.Host == "" || strings.TrimSuffix(f.endpoint, "/") != "https://"+address.Host {
		return misuse("--azure-url takes https and a host, such as https://management.usgovcloudapi.net")
	}
	f.endpoint = "https://" + address.Host
	return nil
}

// readAzure returns one reading with all that Azure lists, and one for each
// subscription that shows nothing: Azure leaves out a denied one without a word.
func (a *session) readAzure(ctx context.Context, s site, flags azureFlags) []reading {
	export, err := a.listAzure(ctx, flags)
	if err == nil && len(export.VMs) == 0 && len(flags.subscriptions) == 0 {
		err = errors.New("the login sees no VM: it needs the Reader role on the subscriptions")
	}
	if err != nil {
		return []reading{{name: graphName, err: err}}
	}
	facts := recognise.Export(export, graphName, s.options())
	now := a.now().UTC()
	for i := range facts {
		facts[i].Source.Collected, facts[i].Host.Collected = now, now
	}
	readings := []reading{{name: graphName, facts: facts}}
	for _, id := range flags.subscriptions {
		if !slices.ContainsFunc(export.VMs, func(vm azureexport.VM) bool { return strings.EqualFold(vm.Subscription, id) }) {
			readings = append(readings, reading{name: "subscription " + id, err: errors.New("it has no VM, or the login lacks the Reader role on it")})
		}
	}
	return readings
}

func (a *session) listAzure(ctx context.Context, flags azureFlags) (azureexport.Export, error) {
	// The login may start az, azd or pwsh by name.
	if err := program.NarrowPath(); err != nil {
		return azureexport.Export{}, err
	}
	credential, err := azidentity.NewDefaultAzureCredential(nil)
	if err == nil { // asking first tells a failed login from a failed query
		_, err = credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{flags.endpoint + "/.default"}})
	}
	if err != nil {
		return azureexport.Export{}, fmt.Errorf("no login works; run \"az login\" or \"Connect-AzAccount\" first\n%w", err)
	}
	bar := a.newProgress("Asking Azure")
	defer bar.close()
	return azuregraph.List(ctx, azuregraph.Request{
		Credential: credential, Endpoint: flags.endpoint, Subscriptions: flags.subscriptions,
		Progress: func(rows, total int) { bar.set(int64(rows), int64(total)) },
	})
}
