package azurerules_test

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// The layouts of Microsoft's SAP deployment automation framework (Azure/sap-automation 3.18).

type framework struct{ ruletest.Fixture }

func newFramework(t *testing.T, size string) framework { return framework{ruletest.New(t, size)} }

// premium mounts count disks of a size in GiB, given as "2x128".
func (f framework) premium(dir string, role stack.Role, disks string, mode azurevm.Caching, stripeKiB units.Bytes) framework {
	var count int
	var size units.Bytes
	if _, err := fmt.Sscanf(disks, "%dx%d", &count, &size); err != nil {
		f.T.Fatal(err)
	}
	tier, _ := catalog.Embedded().Tier(string(azurevm.PremiumSSD), size*units.GiB)
	if size*units.GiB >= azurevm.UncachableFrom {
		mode = azurevm.CacheNone
	}
	first := len(f.VM.DataDisks.Value)
	f.Mount(dir, role, fmt.Sprint(count, "x", tier.Name), mode, stripeKiB)
	for lun := first; lun < first+count; lun++ {
		if f.LUN(lun).Size = size * units.GiB; role == "hana-log" {
			f.Accelerate(lun)
		}
	}
	return f
}

func frameworkHosts(t *testing.T) map[string]ruletest.Fixture {
	hosts := map[string]ruletest.Fixture{}
	const home = "/sybase/AS1"
	for _, row := range []string{
		"E8ds_v5 1 2x128 1x128 1x64 1x32 1x128", "E16ds_v4 1 2x256 1x128 1x32 1x32 1x128",
		"E16ds_v4 1 2x512 1x128 1x32 1x32 2x128", "E16as_v4 4 2x256 1x256 1x64 1x64 1x128",
	} {
		cell := strings.Fields(row)
		f := newFramework(t, cell[0]).premium(home, "ase-home", "1x32", azurevm.CacheReadOnly, 0).premium(ruletest.ASELog, "ase-log", cell[3], azurevm.CacheNone, 64).
			premium(home+"/saptemp", "ase-temp", cell[4], azurevm.CacheReadOnly, 128).premium(home+"/sybtemp", "ase-temp", cell[5], azurevm.CacheNone, 128).
			premium(home+"/backups", "ase-backup", cell[6], azurevm.CacheNone, 128).premium(home+"/sybsystem", "ase-system", "1x64", azurevm.CacheNone, 0).
			premium(home+"/sybsecurity", "ase-system", "1x32", azurevm.CacheNone, 0).premium(home+"/sapdiag", "ase-system", "1x32", azurevm.CacheNone, 0)
		for set := range int(cell[1][0] - '0') {
			f.premium(fmt.Sprint(home, "/sapdata_", set+1), "ase-data", cell[2], azurevm.CacheReadOnly, 256)
		}
		hosts["ASE "+row] = f.Fixture
	}
	for _, row := range []string{
		"E32ds_v5 3x128 Ultra:128GiB:1800:250 1x256 1x256", "M32ts 4x64 3x128 1x512 1x512", "M64s 4x255 3x255 1x1023 1x1023",
		"M128s 4x512 3x255 1x1023 2x1023", "M208ms_v2 4x2048 3x255 1x1023 3x2048", "M416ms_v2 4x4096 3x255 1x1023 4x4096",
	} {
		cell := strings.Fields(row)
		f := newFramework(t, cell[0]).premium("/hana/data", "hana-data", cell[1], azurevm.CacheNone, 256).premium("/hana/shared", "hana-shared", cell[3], azurevm.CacheReadOnly, 0).
			premium("/hana/backup", "hana-backup", cell[4], azurevm.CacheReadOnly, 1024).premium("/usr/sap", "hana-home", "1x128", azurevm.CacheReadOnly, 0)
		if strings.HasPrefix(cell[2], "Ultra") {
			hosts["HANA "+row] = f.Mount("/hana/log", "hana-log", cell[2], azurevm.CacheNone, 64)
		} else {
			hosts["HANA "+row] = f.premium("/hana/log", "hana-log", cell[2], azurevm.CacheNone, 64).Fixture
		}
	}
	for _, row := range []string{
		"E32ds_v5 304GiB:3000:425 128GiB:3000:275 256 256", "M32ts 224GiB:3000:425 96GiB:3000:275 192 512",
		"M64s 1232GiB:5000:600 512GiB:3000:275 1024 1024", "M128s 2464GiB:12000:800 512GiB:4000:300 1024 3072",
		"M208ms_v2 6848GiB:15000:1000 512GiB:4500:350 1024 6144", "M416ms_v2 13680GiB:25000:1200 512GiB:5000:400 1024 5096",
	} {
		cell := strings.Fields(row)
		hosts["HANA v2 "+row] = newFramework(t, cell[0]).Mount("/hana/data", "hana-data", "v2:"+cell[1], azurevm.CacheNone, 0).
			Mount("/hana/log", "hana-log", "v2:"+cell[2], azurevm.CacheNone, 0).Mount("/hana/shared", "hana-shared", "v2:"+cell[3]+"GiB:3000:125", azurevm.CacheNone, 0).
			Mount("/hana/backup", "hana-backup", "v2:"+cell[4]+"GiB:3000:125", azurevm.CacheNone, 0)
	}
	hosts["HANA on NetApp Files"] = ruletest.HANAOnNFS(t)
	for _, row := range []string{
		"E8ds_v5 1x64 1x64 4x128 4x128 4x128", "E16ds_v5 2x128 2x128 4x256 4x256 4x256",
		"E32ds_v5 2x256 2x128 4x512 4x512 4x512", "E32ds_v5 2x512 2x256 4x1024 4x1024 4x512",
	} {
		cell := strings.Fields(row)
		hosts["Oracle "+row], hosts["Oracle ASM "+row] = frameworkOracle(t, cell), frameworkASM(t, cell)
	}
	return hosts
}

