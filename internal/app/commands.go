package app

import (
	"context"
	"io"
	"time"

	"sapwood/internal/database/hana/samlcert"
	"sapwood/internal/evidence/input"
	"sapwood/internal/platform/azure"
	"sapwood/internal/platform/azure/azuremonitor"
	"sapwood/internal/platform/vsphere/vcenter"
)

// SAMLForms are the tools for which "saml-cert" writes a script, the default first.
var SAMLForms = []string{string(samlcert.PowerShell), string(samlcert.OpenSSL)}

// WriteSAMLScript writes the script that makes a certificate with a common name.
func WriteSAMLScript(w io.Writer, form, name string) error {
	return samlcert.Write(w, samlcert.Form(form), name)
}

// VCenterLogin reads the login for "collect --vsphere" from the environment.
func VCenterLogin(address string, getenv func(string) string) (vcenter.Login, error) {
	return vcenter.NewLogin(address, getenv)
}

// RecordVCenter records the VMs whose names match a pattern, or all if none is given.
func RecordVCenter(ctx context.Context, login vcenter.Login, patterns []string, now time.Time) (*vcenter.Recording, error) {
	return vcenter.Record(ctx, login, patterns, now)
}

// AzureQuery says which VMs to list from Azure.
type AzureQuery = azure.Query

// AzureRetention is the longest history that Azure has.
const AzureRetention = azuremonitor.Retention

// FromAzure asks Resource Graph, and Azure Monitor for a history, with the user's login.
func (l Loader) FromAzure(ctx context.Context, query AzureQuery) []input.Reading {
	bar := l.Progress("Asking Azure")
	defer bar.Close()
	return query.Read(ctx, l.options(), l.Now(), func(rows, total int) { bar.Set(int64(rows), int64(total)) })
}
