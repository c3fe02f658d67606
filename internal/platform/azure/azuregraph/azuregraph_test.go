package azuregraph_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"sapwood/internal/platform/azure/azureexport"
	"sapwood/internal/platform/azure/azuregraph"
)

const subscription = "11111111-2222-3333-4444-555555555555"

type fixedToken struct{}

func (fixedToken) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: "token", ExpiresOn: time.Now().Add(time.Hour)}, nil
}

// reply is one answer of the mock, in the form of Microsoft's documentation.
type reply struct {
	status  int
	headers map[string]string
	body    string
}

type received struct {
	at            time.Time
	Subscriptions []string
	Query         string
	Options       struct {
		Top       int    `json:"$top"`
		SkipToken string `json:"$skipToken"`
	}
}

func page(vm, skipToken string, headers map[string]string) reply {
	next := ""
	if skipToken != "" {
		next = fmt.Sprintf(`"$skipToken": %q,`, skipToken)
	}
	return reply{http.StatusOK, headers, fmt.Sprintf(`{"totalRecords": 3, "count": 1, "resultTruncated": "false", %s "facets": [], "data": [
		{"id": "/subscriptions/%s/resourceGroups/rg/providers/Microsoft.Compute/virtualMachines/%s", "name": %[3]q,
		 "type": "microsoft.compute/virtualmachines", "managedBy": "", "properties": {"hardwareProfile": {"vmSize": "Standard_E8s_v3"}}}]}`,
		next, subscription, vm)}
}

// list asks a mock that gives the replies in turn, and then repeats the last.
func list(t *testing.T, replies ...reply) (azureexport.Export, []received, error) {
	t.Helper()
	var requests []received
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := received{at: time.Now()}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || r.Method != http.MethodPost ||
			r.URL.Path != "/providers/Microsoft.ResourceGraph/resources" || r.Header.Get("Authorization") != "Bearer token" {
			t.Errorf("unexpected request %s %s: %v", r.Method, r.URL, err)
		}
		answer := replies[min(len(requests), len(replies)-1)]
		requests = append(requests, request)
		for name, value := range answer.headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(answer.status)
		fmt.Fprint(w, answer.body)
	}))
	defer server.Close()
	export, err := azuregraph.List(t.Context(), azuregraph.Request{
		Credential: fixedToken{}, Endpoint: server.URL, Subscriptions: []string{subscription}, Transport: server.Client(),
	})
	return export, requests, err
}

func TestFollowsEveryPage(t *testing.T) {
	export, requests, err := list(t, page("a", "one", nil), page("b", "two", nil), page("c", "", nil))
	var seen []string
	for i, vm := range export.VMs {
		seen = append(seen, vm.Name+" after "+requests[i].Options.SkipToken)
	}
	if want := []string{"a after ", "b after one", "c after two"}; err != nil || !slices.Equal(seen, want) {
		t.Fatalf("got %q, %v; want %q", seen, err, want)
	}
	if first := requests[0]; first.Options.Top != 1000 || !slices.Equal(first.Subscriptions, []string{subscription}) ||
		!strings.HasSuffix(first.Query, "order by id asc") {
		t.Errorf("the first request is %+v", first)
	}
}

const throttled = `{"error": {"code": "RateLimiting", "message": "Please provide below info when asking for support",
	"details": [{"code": "RateLimiting", "message": "Client application has been throttled."}]}}`

func TestPausesWhenTheQuotaIsUsedUp(t *testing.T) {
	spent := map[string]string{"x-ms-user-quota-remaining": "0", "x-ms-user-quota-resets-after": "00:00:01"}
	for name, first := range map[string]reply{"on a page": page("a", "one", spent), "on a refusal": {http.StatusTooManyRequests, spent, throttled}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			export, requests, err := list(t, first, page("b", "", nil))
			if err != nil || len(requests) != 2 || export.VMs[len(export.VMs)-1].Name != "b" {
				t.Fatalf("got %+v after %d requests: %v", export.VMs, len(requests), err)
			}
			if pause := requests[1].at.Sub(requests[0].at); pause < time.Second {
				t.Errorf("asked again after %s, before the quota was reset", pause)
			}
		})
	}
}

func TestFailuresNameTheCauseAndGiveNoPartialList(t *testing.T) {
	for want, second := range map[string]reply{
		"access was denied: it answered 403 AccessDenied (Access is denied to the requested resource.); the login needs the Reader role": {
			http.StatusForbidden, nil, `{"error": {"code": "AccessDenied", "message": "Please provide below info when asking for support",
			"details": [{"code": "AccessDenied", "message": "Access is denied to the requested resource."}]}}`,
		},
		"the login was not accepted: it answered 401 ExpiredAuthenticationToken": {
			http.StatusUnauthorized, nil, `{"error": {"code": "ExpiredAuthenticationToken", "message": "expired"}}`,
		},
		"still throttled after 5 retries": {http.StatusTooManyRequests, map[string]string{"retry-after-ms": "1"}, throttled},
		"the same page twice":             page("b", "one", nil),
		"cut off after 1 rows":            {http.StatusOK, nil, `{"totalRecords": 3, "count": 0, "resultTruncated": "true", "data": []}`},
		"no list of rows":                 {http.StatusOK, nil, `{"data": {"columns": []}}`},
	} {
		export, _, err := list(t, page("a", "one", nil), second)
		if err == nil || !strings.Contains(err.Error(), want) || len(export.VMs) > 0 {
			t.Errorf("got %d VMs and %v, want none and %q", len(export.VMs), err, want)
		}
	}
}
