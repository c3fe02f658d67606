package samlcert_test

import (
	"bytes"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
	"sapwood/internal/database/hana/samlcert"
)

const oddName = `Ñandú ’ O'Neil "x" $(touch a) /O=b+c\d, e`

func writeScript(t *testing.T, form samlcert.Form, file string) string {
	t.Helper()
	var script bytes.Buffer
	if err := samlcert.Write(&script, form, oddName); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, file), script.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func try(t *testing.T, dir, program string, arguments ...string) (string, error) {
	t.Helper()
	command := exec.Command(testenv.Program(t, program), arguments...)
	command.Dir, command.Env = dir, append(os.Environ(), "PFX_PASSWORD=for a test")
	output, err := command.CombinedOutput()
	return string(output), err
}

func run(t *testing.T, dir, program string, arguments ...string) string {
	t.Helper()
	output, err := try(t, dir, program, arguments...)
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return output
}

func readPEM(t *testing.T, dir string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "saml.crt"))
	block, _ := pem.Decode(text)
	if err != nil || block == nil {
		t.Fatalf("saml.crt is no PEM file: %v\n%s", err, text)
	}
	return block.Bytes
}

func TestOpenSSLMakesTheCertificate(t *testing.T) {
	testenv.Program(t, "openssl")
	for _, shell := range []string{"bash", "ksh"} {
		t.Run(shell, func(t *testing.T) {
			dir := writeScript(t, samlcert.OpenSSL, "saml.sh")
			output := run(t, dir, shell, "saml.sh")
			certificate, err := x509.ParseCertificate(readPEM(t, dir))
			if err != nil {
				t.Fatal(err)
			}
			months := certificate.NotAfter.Sub(certificate.NotBefore) / (730 * time.Hour)
			got := fmt.Sprint(certificate.Subject.CommonName, len(certificate.Subject.Names), certificate.PublicKey.(*rsa.PublicKey).N.BitLen(),
				certificate.SignatureAlgorithm, int(months), certificate.IsCA, int(certificate.KeyUsage), len(certificate.ExtKeyUsage))
			if want := fmt.Sprint(oddName, 1, 2048, x509.SHA256WithRSA, 120, true, 0, 0); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			if !strings.Contains(output, fmt.Sprintf("Thumbprint: %X\n", sha1.Sum(certificate.Raw))) {
				t.Errorf("no thumbprint in %s", output)
			}

			bags := run(t, dir, "openssl", "pkcs12", "-in", "saml.pfx", "-passin", "env:PFX_PASSWORD", "-nocerts", "-nodes")
			for _, attribute := range []string{"Microsoft CSP Name: " + samlcert.Provider, "Microsoft Local Key set", "X509v3 Key Usage: 10"} {
				if !strings.Contains(bags, attribute) {
					t.Errorf("the PFX lacks %q", attribute)
				}
			}
			if entries, _ := os.ReadDir(dir); len(entries) != 3 {
				t.Errorf("the script left %v", entries)
			}
			if _, err := try(t, dir, shell, "saml.sh"); err == nil || !bytes.Equal(readPEM(t, dir), certificate.Raw) {
				t.Error("a second run replaced the certificate")
			}
		})
	}
}

func TestShellcheckAcceptsTheScript(t *testing.T) {
	// The notes left out say that the name stays text, as it should.
	run(t, writeScript(t, samlcert.OpenSSL, "saml.sh"), "shellcheck", "--exclude=SC1111,SC1112,SC2016", "saml.sh")
}

// New-SelfSignedCertificate exists on Windows only, so a function stands in for it.
func TestPowerShellAsksForTheRightKey(t *testing.T) {
	dir := writeScript(t, samlcert.PowerShell, "saml.ps1")
	run(t, dir, "pwsh", "-NoProfile", "-Command", `
function New-SelfSignedCertificate {
  param($Subject, $CertStoreLocation, $KeyAlgorithm, $KeyLength, $HashAlgorithm, $NotAfter, $Provider, $KeySpec, $TextExtension, $KeyUsage, $SuppressOid)
  $PSBoundParameters.Name = [Security.Cryptography.X509Certificates.X500DistinguishedName]::new($Subject).EnumerateRelativeDistinguishedNames().GetSingleElementValue()
  $PSBoundParameters | ConvertTo-Json | Set-Content asked.json
  @{RawData = [byte[]](1..100); Thumbprint = 'AB'}
}
./saml.ps1`)
	type asked struct{ Name, Provider, KeySpec, KeyUsage, SuppressOid, TextExtension, CertStoreLocation string }
	var got asked
	text, err := os.ReadFile(filepath.Join(dir, "asked.json"))
	if err == nil {
		err = json.Unmarshal(text, &got)
	}
	want := asked{oddName, samlcert.Provider, "KeyExchange", "None", "2.5.29.37", "2.5.29.19={text}CA=true", `Cert:\LocalMachine\My`}
	if err != nil || got != want {
		t.Errorf("got %+v (%v), want %+v", got, err, want)
	}
	if raw := readPEM(t, dir); len(raw) != 100 {
		t.Errorf("saml.crt holds %d bytes, want 100", len(raw))
	}
}

func TestBadNames(t *testing.T) {
	for _, name := range []string{"", " ", "a\nb", "\xff", strings.Repeat("x", 65)} {
		if samlcert.Write(io.Discard, samlcert.PowerShell, name) == nil {
			t.Errorf("%q is accepted", name)
		}
	}
}
