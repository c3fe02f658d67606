package app

import (
	"io"

	"sapwood/internal/database/hana/samlcert"
)

// SAMLForms are the tools for which "saml-cert" writes a script, the default first.
var SAMLForms = []string{string(samlcert.PowerShell), string(samlcert.OpenSSL)}

// WriteSAMLScript writes the script that makes a certificate with a common name.
func WriteSAMLScript(w io.Writer, form, name string) error {
	return samlcert.Write(w, samlcert.Form(form), name)
}
