package cli

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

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
		return nil
	}
	address, err := url.Parse(f.endpoint)
	if err != nil || address.Scheme != "https" || address.Host == "" || strings.TrimSuffix(f.endpoint, "/") != "https://"+address.Host {
		return misuse("--azure-url takes https and a host, such as https://management.usgovcloudapi.net")
	}
	f.endpoint = "https://" + address.Host
	return nil
}
