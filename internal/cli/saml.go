package cli

import (
	"bytes"
	"io"

	"sapwood/internal/app"
	"sapwood/internal/plan/flagvalue"

	"github.com/spf13/cobra"
)

func (a *session) samlCertCommand() *cobra.Command {
	var name string
	var out output
	form := flagvalue.OneOf(app.SAMLForms...)
	command := &cobra.Command{
		Use:   "saml-cert --name CN",
		Short: "Print a script that makes a Power BI gateway's SAML certificate",
		Long: `Print a script that makes a self-signed certificate for single sign-on from a
Power BI gateway to HANA, followed by the steps for both. Its key has the
provider and type without which the gateway logs "Invalid provider type
specified". sapwood itself makes and holds no key.`,
		Example: `  sapwood saml-cert --name pbi-gateway -o saml.ps1
  sapwood saml-cert --name pbi-gateway --emit openssl -o saml.sh`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var script bytes.Buffer
			if err := app.WriteSAMLScript(&script, form.Value, name); err != nil {
				return usageError{err}
			}
			return a.write(out, func(w io.Writer) error {
				_, err := script.WriteTo(w)
				return err
			})
		},
	}
	command.Flags().StringVar(&name, "name", "", "the certificate's common name, `CN`")
	command.Flags().Var(&form, "emit", "the tool that the script is for")
	out.addFlags(command)
	return command
}