func frameworkOracle(t *testing.T, cell []string) ruletest.Fixture {
	const home = "/oracle/AS1"
	f := newFramework(t, cell[0]).premium(home, "oracle-home", "1x128", azurevm.CacheReadOnly, 0).premium(home+"/oraarch", "oracle-archive", "1x256", azurevm.CacheReadOnly, 0)
	for i, redo := range []string{"origlogA", "origlogB", "mirrlogA", "mirrlogB"} {
		f.premium(fmt.Sprint(home, "/sapdata", i+1), "oracle-data", cell[1], azurevm.CacheReadOnly, 256).premium(home+"/"+redo, "oracle-log", cell[2], azurevm.CacheNone, 128)
	}
	return f.Fixture
}

func frameworkASM(t *testing.T, cell []string) ruletest.Fixture {
	f := newFramework(t, cell[0]).premium("/oracle/AS1", "oracle-home", "1x128", azurevm.CacheReadOnly, 0).premium("+DATA", "oracle-data", cell[3], azurevm.CacheReadOnly, 4096).
		premium("+ARCH", "oracle-archive", cell[4], azurevm.CacheNone, 4096).premium("+RECO", "oracle-backup", cell[5], azurevm.CacheNone, 4096)
	azurevm.Edit(&f.VM.OSDisk.Value, func(d *azurevm.Attachment) { d.Caching = azurevm.CacheNone })
	f.Volumes, f.Fstab.Value = f.Volumes[:2], f.Fstab.Value[:1]
	for i := 2; i < len(f.Disks); i++ {
		f.Disks[i].Claim = stack.Seen(stack.Claim{By: "Oracle ASM", Database: true}, "test")
	}
	return f.Fixture
}

func TestMicrosoftsLayoutsNeverFail(t *testing.T) {
	hosts := frameworkHosts(t)
	for name, f := range hosts {
		if f.Tuning == nil {
			f.Tuned()
		}
		findings := f.Judge()
		if worst := findings[0]; worst.Status == rules.Fail || len(findings) < 30 {
			t.Errorf("%s: %d findings, and %s on %s is %s: %s", name, len(findings), worst.Rule.ID, worst.Subject, worst.Status, worst.Got)
		}
	}
	if len(hosts) != 25 {
		t.Errorf("%d layouts, want 25", len(hosts))
	}
}
