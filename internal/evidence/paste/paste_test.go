package paste_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/pasted/pastedtest"
	"sapwood/internal/evidence/paste"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

var options = collect.Options{Vendors: app.Collectors}

// shown has a line for each volume, and one for each disk at a LUN.
func shown(text string) string {
	result := paste.Read([]byte(text), options)
	var lines []string
	if result.Err != nil {
		lines = append(lines, result.Err.Error())
	}
	for _, host := range app.Joiner.Landscape(result.Facts) {
		if host.Name != "" {
			lines = append(lines, "host "+host.Name)
		}
		for _, volume := range host.Volumes {
			line := fmt.Sprint(volume.Mount, " ", volume.FSType, " ", volume.Device.Stripes().Value, " ", volume.Device.DiskNames())
			if volume.Usage.Known {
				line += fmt.Sprint(" ", int(100*volume.Usage.Value.Share()), "%")
			}
			if !host.Inferred {
				lines = append(lines, strings.Join(strings.Fields(line), " "))
			}
		}
		for _, disk := range host.Disks {
			if behind := azurevm.Behind(&disk); disk.LUN.Known || disk.Kind == stack.TempDisk {
				lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(disk.Label(), " ", disk.Kind, " ", behind.Caching, " ", behind.SKU)), " "))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// samples are pairs of a text and what it shows.
func samples(t testing.TB) map[string][2]string {
	archive, err := txtar.ParseFile("testdata/outputs.txtar")
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][2]string{}
	for _, file := range archive.Files {
		text, want, _ := strings.Cut(string(file.Data), "=> shows\n")
		all[file.Name] = [2]string{text, strings.TrimSpace(want)}
	}
	return all
}

func TestOutputsGiveWhatTheyShow(t *testing.T) {
	for name, sample := range samples(t) {
		if got := shown(sample[0]); got != sample[1] {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, sample[1])
		}
	}
}

func TestMangledMailIsReadAlikeOrRefused(t *testing.T) {
	mail := samples(t)["mail"]
	for form, text := range pastedtest.Variants(mail[0]) {
		if got := shown(text); got != mail[1] && (!strings.HasPrefix(form, "wrapped") || !strings.Contains(got, "is refused")) {
			t.Errorf("%s: got\n%s", form, got)
		}
	}
}

func TestCorpus(t *testing.T) {
	for name, want := range map[string]string{
		"linux/mdstat-raid0-nested.txt": "/dev/md2 [{3 8 KiB}] [sdc sdd sde sdf sdg sdh]", "linux/lvs-stripes-rocky9.txt": "raid0_lvol [{2 64 KiB}] [sdb sdc]",
		"linux/lvdisplay-m-two-segments.txt": "[{1 0 B}] [sdb]", "linux/fstab-hana-azure-m32ts.txt": "/hana/log xfs", "linux/sos-lsblk.txt": "/ [{1 0 B}] [vda]",
		"linux/sos-lvs.txt": "osd--block", "linux/lvm-backup-linear.txt": "osd--block", "linux/sos-dmsetup-table.txt": "/dev/mapper/crypt-88244ad9",
		"aix/lslv-hd5.txt": "/dev/hd5 boot [{1 0 B}]", "aix/lsvg-l-sap-oracle.txt": "/oracle/PUJM/data3 jfs2", "aix/mount-7.1.txt": "/remote nfs",
	} {
		text, err := os.ReadFile(filepath.Join(testenv.Shared(t, "corpus"), name))
		if got := shown(string(text)); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %v and\n%s\nwant %s", name, err, got, want)
		}
	}
}

const twoDisks = "LUN 0 (db-data01) data ReadOnly Premium_LRS\nLUN 1 (db-log01) data None PremiumV2_LRS"

func TestWhatPowerShellPrints(t *testing.T) {
	const script = `$disks = @(0,'db-data01','ReadOnly',1024,'Premium_LRS'), @(1,'db-log01','None',32,'PremiumV2_LRS') | ForEach-Object {
		[pscustomobject]@{Lun=$_[0]; Name=$_[1]; Vhd=$null; Caching=$_[2]; WriteAcceleratorEnabled=$null; DiskSizeGB=$_[3]; Sku=$_[4]
		ManagedDisk='Microsoft.Azure.Management.Compute.Models.ManagedDiskParameters'} }
		$disks | Format-Table | Out-String -Width 110; '====='; $disks | Format-List | Out-String -Width 70`
	printed, err := exec.Command(testenv.Program(t, "pwsh"), "-NoProfile", "-Command", script).Output()
	if err != nil {
		t.Fatal(err)
	}
	for text := range strings.SplitSeq(regexp.MustCompile(`\x1b\[[\d;]*m`).ReplaceAllString(string(printed), ""), "=====") {
		if got := shown(text); got != twoDisks {
			t.Errorf("got\n%s\nfrom\n%s", got, text)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add(sample[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		result := paste.Read([]byte(text), options)
		if !slices.IsSortedFunc(result.Taken, func(a, b [2]int) int { return a[0] - b[0] }) {
			t.Errorf("the parts are out of order: %v", result.Taken)
		}
		app.Joiner.Landscape(result.Facts)
	})
}

// BenchmarkFind shows that ten times the text takes ten times as long.
func BenchmarkFind(b *testing.B) {
	var all string
	for _, sample := range samples(b) {
		all += sample[0]
	}
	for _, times := range []int{10, 100} {
		text := []byte(strings.Repeat(all, times))
		b.Run(fmt.Sprint(times), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				paste.Holds(text, options)
			}
		})
	}
}
