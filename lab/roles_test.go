//go:build lab

package lab

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestRoles(t *testing.T) {
	t.Parallel()
	accelerated := P30
	accelerated.WriteAccelerator = true
	g := Boot(t, VM{Size: "Standard_M64s", Disks: slices.Concat(
		P30.At(0, 1), accelerated.At(2), P30.At(Range(3, 18)...),
	)})

	// Each step adds to the host that the one before it left.
	t.Run("no SAP mount", func(t *testing.T) { testNoSAPMount(t, g) })
	t.Run("OS on LVM", func(t *testing.T) { testOSOnLVM(t, g) })
	t.Run("one mount for HANA", func(t *testing.T) { testOneHANAMount(t, g) })
	t.Run("five databases", func(t *testing.T) { testDatabases(t, g) })
	t.Run("without root", func(t *testing.T) { testWithoutRoot(t, g) })
	for _, command := range []string{"check", "collect"} {
		t.Run(command+" only reads", func(t *testing.T) { testOnlyReads(t, g, "/tmp/out", Sapwood(command, "-o", "/tmp/out/result")...) })
	}
	t.Run("hung NFS server", func(t *testing.T) { testHungNFS(t, g) })
}

func testNoSAPMount(t *testing.T, g *Guest) {
	host := checkTwice(t, g)
	if host.Name != "dbhost" || host.Platform != "azure" || host.VMSize != "Standard_M64s" {
		t.Errorf("got %s, a %s on %s; want dbhost, a Standard_M64s on azure", host.Name, host.VMSize, host.Platform)
	}
	for _, volume := range host.Volumes {
		if volume.Role != "os" {
			t.Errorf("%s has role %s on a host with no database", volume.Mount, volume.Role)
		}
	}
	expectVerdicts(t, host, "host", verdicts{"os-disk-caching": "pass", "accelerated-networking": "unknown"})
	if text := g.Run(t, Sapwood("check")...); !strings.Contains(text, "sapwood.yaml") {
		t.Errorf("want a hint on how to name the database's directories, got:\n%s", text)
	}
}

func testOSOnLVM(t *testing.T, g *Guest) {
	host := ParseHost(t, g.Script(t, "layouts/os-on-lvm.sh", Sapwood("check", "--format", "json")...))
	if disks := volumeAt(t, host, "/").Disks; len(disks) != 1 || disks[0].Device != "sda" {
		t.Errorf("/ lies on %+v, want sda", disks)
	}
	expectRoles(t, host, "/", "ase-data")
	expectVerdicts(t, host, "mount:/", verdicts{"os-disk": "fail", "fstab-device": accepted})
}

func testOneHANAMount(t *testing.T, g *Guest) {
	g.Script(t, "layouts/one-hana.sh")
	host := checkTwice(t, g)
	expectRoles(t, host, "/hana", "hana-data", "hana-log", "hana-shared")
	expectVerdicts(t, host, "mount:/hana", verdicts{"volume-separation": flagged})

	g.Run(t, "umount", "/hana")
	g.Run(t, "sed", "-i", "/hana/d", "/etc/fstab")
}

func testDatabases(t *testing.T, g *Guest) {
	g.Script(t, "layouts/databases.sh")
	g.Script(t, "layouts/db2.sh")
	g.Script(t, "layouts/maxdb.sh")
	host := checkTwice(t, g)
	t.Run("pasted", func(t *testing.T) { checkPasted(t, g, host) })

	oneP30, twoP30 := boundByDisks(5000, 200), boundByDisks(10000, 400)
	expectVolumes(t, g, host, []built{
		{"HANA data", "/hana/data/HN1/mnt00001", "hana-data", 2, 256, Range(0, 1), twoP30, verdicts{"stripe-size": "pass", "volume-separation": "pass"}},
		{"HANA log", "/hana/log/HN1/mnt00001", "hana-log", 2, 64, Range(2, 3), Ceiling{}, verdicts{"stripe-size": "pass"}},
		{"HANA shared on NFS", "/hana/shared", "hana-shared", 0, 0, nil, Ceiling{}, verdicts{"lvm-used": "none", "fstab-device": accepted, "fstab-missing": "pass"}},
		{"Oracle home", "/oracle/OR1", "oracle-home", 1, 0, []int{4}, oneP30, nil},
		{"Oracle archive", "/oracle/OR1/oraarch", "oracle-archive", 1, 0, []int{4}, oneP30, nil},
		{"Oracle data", "/oracle/OR1/sapdata1", "oracle-data", 1, 0, []int{5}, oneP30, nil},
		{"Oracle redo", "/oracle/OR1/origlogA", "oracle-log", 1, 0, []int{6}, oneP30, nil},
		{"Db2 home", "/db2", "db2-home", 1, 0, []int{12}, oneP30, nil},
		{"Db2 archive", "/db2/DB1/offline_log_dir", "db2-archive", 1, 0, []int{12}, oneP30, nil},
		{"Db2 data", "/db2/DB1/sapdata", "db2-data", 2, 256, Range(13, 14), twoP30, verdicts{"stripe-size": "pass", "db2-sector-size": "pass"}},
		{"Db2 log", "/db2/DB1/log_dir", "db2-log", 1, 0, []int{15}, oneP30, verdicts{"volume-separation": "pass"}},
		{"MaxDB software", "/sapdb/data", "maxdb-home", 1, 0, []int{16}, oneP30, nil},
		{"MaxDB data", "/sapdb/MX1/sapdata", "maxdb-data", 1, 0, []int{17}, oneP30, verdicts{"stripe-count": "pass", "stripe-size": "none"}},
		{"MaxDB log", "/sapdb/MX1/saplog", "maxdb-log", 1, 0, []int{18}, oneP30, verdicts{"volume-separation": "pass"}},
		{"sapdata without a number", ase + "/sapdata", "ase-data", 1, 0, []int{7}, oneP30, nil},
		{"symbolic link", "/mnt/fast", "ase-log", 1, 0, []int{8}, oneP30, verdicts{"os-disk": accepted}},
		{"bind mount of a second SID", "/sybase/AS2/sapdata_1", "ase-data", 1, 0, []int{9}, oneP30, verdicts{"fstab-missing": "pass", "fstab-device": accepted}},
	})
	t.Run("log on the OS disk", func(t *testing.T) {
		expectRoles(t, host, "/", "ase-log")
		expectVerdicts(t, host, "mount:/", verdicts{"os-disk": "fail"})
	})
	t.Run("Write Accelerator on half of a stripe", func(t *testing.T) {
		expectVerdicts(t, host, "lun:2", verdicts{"write-accelerator": "pass"})
		expectVerdicts(t, host, "lun:3", verdicts{"write-accelerator": "fail"})
	})
}

var needsRoot = regexp.MustCompile(`needs\s+root`)

func testWithoutRoot(t *testing.T, g *Guest) {
	const data = "/hana/data/HN1/mnt00001"
	host := g.CheckAs(t, Nobody)
	expectRoles(t, host, data, "hana-data")
	expectDisks(t, volumeAt(t, host, data), Range(0, 1), devicesByLUN(t, g))
	expectVerdicts(t, host, "mount:"+data, verdicts{"stripe-count": "pass|unknown", "stripe-size": "pass|unknown"})

	if text := g.RunAs(t, Nobody, Sapwood("check")...); !needsRoot.MatchString(text) {
		t.Errorf("want a word on what root would add, got:\n%s", text)
	}
}
