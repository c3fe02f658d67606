// Package vcenter records a vCenter's VMs, policies and clusters through
// govmomi. It calls no method that changes anything.
package vcenter

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/session"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

const (
	connectDeadline = 20 * time.Second
	answerDeadline  = 2 * time.Minute
)

// Login says where vCenter is, whom to trust, and who asks.
type Login struct {
	address             *url.URL
	user                *url.Userinfo
	caFiles, knownHosts string
	wantsInsecure       bool
}

// NewLogin reads an address and govc's environment variables. No error repeats
// the address, which may hold a password.
func NewLogin(address string, getenv func(string) string) (Login, error) {
	parsed, err := soap.ParseURL(strings.TrimSpace(cmp.Or(address, getenv("GOVC_URL"))))
	switch {
	case err != nil || parsed == nil || parsed.Hostname() == "" || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@"):
		return Login{}, errors.New("--vsphere takes vCenter's name or URL, such as vcenter.example.com; put the login in GOVC_USERNAME and GOVC_PASSWORD")
	case parsed.Scheme != "https":
		return Login{}, errors.New("--vsphere takes https only, since the password would travel in clear")
	}
	user := parsed.User
	if usual, err := soap.ParseURL(getenv("GOVC_URL")); err == nil && usual != nil && user.Username() == "" && strings.EqualFold(usual.Host, parsed.Host) {
		user = usual.User
	}
	// As for govc, either variable may name a file that holds the value.
	name, nameErr := session.Secret(getenv("GOVC_USERNAME"))
	password, passwordErr := session.Secret(getenv("GOVC_PASSWORD"))
	if nameErr != nil || passwordErr != nil {
		return Login{}, errors.New("GOVC_USERNAME or GOVC_PASSWORD names a file that you may not read")
	}
	inURL, _ := user.Password()
	if name, password = cmp.Or(name, user.Username()), cmp.Or(password, inURL); name == "" || password == "" {
		return Login{}, errors.New("--vsphere needs a login: set GOVC_USERNAME and GOVC_PASSWORD")
	}
	if parsed.Path == "/ui" || strings.HasPrefix(parsed.Path, "/ui/") { // copied from the browser
		parsed.Path = vim25.Path
	}
	insecure := strings.ToLower(getenv("GOVC_INSECURE"))
	return Login{
		address: &url.URL{Scheme: "https", Host: parsed.Host, Path: parsed.Path}, user: url.UserPassword(name, password),
		caFiles: getenv("GOVC_TLS_CA_CERTS"), knownHosts: getenv("GOVC_TLS_KNOWN_HOSTS"), wantsInsecure: insecure == "1" || insecure == "true",
	}, nil
}

// Host is vCenter's name, with its port if one was given.
func (l Login) Host() string { return l.address.Host }

func (l Login) connect(ctx context.Context) (*vim25.Client, error) {
	transport := soap.NewClient(l.address, false)
	transport.UserAgent = "sapwood"
	transport.DefaultTransport().ResponseHeaderTimeout = answerDeadline
	if l.caFiles != "" {
		if err := transport.SetRootCAs(l.caFiles); err != nil {
			return nil, fmt.Errorf("GOVC_TLS_CA_CERTS: %w", err)
		}
	}
	if err := transport.LoadThumbprints(l.knownHosts); err != nil {
		return nil, fmt.Errorf("GOVC_TLS_KNOWN_HOSTS: %w", err)
	}
	soon, cancel := context.WithTimeout(ctx, connectDeadline)
	defer cancel()
	client, err := vim25.NewClient(soon, transport)
	if err != nil {
		return nil, l.unreachable(err)
	}
	switch err := session.NewManager(client).Login(ctx, l.user); {
	case fault.Is(err, &types.InvalidLogin{}):
		return nil, errors.New("the user name or password is wrong: check GOVC_USERNAME and GOVC_PASSWORD. " +
			"The name needs its domain, as in reader@vsphere.local, and repeated tries can lock the account")
	case err != nil:
		return nil, errors.New("the login was refused, since " + cause(err))
	}
	return client, nil
}

func (l Login) unreachable(err error) error {
	if refused, ok := errors.AsType[*tls.CertificateVerificationError](err); ok && len(refused.UnverifiedCertificates) > 0 {
		text := fmt.Sprintf("its certificate is not trusted, so no password was sent: %v\n"+
			"Name the file of vCenter's CA in GOVC_TLS_CA_CERTS, and use the host name that the certificate has.", refused.Err)
		if soap.IsCertificateUntrusted(err) {
			text += fmt.Sprintf("\nOr, once its administrator confirms the thumbprint, put this line in a file named by GOVC_TLS_KNOWN_HOSTS:\n%s %s",
				l.Host(), soap.ThumbprintSHA256(refused.UnverifiedCertificates[0]))
		}
		if l.wantsInsecure {
			text += "\nsapwood does not follow GOVC_INSECURE."
		}
		return errors.New(text)
	}
	if strings.Contains(err.Error(), "thumbprint does not match") {
		return errors.New("its certificate is not the one in GOVC_TLS_KNOWN_HOSTS, so no password was sent: ask its administrator whether it was renewed")
	}
	return errors.New("no vCenter answers there: " + cause(err))
}

// cause words an error without the server's own text, which may repeat the login.
func cause(err error) string {
	var denied *types.NoPermission
	if _, ok := fault.As(err, &denied); ok {
		return "the login lacks the privilege " + cmp.Or(denied.PrivilegeId, "to see it")
	}
	if isDenied(err) {
		return "the login lacks a privilege"
	}
	if soap.IsSoapFault(err) && soap.ToSoapFault(err).VimFault() != nil {
		return "vCenter answered " + reflect.Indirect(reflect.ValueOf(soap.ToSoapFault(err).VimFault())).Type().Name()
	}
	if soap.IsSoapFault(err) || soap.IsVimFault(err) {
		return "vCenter answered with a fault"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "no answer came in time"
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err.Error()
	}
	return err.Error()
}

// isDenied also knows the plain SecurityError with which the policy service refuses.
func isDenied(err error) bool {
	return fault.Is(err, &types.NoPermission{}) || fault.Is(err, &types.SecurityError{})
}
