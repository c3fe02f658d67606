package azurerules_test

import (
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/azurevm"
)

func TestMicrosoftsHANALayoutsDoNotWarn(t *testing.T) {
	// Size, data and log, from hana-vm-premium-ssd-v1, -v2 and hana-vm-ultra-disk.
	for _, row := range []string{
		"M32ts 4xP6 3xP10", "M64ls 4xP10 3xP10", "M32ms_v2 4xP15 3xP15", "M96ds_1_v3 4xP15 3xP15", "M64s 4xP15 3xP15", "M64ms 4xP20 3xP15",
		"M96ds_2_v3 4xP20 3xP15", "M128s 4xP20 3xP15", "M176ds_3_v3 4xP30 3xP15", "M128ms 4xP30 3xP15", "M192ims_v2 4xP30 3xP15",
		"M208s_v2 4xP30 3xP15", "M208ms_v2 4xP40 3xP15", "M416s_8_v2 4xP40 3xP15", "M416ms_v2 4xP50 3xP15",
		"E20ds_v4 3xP10 Ultra:80GiB:1800:250", "E96ds_v5 3xP15 Ultra:256GiB:1800:250",
		"E32ds_v5 v2:308GiB:3000:425 v2:128GiB:3000:275", "E32ds_v5 Ultra:308GiB:3000:425 Ultra:128GiB:3000:275",
		"M64s v2:1229GiB:5000:600 v2:512GiB:4000:300", "M128s v2:2458GiB:12000:800 v2:500GiB:4000:300",
		"M208ms_v2 v2:6840GiB:20000:1000 v2:500GiB:5000:400", "M416s_v2 v2:6840GiB:20000:1200 v2:500GiB:5000:400",
		"M416ms_v2 v2:13680GiB:25000:1300 v2:500GiB:5000:400", "M624s_12_v3 v2:13680GiB:40000:1300 v2:500GiB:6000:600",
		"M832is_16_v3 4xv2:4560GiB:15000:1000 v2:500GiB:10000:600", "M896ixds_32_v3 2xv2:18240GiB:40000:1000 v2:500GiB:10000:600",
	} {
		words := strings.Fields(row)
		f := ruletest.HANAOn(words[0], words[1], words[2])(t)
		expect := func(subject string) {
			if got := f.Finding("hana-performance", subject); got.Status != rules.Pass && got.Status != rules.Info {
				t.Errorf("%s: %s is %s: %s, want %s", row, subject, got.Status, got.Got, got.Want)
			}
		}
		expect(ruletest.OnHANAData)
		expect(ruletest.OnHANALog)
		// Microsoft allows a read cache under the data.
		for _, disk := range f.DisksOf(f.Volume("/hana/data")) {
			if azurevm.Behind(disk).Cachable() {
				azurevm.Edit(&disk.Attachment.Value, func(d *azurevm.Attachment) { d.Caching = azurevm.CacheReadOnly })
			}
		}
		expect(ruletest.OnHANAData)
	}
}

func TestHANARatesFollowTheMemory(t *testing.T) {
	const data, log = "v2:2TiB:3000:425", "v2:512GiB:3000:275"
	for _, c := range []struct{ size, data, log, wantData, wantLog string }{
		{"M64s", data, log, "600 MB/s and 5,000 IOPS", "300 MB/s and 4,000 IOPS"},
		{"M128s", data, log, "800 MB/s and 12,000 IOPS", "300 MB/s and 4,000 IOPS"},
		{"M208ms_v2", data, log, "1,000 MB/s and 20,000 IOPS", "400 MB/s and 5,000 IOPS"},
		{"M416ms_v2", data, log, "1,300 MB/s and 25,000 IOPS", "400 MB/s and 5,000 IOPS"},
		{"M624s_12_v3", data, log, "1,300 MB/s and 40,000 IOPS", "600 MB/s and 6,000 IOPS"},
		{"M416ms_v2", "4xP30", "P40", "1,000 MB/s", "375 MB/s"},
	} {
		f := ruletest.HANAOn(c.size, c.data, c.log)(t)
		for subject, want := range map[string]string{ruletest.OnHANAData: c.wantData, ruletest.OnHANALog: c.wantLog} {
			if got := f.Finding("hana-performance", subject); got.Status != rules.Warn || !strings.HasPrefix(got.Want, want+" for ") {
				t.Errorf("%s: %s is %s and wants %s; want a warning for %s", c.size, subject, got.Status, got.Want, want)
			}
		}
	}
}

func TestASlowHANAVolumeIsSpedUpOnline(t *testing.T) {
	ruletest.InOrder(t, ruletest.Script(ruletest.HANAOn("M64s", "4xP15", "v2:512GiB:3000:125")(t).Finding("hana-performance", ruletest.OnHANALog)),
		"more a month", "--disk-iops-read-write 4000 --disk-mbps-read-write 300")
	ruletest.InOrder(t, ruletest.Script(ruletest.HANAOn("M64s", "2xP15", "3xP15")(t).Finding("hana-performance", ruletest.OnHANAData)), "--set tier=P40")
}
