package oracle_test

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

type jfs2 struct {
	mount, lv string
	block     int
	disks     string
}

// aixMachine is sound, but for the file systems that replace those of their mount point.
func aixMachine(changed ...jfs2) *collecttest.Machine {
	m := collecttest.Bare()
	m.Set(probe.AIXHost, "name", "oradb1")
	for _, fs := range []jfs2{
		{"/", "hd4", 4096, "hdisk0"}, {"/oracle/PR1", "lvhome", 4096, "hdisk1"}, {"/oracle/PR1/sapdata1", "lvdata", 4096, "hdisk2 hdisk3"},
		{"/oracle/PR1/origlogA", "lvorigA", 512, "hdisk4"}, {"/oracle/PR1/mirrlogB", "lvmirrB", 512, "hdisk4"},
		{"/oracle/PR1/origlogB", "lvorigB", 512, "hdisk5"}, {"/oracle/PR1/mirrlogA", "lvmirrA", 512, "hdisk5"},
	} {
		for _, other := range changed {
			if other.mount == fs.mount {
				fs = other
			}
		}
		if fs.lv != "" {
			addJFS2(m, fs)
		}
		if fs.mount != "/" {
			m.Files(fs.mount + "/file")
		}
	}
	m.AddLine(probe.AIXMounts, "all", "nfs1 /export/trans /usr/sap/trans nfs3 Mar 02 09:00 bg,hard")
	return m
}

func addJFS2(m *collecttest.Machine, fs jfs2) {
	disks, group := strings.Fields(fs.disks), "oravg"
	if disks[0] == "hdisk0" {
		group = "rootvg"
	}
	m.AddLine(probe.AIXMounts, "all", fmt.Sprintf(" /dev/%s %s jfs2 Mar 02 09:00 rw,log=INLINE", fs.lv, fs.mount))
	m.Set(probe.AIXFileSystem, fs.mount, fmt.Sprintf("/dev/%s -- %s jfs2 2097152 rw yes no\n"+
		"  (lv size: 2097152, fs size: 2097152, block size: %d, sparse files: yes)", fs.lv, fs.mount, fs.block))
	m.Set(probe.AIXVolume, fs.lv, fmt.Sprintf("LOGICAL VOLUME: %s\nVOLUME GROUP: %s\nMAX LPs: 512\nPP SIZE: 256 megabyte(s)\nCOPIES: 1\nLPs: 4", fs.lv, group))
	if len(disks) > 1 {
		m.AddLine(probe.AIXVolume, fs.lv, fmt.Sprintf("\nSTRIPE WIDTH: %d\nSTRIPE SIZE: 1m", len(disks)))
	}
	for _, disk := range disks {
		m.AddLine(probe.AIXPlacement, fs.lv, disk+" 004:000:000 100%")
		m.Set(probe.AIXDisk, disk, "PP SIZE: 256 megabyte(s)\nTOTAL PPs: 400")
		m.Set(probe.AIXAttributes, disk, "max_transfer 0x100000\nqueue_depth 32")
	}
}

const onAIX = "update v$database set platform_name = 'AIX-Based Systems (64-bit)'"

func TestAIXFollowsAMountToItsDisks(t *testing.T) {
	m := aixMachine()
	m.Set(probe.DatabaseScript, probe.ScriptArgument("oracle", "PR1", ""), string(oracleOutput(t, onAIX)))
	j := judgeOracle(t, m)
	data := j.host.Volume("/oracle/PR1/sapdata1")
	disks := j.host.DisksOf(data)
	if j.host.OS.Family != stack.AIX || data.Role() != "oracle-data" || data.Device.Stripes().Value[0] != (stack.Stripe{Width: 2, Chunk: units.MiB}) ||
		len(disks) != 2 || disks[1].QueueDepth.Value != 32 || disks[1].Size != 100*units.GiB || !j.host.Volume("/usr/sap/trans").IsNFS() {
		t.Errorf("%+v on %+v", data, disks)
	}
	for _, finding := range j.findings {
		if finding.Status != rules.Pass {
			t.Errorf("%s on %s is %s: %s%s", finding.Rule.ID, finding.Subject, finding.Status, finding.Got, finding.Seen)
		}
	}
	j.wants("redo-separation", rules.Pass, "hdisk5")
	j.wants("redo-mirror", rules.Pass)
	collecttest.ExpectGaps(t, j.host)
}

