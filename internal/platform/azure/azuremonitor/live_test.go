package azuremonitor_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/fake"

	"sapwood/internal/model/history"
	"sapwood/internal/platform/azure/azureexport"
	"sapwood/internal/platform/azure/azuremonitor"
)

// answerBatch holds a call to what Microsoft documents, and has one value at its start for each of 12 LUNs.
func answerBatch(w http.ResponseWriter, r *http.Request) {
	var body struct{ ResourceIDs []string }
	query := r.URL.Query()
	names, split := strings.Split(query.Get("metricnames"), ","), query.Get("filter") == "LUN eq '*'"
	if json.NewDecoder(r.Body).Decode(&body) != nil || len(body.ResourceIDs) > 50 || len(names) > 20 ||
		split && strings.Contains(query.Get("metricnames"), "VM ") || !strings.HasSuffix(r.URL.Path, "/metrics:getBatch") {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	luns := 0
	if split {
		if luns = 10; query.Get("top") == "64" {
			luns = 12
		}
	}
	var values []string
	for _, id := range body.ResourceIDs {
		values = append(values, strings.NewReplacer(resource, id, "2026-12-22T01:00:00Z", query.Get("starttime"), "PT1H", query.Get("interval")).Replace(reply(names[0], `"average":97`, luns)))
	}
	fmt.Fprintf(w, `{"values":[%s]}`, strings.Join(values, ","))
}

func TestFetch(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After-Ms", "1")
		switch call := calls.Add(1); {
		case strings.Contains(r.URL.Path, "/denied/"):
			w.WriteHeader(http.StatusForbidden)
		case strings.Contains(r.URL.Path, "/busy/"), call%5 == 0:
			w.WriteHeader(529)
		case call%7 == 0:
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			answerBatch(w, r)
		}
	}))
	defer server.Close()
	var vms []azureexport.VM
	for i, subscription := range append(strings.Fields(strings.Repeat("own ", 60)), "busy", "denied") {
		vms = append(vms, azureexport.VM{Resource: azureexport.Resource{Subscription: subscription, Group: "rg", Name: fmt.Sprint("db", i)}, Location: "westeurope"})
	}
	recordings, failures := azuremonitor.Fetch(t.Context(), azuremonitor.Request{
		Credential: &fake.TokenCredential{}, Endpoint: server.URL, Transport: server.Client(),
		VMs: vms, Period: 30 * 24 * time.Hour, Until: time.Date(2026, 12, 31, 0, 2, 0, 0, time.UTC),
	})
	if len(recordings) != 60 || len(failures) != 2 ||
		!strings.Contains(failures[0].Error(), "db60: still throttled") || !strings.Contains(failures[1].Error(), "Monitoring Reader") {
		t.Fatalf("%d recordings, and %v", len(recordings), failures)
	}
	r := recordings[59]
	if used := r.Of(history.Device{Slot: history.WholeVM}).Gauges[history.Gauge{Limit: "vm-uncached-iops"}]; len(used) != 6 || used[5] != 0.97 ||
		len(r.Series) != 13 || r.Machine.VM != "db59" || r.Clock.Format(r.Spans[0].End) != "2026-12-01T00:05:00Z" || r.Notes != nil {
		t.Errorf("%+v", r)
	}
}
