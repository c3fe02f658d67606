package acceptance

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
)

// The inputs overlap: two recordings of one host, two exports of one age that
// conflict, and two reports of one database.
func TestOrderOfInputsChangesNothing(t *testing.T) {
	dir := t.TempDir()
	var inputs []string
	add := func(name, example string, replacements ...string) {
		text := strings.NewReplacer(replacements...).Replace(string(read(t, testenv.Repository("examples", example))))
		name = filepath.Join(dir, name)
		must(t, os.WriteFile(name, []byte(text), 0o600))
		must(t, os.Chtimes(name, time.Time{}, time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)))
		inputs = append(inputs, name)
	}
	add("before", "ase-faulty.json")
	add("after", "ase-fixed.json")
	add("vms", "exports/vms.json")
	add("other-vms", "exports/vms.json", "ReadWrite", "None", "E32ds_v5", "E16ds_v5")
	add("dbhost-vm", "exports/vms.json", "erp-ase", "dbhost", "prod-rg", "sap-rg")
	add("disks", "exports/disks.json")
	add("other-disks", "exports/disks.json", "Premium_LRS", "StandardSSD_LRS")
	add("nics", "exports/nics.json")
	add("awr", "awr.txt", "oradb1", "crm-ora")
	add("other-awr", "awr.txt", "oradb1", "crm-ora", "900    9.00ms", "2000   20.00ms")

	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		random.Shuffle(len(inputs), func(i, j int) { inputs[i], inputs[j] = inputs[j], inputs[i] })
		some := inputs[:2+random.IntN(len(inputs)-1)]
		got, want := checked(t, some...), checked(t, slices.Sorted(slices.Values(some))...)
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("in the order %q, check says\n%s\nand sorted\n%s", some, only(got, want), only(want, got))
		}
	}
}

func only(these, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(these), func(fact string) bool { return slices.Contains(others, fact) }), "\n")
}
