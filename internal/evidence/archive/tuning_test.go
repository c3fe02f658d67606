package archive_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sapwood/internal/app"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

func hostIn(files []txtar.File) *stack.Host {
	return app.Joiner.Landscape(succeed(readArchive(tarOf(files))))[0]
}

func bootHoleOf(host *stack.Host) rules.Status {
	for _, finding := range app.Rules.Judge(limits.New(host, succeed(catalog.Load("")))) {
		if finding.Rule.ID == "boothole" {
			return finding.Status
		}
	}
	return ""
}

func TestSupportconfigGivesTheSettings(t *testing.T) {
	tuning := hostIn(supportconfigFiles()).Tuning
	got := fmt.Sprint(tuning.Settings["fs.aio-max-nr"].Value, tuning.Settings["hv_storvsc:storvsc_ringbuffer_size"].Value,
		" ", tuning.Schedulers["sdc"].Value, " ", int64(tuning.PartitionStarts["sda2"].Value))
	if want := "[65536] [131072] bfq 32256"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if absent := tuning.Settings["vm.pagecache_limit_mb"]; !absent.Known || absent.Value != nil {
		t.Errorf("a setting that a whole listing lacks gives %+v", absent)
	}
	if !stack.Is(tuning.Defender, false) || !stack.Is(tuning.TunedProfile, "") || tuning.Schedulers["sdd"].Known {
		t.Errorf("got %+v", tuning)
	}
}

func TestBootHoleFromSupportconfig(t *testing.T) {
	for _, c := range []struct {
		old, new string
		want     rules.Status
	}{
		{"", "", rules.Fail},
		{"2.02-26.12.1", "2.02-150100.123.7.1", rules.Pass},
		{"SecureBoot enabled", "SecureBoot disabled\nPlatform is in Setup Mode", rules.Info},
		{"SecureBoot enabled", "SecureBoot enabled\nSecureBoot validation is disabled in shim", rules.Info},
		{"SecureBoot enabled", "EFI variables are not supported on this system", rules.Info},
		{"SecureBoot enabled", "ERROR: Command not found or not executable", rules.Warn},
		{"NAME       ", "error: rpmdb open failed\n#==[ Note ]==#\n", rules.Unknown},
	} {
		files := supportconfigFiles()
		for i := range files {
			files[i].Data = bytes.ReplaceAll(bytes.ReplaceAll(files[i].Data, []byte(`"15.5"`), []byte(`"15.1"`)), []byte(c.old), []byte(c.new))
		}
		if got := bootHoleOf(hostIn(files)); got != c.want {
			t.Errorf("with %q: got %s, want %s", c.new, got, c.want)
		}
	}
}

func TestBootHoleAndPartitionsFromSOS(t *testing.T) {
	const common = `-- sos/proc/mounts --
/dev/nvme0n2p1 /hana/log xfs rw 0 0
-- sos/proc/partitions --
 259 0 2048 nvme0n2
 259 1 1024 nvme0n2p1
-- sos/sos_commands/boot/mokutil_--sb-state --
SecureBoot enabled
`
	const rhel, start = "-- sos/etc/os-release --\nID=rhel\nVERSION_ID=8.2\n", "-- sos/sos_commands/block/"
	for name, text := range map[string]string{
		"rpm and blockdev": rhel + "-- sos/sos_commands/rpm/package-data --\ngrub2-common-2.02-81.el8.noarch\tMon Apr  6 2020\n" +
			start + "blockdev_--report --\nRO RA SSZ BSZ StartSec Size Device\nrw   256  4096  4096       2048   1048576   /dev/nvme0n2p1\n",
		"rpm and parted": rhel + "-- sos/sos_commands/rpm/sh_-c_rpm_--nodigest_-qa_--qf_NAME --\ngrub2-common-2.02-81.el8.noarch    Mon Apr  6 2020\n" +
			start + "parted_-s_.dev.nvme0n2_unit_s_print --\nDisk /dev/nvme0n2: 512s\nSector size (logical/physical): 4096B/4096B\n 1  256s  511s  256s\n",
		"dpkg and udev": "-- sos/etc/os-release --\nID=ubuntu\nVERSION_ID=18.04\n-- sos/sos_commands/dpkg/dpkg_-l --\nii  grub-common  2.02-2ubuntu8  amd64  GRUB\n" +
			start + "udevadm_info_--export-db --\nP: /devices/pci/nvme/nvme0/nvme0n2/nvme0n2p1\nE: SUBSYSTEM=block\nE: ID_PART_ENTRY_OFFSET=2048\n",
	} {
		host := hostIn(txtar.Parse([]byte(common + text)).Files)
		if got, start := bootHoleOf(host), host.Tuning.PartitionStarts["nvme0n2p1"]; got != rules.Fail || start.Value != 1<<20 {
			t.Errorf("%s: boothole is %s, and the partition starts at %+v", name, got, start)
		}
	}
}
