package probe

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const secret = "hunter2"

const computeAnswer = `{"vmSize": "Standard_E8s_v3", "tags": "pw:hunter2", "tagsList": [{"name": "pw", "value": "hunter2"}],
	"userData": "hunter2", "customData": "hunter2", "publicKeys": [{"keyData": "hunter2"}], "aLaterField": "hunter2",
	"storageProfile": {"dataDisks": [{"lun": "0", "vhd": {"uri": "https://x/?sig=hunter2"}}],
	"osDisk": {"encryptionSettings": {"diskEncryptionKey": {"secretUrl": "hunter2"}}}}}`

func azureService() Service {
	return TestVendors.Services[slices.IndexFunc(TestVendors.Services, func(s Service) bool { return s.ID == "azure-metadata" })]
}

// mockMetadata hands answer the number of each request, from 1.
func mockMetadata(t *testing.T, answer func(w http.ResponseWriter, r *http.Request, try int32)) (string, *atomic.Int32) {
	var tries atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Metadata") != "true" || r.RequestURI != "/metadata/instance/compute?api-version=2021-12-13" {
			t.Errorf("got %s with %v", r.RequestURI, r.Header)
		}
		answer(w, r, tries.Add(1))
	}))
	t.Cleanup(server.Close)
	return server.URL, &tries
}

func TestMetadataKeepsOnlyListedFields(t *testing.T) {
	url, _ := mockMetadata(t, func(w http.ResponseWriter, _ *http.Request, _ int32) { fmt.Fprint(w, computeAnswer) })
	text, err := (&Live{Vendors: TestVendors, MetadataURL: url + "/"}).Probe("azure-metadata", "compute")
	if err != nil || !strings.Contains(text, `"lun": "0"`) || strings.Contains(text, secret) {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestMetadataRetries(t *testing.T) {
	for status, retried := range map[int]bool{302: false, 400: false, 404: true, 410: true, 429: true, 500: true} {
		url, tries := mockMetadata(t, func(w http.ResponseWriter, _ *http.Request, try int32) {
			if try < 3 {
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(status)
			}
			fmt.Fprint(w, computeAnswer)
		})
		_, err := azureService().fetch(url, time.Minute, time.Millisecond)
		if retried != (err == nil) || retried != (tries.Load() > 1) {
			t.Errorf("%d: got %v after %d tries", status, err, tries.Load())
		}

		// No pause starts that the time left cannot hold.
		tries.Store(0)
		_, err = azureService().fetch(url, time.Minute, time.Minute)
		if want := fmt.Sprint("it answered ", status, " ", http.StatusText(status)); !Is(err, Failed) || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMetadataHasOneDeadline(t *testing.T) {
	for name, begin := range map[string]func(http.ResponseWriter){
		"silent": func(http.ResponseWriter) {},
		"slow": func(w http.ResponseWriter) {
			fmt.Fprint(w, computeAnswer[:20])
			w.(http.Flusher).Flush()
		},
	} {
		url, tries := mockMetadata(t, func(w http.ResponseWriter, r *http.Request, _ int32) {
			begin(w)
			<-r.Context().Done()
		})
		if _, err := azureService().fetch(url, 50*time.Millisecond, time.Millisecond); !Is(err, TimedOut) || tries.Load() > 1 {
			t.Errorf("%s: got %v after %d tries", name, err, tries.Load())
		}
	}
}

func TestUnusableMetadataIsNotQuoted(t *testing.T) {
	for _, body := range []string{"", "<html>" + secret, computeAnswer[:60], `{"userData": "hunter2"}`} {
		url, _ := mockMetadata(t, func(w http.ResponseWriter, _ *http.Request, _ int32) { fmt.Fprint(w, body) })
		if text, err := azureService().fetch(url, time.Minute, time.Millisecond); !Is(err, Failed) || strings.Contains(text+err.Error(), secret) {
			t.Errorf("%q: got %q, %v", body, text, err)
		}
	}
}

// Go sends no loopback request to a proxy, so a mock could not show this.
func TestMetadataUsesNoProxy(t *testing.T) {
	if transport, ok := metadataClient.Transport.(*http.Transport); !ok || transport.Proxy != nil {
		t.Error("the client may use a proxy")
	}
}
