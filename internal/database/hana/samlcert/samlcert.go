// Package samlcert writes the scripts that make the certificate with which a
// Power BI gateway signs SAML assertions for HANA. It handles no key itself.
package samlcert

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/template"
	"unicode"
	"unicode/utf8"

	"sapwood/internal/report/emit"
)

// Form is the tool that a script is for.
type Form string

// The forms.
const (
	PowerShell Form = "powershell"
	OpenSSL    Form = "openssl"
)

// Provider must hold the key, or the gateway logs "Invalid provider type specified".
const Provider = "Microsoft Enhanced RSA and AES Cryptographic Provider"

// longestName is X.520's bound on a common name.
const longestName = 64

//go:embed *.tmpl
var scripts embed.FS

// Write writes the script for a common name.
func Write(w io.Writer, form Form, name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("give the certificate's common name, such as --name pbi-gateway")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return errors.New("the name holds a character that cannot be printed")
	case utf8.RuneCountInString(name) > longestName:
		return fmt.Errorf("a common name has at most %d characters", longestName)
	}
	// Each tool parses the subject once more, by rules of its own.
	subject := emit.PowerShellText(`CN="` + strings.ReplaceAll(name, `"`, `""`) + `"`)
	if form == OpenSSL {
		subject = emit.ShellText("/CN=" + strings.NewReplacer(`\`, `\\`, "/", `\/`, "+", `\+`).Replace(name))
	}
	return template.Must(template.ParseFS(scripts, "*.tmpl")).ExecuteTemplate(w, string(form)+".tmpl",
		struct{ Subject, Provider string }{subject, Provider})
}
