package acceptance

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"sapwood/internal/base/testenv"
)

// inOwnNetwork runs the test again where loopback is the only interface. It reports true in that second run.
func inOwnNetwork(t *testing.T) bool {
	const mark = "SAPWOOD_TEST_OWN_NETWORK"
	if os.Getenv(mark) == "" {
		self, err := os.Executable()
		must(t, err)
		again := exec.Command(self, "-test.run=^"+t.Name()+"$", "-test.v")
		again.Env, again.SysProcAttr = append(os.Environ(), mark+"=1"), &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
		output, err := again.CombinedOutput()
		if again.Process == nil {
			testenv.Missing(t, fmt.Sprint("needs a network namespace, and so root: ", err))
		} else if err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return false
	}
	if interfaces, err := net.InterfaceAddrs(); err != nil || len(interfaces) > 0 {
		t.Fatalf("the network is not empty: %v, %v", interfaces, err)
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	must(t, err)
	defer unix.Close(socket) //nolint:errcheck // nothing was written
	loopback, err := unix.NewIfreq("lo")
	must(t, err)
	loopback.SetUint16(unix.IFF_UP)
	must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
	return true
}

// mockAzure answers what the provider asks for a plan, and returns the environment that leads it there.
func mockAzure(t *testing.T) []string {
	const nobody = "00000000-0000-0000-0000-000000000000"
	type object = map[string]any
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var answer object
		switch own, path := "https://"+r.Host, r.URL.Path; {
		case path == "/metadata/endpoints":
			answer = object{
				"name": "mock", "resourceManager": own + "/", "microsoftGraphResourceId": own + "/", "suffixes": object{"storage": r.Host, "keyVaultDns": r.Host},
				"authentication": object{"loginEndpoint": own, "audiences": []string{own + "/"}, "tenant": "common", "identityProvider": "AAD"},
			}
		case strings.HasSuffix(path, "/token"):
			claims := fmt.Appendf(nil, `{"oid":%[1]q,"tid":%[1]q,"appid":%[1]q}`, nobody)
			answer = object{"access_token": "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".", "token_type": "Bearer", "expires_in": 3600}
		case r.Method == http.MethodGet && strings.Contains(path, "/virtualMachines/"):
			answer = object{"id": path, "name": filepath.Base(path), "location": "westeurope", "properties": object{}}
		default:
			t.Errorf("the provider sent %s %s", r.Method, path)
			w.WriteHeader(http.StatusBadRequest)
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(server.Close)
	home := t.TempDir()
	provider, err := filepath.EvalSymlinks(testenv.Program(t, "terraform-provider-azurerm"))
	must(t, err)
	certificate, settings := filepath.Join(home, "mock.pem"), filepath.Join(home, "cli.tfrc")
	must(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	// With an override, nothing is installed and no registry is asked.
	must(t, os.WriteFile(settings, fmt.Appendf(nil, "provider_installation {\n dev_overrides {\n \"hashicorp/azurerm\" = %q\n }\n}\n", filepath.Dir(provider)), 0o600))
	return []string{
		"HOME=" + home, "TF_CLI_CONFIG_FILE=" + settings, "TF_CLI_ARGS_plan=-refresh=false -input=false", "CHECKPOINT_DISABLE=1", "SSL_CERT_FILE=" + certificate,
		"ARM_METADATA_HOSTNAME=" + server.Listener.Addr().String(), "ARM_ENVIRONMENT=mock", "ARM_CLIENT_SECRET=none",
		"ARM_CLIENT_ID=" + nobody, "ARM_TENANT_ID=" + nobody, "ARM_SUBSCRIPTION_ID=" + nobody,
		"ARM_USE_CLI=false", "ARM_USE_MSI=false", "ARM_USE_OIDC=false", "ARM_PROVIDER_ENHANCED_VALIDATION=false",
	}
}