func TestRedoBlocksOnJFS2(t *testing.T) {
	large := aixMachine(jfs2{"/oracle/PR1/origlogA", "lvorigA", 4096, "hdisk4"})
	const crfs = "crfs -v jfs2 -d rpr1origlogA -m /oracle/PR1/origlogA.new -A yes -a agblksize=512 -a logname=INLINE"
	judgeOracle(t, large, oracleOutput(t, onAIX)).wants("redo-block-size", rules.Fail,
		"mount:/oracle/PR1/origlogA", `mklv -t jfs2 -y rpr1origlogA oravg 1035M "${HDISK:?}"`, crfs, "trace -aj 59B,59C", "umount /oracle/PR1/origlogA &&", "!assumed")
	judgeOracle(t, large).wants("redo-block-size", rules.Warn, "512 bytes is assumed", "1. Confirm the redo block size", crfs)
	judgeOracle(t, large, oracleOutput(t, onAIX, "update v$parameter set value = 'asynch' where value = 'setall'")).
		wants("redo-block-size", rules.Warn, "Direct I/O is off")
	judgeOracle(t, large, oracleOutput(t, onAIX, "update v$log set blocksize = 4096")).wants("redo-block-size", rules.Info, "No write is demoted", "!origlogA")
	judgeOracle(t, aixMachine(), oracleOutput(t, onAIX, "update v$parameter set value = '2048' where value = '8192'")).
		wants("redo-block-size", rules.Warn, "mount:/oracle/PR1/sapdata1", "agblksize=2048")
	// The home must stay mounted: only the directory moves.
	judgeOracle(t, aixMachine(jfs2{mount: "/oracle/PR1/origlogA"})).
		wants("redo-block-size", rules.Warn, "mv /oracle/PR1/origlogA /oracle/PR1/origlogA.old", "!umount /oracle/PR1 &&")
}

func TestRedoOnSharedHdisks(t *testing.T) {
	redoOn := func(disk string) judgedOracle {
		return judgeOracle(t, aixMachine(jfs2{"/oracle/PR1/origlogA", "lvorigA", 512, disk}))
	}
	redoOn("hdisk5").wants("redo-separation", rules.Fail, "shares hdisk5 with Oracle log in /oracle/PR1/origlogA")
	redoOn("hdisk2").wants("redo-separation", rules.Warn, "Oracle data", `migratepv -l lvorigA hdisk2 "${NEW_HDISK:?}"`)
	redoOn("hdisk0").wants("redo-separation", rules.Warn, "rootvg", "crfs", "!migratepv")
}

func TestAIXCommandsThatFailLeaveUnknowns(t *testing.T) {
	m := aixMachine()
	m.Set(probe.AIXFileSystem, "/oracle/PR1/origlogA", "/dev/lvorigA -- /oracle/PR1/origlogA jfs2 2097152 rw yes no")
	for _, lv := range []string{"lvorigA", "lvorigB", "lvmirrB"} {
		m.Fail(probe.AIXVolume, lv, probe.TimedOut)
	}
	j := judgeOracle(t, m, oracleOutput(t, onAIX))
	j.wants("redo-block-size", rules.Unknown)
	j.wants("redo-separation", rules.Unknown)
	j.wants("redo-mirror", rules.Unknown)
	collecttest.ExpectGaps(t, j.host, "did not answer", "too many commands had hung")
}

func TestCIOUnderTheOracleHome(t *testing.T) {
	m := aixMachine()
	listing, _ := m.Probe(probe.AIXMounts, "all")
	m.Set(probe.AIXMounts, "all", strings.ReplaceAll(listing, "rw,", "rw,cio,"))
	j := judgeOracle(t, m, oracleOutput(t, onAIX, "update v$parameter set value = 'asynch' where value = 'setall'"))
	j.wants("cio-mount", rules.Warn, "mount:/oracle/PR1\n")
	j.wants("filesystemio-options", rules.Pass)
}
