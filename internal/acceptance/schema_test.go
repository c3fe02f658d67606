package acceptance

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"sapwood/internal/base/testenv"
)

func validate(t *testing.T, name, what string, document []byte) {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(testenv.Repository("docs", "schemas", name+".json"))
	must(t, err)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	must(t, err)
	if err := schema.Validate(value); err != nil {
		t.Errorf("%s: %v", what, err)
	}
	if schema.Validate(map[string]any{}) == nil {
		t.Errorf("the schema %s demands nothing", name)
	}
}

func TestOutputFitsItsSchema(t *testing.T) {
	t.Chdir(testenv.Repository())
	const results = "internal/load/results/testdata/"
	for _, line := range []string{
		"check examples/ase-faulty.json examples/exports examples/awr.txt",
		"check internal/platform/vsphere/vsphereexport/testdata/guest.json internal/platform/vsphere/vsphereexport/testdata/recording.json",
		"explain examples/fio-8k.txt examples/iostat-week.txt --disks 3xP40 --caching ReadOnly",
		"explain " + results + "watch-1.jsonl " + results + "bench-1-sustained.json",
		"compare " + results + "bench-1-burst.json " + results + "bench-1-sustained.json",
		"diff examples/ase-faulty.json examples/ase-fixed.json",
		"diff examples/exports examples/ase-sound.json",
		"plan --db ase --sid AS1 --data 1TiB --hadr dr --log-mibps 8",
		"plan --db hana --sid HN1 --memory 512GiB --platform vsan",
		"plan --grow examples/ase-sound.json --data +500GiB",
		"runbook examples/ase-faulty.json --cheaper",
		"runbook examples/exports",
		"rules",
	} {
		words := strings.Fields(line)
		validate(t, words[0], line, sapwood(t, append(words, "--format", "json")...))
	}
	for name, schema := range map[string]string{"evidence-1.json": "evidence", "vsphere-1.json": "vsphere"} {
		validate(t, schema, name, read(t, "internal/acceptance/"+stored+name))
	}
}

func TestLiveOutputFitsItsSchema(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("bench and watch run on Linux only")
	}
	metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"vmSize": "Standard_E8s_v3"}`)
	}))
	defer metadata.Close()
	mock, dir := "--imds-url="+metadata.URL, t.TempDir()

	validate(t, "evidence", "collect", sapwood(t, "collect", mock))
	validate(t, "watch", "watch", sapwood(t, "watch", mock, "--duration=300ms", "--interval=100ms", "--format=json", "--save", dir+"/samples"))

	testenv.Program(t, "fio")
	must(t, os.WriteFile(dir+"/file", bytes.Repeat([]byte("data"), 8<<20), 0o600))
	validate(t, "bench", "bench", sapwood(t, "bench", mock, "--read-file", dir+"/file", "--profile=microsoft", "--runtime=1s", "--allow-live", "--format=json"))
}
