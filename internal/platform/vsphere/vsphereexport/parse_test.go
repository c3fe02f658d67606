package vsphereexport_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/pasted/pastedtest"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/vsphere/vsphereexport"
	"sapwood/internal/platform/vsphere/vspherevm"
)

// samples returns what sapwood and govc 0.56 printed of one simulated vCenter.
func samples(t testing.TB) map[string]string {
	names, _ := filepath.Glob("testdata/govc/*.json")
	texts := map[string]string{}
	for _, name := range append(names, "testdata/recording.json") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(name)] = string(text)
	}
	return texts
}

func parse(t *testing.T, text string) *vsphereexport.Inventory {
	t.Helper()
	inventory, err := vsphereexport.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return inventory
}

func TestPastedSamplesReadAlike(t *testing.T) {
	for name, text := range samples(t) {
		variants := pastedtest.Variants(text)
		variants["prompt"] = "[admin@jump ~]$ govc vm.info -json hana01\n" + text + "[admin@jump ~]$ "
		variants["older govc"] = regexp.MustCompile(`"[a-z]\w*":`).ReplaceAllStringFunc(text, func(key string) string { return strings.ToUpper(key[:2]) + key[2:] })
		want := parse(t, text)
		for variant, changed := range variants {
			t.Run(name+"/"+variant, func(t *testing.T) {
				if got := parse(t, changed); !reflect.DeepEqual(got, want) {
					t.Errorf("got %+v\nwant %+v", got, want)
				}
			})
		}
	}
}

func TestExportsSayWhatTheRecordingSays(t *testing.T) {
	texts := samples(t)
	disksOf := func(names ...string) []vspherevm.VirtualDisk {
		var session string
		for _, name := range names {
			session += "$ govc\n" + texts[name+".json"]
		}
		disks := vspherevm.Of(app.Joiner.Host(collect.Facts{Payload: parse(t, session)})).Disks.Value
		for i := range disks { // no export shows the hosts
			disks[i].Cluster.Hosts, disks[i].Cluster.Disconnected = stack.Fact[int]{}, stack.Fact[[]string]{}
		}
		return disks
	}
	want := disksOf("recording")
	if len(want) != 3 || !stack.Is(want[2].Policy.Value.Level(), vspherevm.RAID5) || want[2].Controller.Kind != vspherevm.PVSCSI {
		t.Fatalf("the recording shows %+v", want)
	}
	for _, hardware := range []string{"vm", "devices"} {
		if got := disksOf(hardware, "disk-policies", "policies", "vsan", "datastores"); !reflect.DeepEqual(got, want) {
			t.Errorf("with %s: got %+v\nwant %+v", hardware, got, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	texts := samples(t)
	recording := texts["recording.json"]
	for text, want := range map[string]string{
		recording[:len(recording)/2]:                                            "cut short",
		strings.Replace(recording, `"version": 1`, `"version": 2`, 1):           "use a newer one",
		strings.Replace(recording, `"unit": 0`, `"unit": "x"`, 1):               "cannot be a JSON string",
		strings.Replace(recording, `"unit": 0`, `"unit" 0`, 1):                  "damaged",
		recording + texts["vm.json"]:                                            "a file of its own",
		`{"format": "sapwood-vsphere", "version": 1, "api_version": "8.0"}`:     "holds no VM",
		`{"virtualMachines": null}`:                                             "check the name",
		`[{"name": "disk-1000-0", "id": {"key": "vm-1:x"}, "policyID": "abc"}]`: "names no disk",
		"VM home      vSAN Default Storage Policy  compliant\n":                 "with -json",
	} {
		if _, err := vsphereexport.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to say %q", err, want)
		}
	}
	if _, err := vsphereexport.Parse([]byte(`[{"resourceType": "virtualMachines"}]`)); !errors.Is(err, vsphereexport.ErrOtherKind) {
		t.Errorf("Azure's list of sizes gives %v", err)
	}
}

func TestAnOddPolicyValueIsUnknown(t *testing.T) {
	known := func(p vspherevm.Policy) (count int) {
		for _, is := range []bool{p.Failures.Known, p.SiteFailures.Known, p.ErasureCoding.Known, p.StripeWidth.Known, p.ReservedPercent.Known, p.Checksum.Known, p.IOPSLimit.Known} {
			if is {
				count++
			}
		}
		return count
	}
	for id, values := range map[string][2]string{
		"hostFailuresToTolerate": {"3", "4"}, "subFailuresToTolerate": {"1", "NOT 1"}, "stripeWidth": {"12", "0"},
		"replicaPreference":    {"RAID-1(Mirroring)-Performance", "RAID-10"},
		"proportionalCapacity": {"50", `{"min":0}`}, "checksumDisabled": {"true", ""}, "iopsLimit": {"100", "-1"},
	} {
		for i, value := range values {
			if got := (vsphereexport.Policy{Rules: []vsphereexport.Capability{{ID: id, Value: value}}}).Values(); known(got) != 7-i {
				t.Errorf("%s of %q gives %+v", id, value, got)
			}
		}
	}
	if got := (vsphereexport.Policy{Rules: []vsphereexport.Capability{{ID: "stripeWidth", Value: "1"}, {ID: "stripeWidth", Value: "2"}}}).Values(); got.StripeWidth.Known {
		t.Errorf("two rule sets that differ give %+v", got.StripeWidth)
	}
}

func FuzzParse(f *testing.F) {
	texts := samples(f)
	for _, text := range texts {
		f.Add(text)
	}
	f.Add(texts["devices.json"] + texts["disk-policies.json"] + texts["vsan.json"])
	f.Fuzz(func(t *testing.T, text string) {
		inventory, err := vsphereexport.Parse([]byte(text))
		if err != nil {
			return
		}
		for _, host := range app.Joiner.Landscape([]collect.Facts{{Payload: inventory}}) {
			for _, finding := range app.Rules.Judge(limits.New(host, catalog.Embedded())) {
				if finding.Status == rules.Unknown && finding.Seen == "" {
					t.Errorf("%s is unknown without a reason", finding.Rule.ID)
				}
			}
		}
	})
}
