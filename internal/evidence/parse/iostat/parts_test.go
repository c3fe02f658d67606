package iostat_test

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/evidence/parse/iostat"
	"sapwood/internal/model/measure"
)

func sarTable(began string, rows ...string) string {
	text := began + " DEV tps rkB/s wkB/s areq-sz await\n"
	for _, start := range rows {
		text += start + " 128.00 512.00 512.00 8.00 2.00\n"
	}
	return text + "Average: sda 128.00 512.00 512.00 8.00 2.00\n"
}

// The forms are those of sysstat 12.6 with glibc's locales.
func TestSarInEveryFormOfTime(t *testing.T) {
	for locale, times := range map[string][2]string{
		"en_US": {"12:50:00 PM", "01:00:00 PM"}, "en_IN": {"11:50:00 PM IST", "12:00:00 AM IST"}, "fi_FI": {"12.50.00", "13.00.00"},
		"nb_NO": {"kl. 12.50 +0100", "kl. 13.00 +0100"}, "ff_SN": {"12:50", "13:00"}, "ar_AE": {"UTC 12:50:00 م", "UTC 01:00:00 م"},
		"fa_IR": {"۱۲:۵۰:۰۰", "۱۳:۰۰:۰۰"}, "or_IN": {"୧୨:୫୦:୦ PM", "୧:୦:୦ PM"}, "te_IN": {"సా.12.50.00 UTC", "సా.01.00.00 UTC"},
		"zh_HK": {"下午 12時50分00秒 UTC", "下午 01時00分00秒 UTC"}, "ko_KR": {"12시 50분 00초", "13시 00분 00초"},
		"dz_BT": {"ཆུ་ཚོད12ཀསར་མ50ཀསར་ཆ00", "ཆུ་ཚོད13ཀསར་མ00ཀསར་ཆ00"}, "the end of summer time": {"02:50:00", "02:00:00"},
	} {
		if got := summary(t, sarTable(times[0], times[1]+" sda", times[1]+" sdb")); got != "sar 10m0s:256/2.0" {
			t.Errorf("%s: got %q", locale, got)
		}
	}
}

func TestEachPartIsReadOnceOrNamed(t *testing.T) {
	const one, two = " 10m0s:128/1.0", " 10m0s:256/2.0"
	day := banner + sarTable("10:00:00", "10:10:00 sda", "10:20:00 sda")
	nextDay := strings.Replace(day, "12/25", "12/26", 1)
	boot := banner + header + row("sda", 1)
	table := func(rows ...string) string { return boot + header + strings.Join(rows, "") }
	for name, c := range map[string]struct{ text, want, named string }{
		"two days":          {day + nextDay, "sar" + one + one + one + one, ""},
		"a day twice":       {day + day, "sar" + one + one, "repeated[]"},
		"a day, two disks":  {day + strings.NewReplacer("sda", "sdb", "2.00\n", "3.00\n").Replace(day), "sar" + two + two, "repeated[]"},
		"two hosts":         {day + strings.Replace(day, "db1", "db2", 1), "sar" + one + one + " sar" + one + one, ""},
		"other sections":    {banner + "10:00:00 CPU %user %idle\n10:10:00 all 1.00 99.00\n" + sarTable("10:00:00", "10:10:00 sda"), "sar" + one, "other-section[%user]"},
		"iostat, then sar":  {table(row("sda", 128)) + sarTable("10:00:00", "10:10:00 sda"), "iostat 0s:128/1.0 sar" + one, "since-boot[]"},
		"AIX, then Linux":   {aix + table(row("sda", 128)), "aix-iostat 0s:300/10.0 iostat 0s:128/1.0", "since-boot[]"},
		"headers taken out": {boot + row("sda", 128) + row("sda", 256), "iostat 0s:128/1.0 0s:256/2.0", "since-boot[]"},
		"NVMe paths":        {table(row("nvme0c0n1", 128), row("nvme0c1n1", 128), row("nvme0n1", 0)), "iostat 0s:256/2.0", "since-boot[]"},
		"paths alone":       {table(row("nvme0c0n1", 128)), "iostat 0s:128/1.0", "since-boot[]"},
		"paths and disk":    {table(row("nvme0c0n1", 128), row("nvme0n1", 128)), "iostat 0s:128/1.0", "other-layer[nvme0c0n1] since-boot[]"},
		"paths in sar":      {sarTable("10:00:00", "10:10:00 nvme1c0n2", "10:10:00 nvme1c1n2"), "sar" + two, ""},
		"unnumbered paths":  {sarTable("10:00:00", "10:10:00 dev0-0", "10:10:00 dev0-0"), "sar" + two, ""},
		"unknown disks":     {table(row("sda", 0), row("pxda", 128), row("pxdb", 128), row("dm-0", 256), row("loop0", 900)), "iostat 0s:256/2.0", "other-layer[dm-0] no-disk[loop0] since-boot[]"},
		"a damaged row":     {table("sda 1.00 2.00 3.00\n", row("sdb", 1)) + header + row("sda", 128), "iostat 0s:128/1.0", "damaged-report[line 6] since-boot[] line 6: the row does not"},
		"a contradiction": {
			strings.Replace(day, "128.00", "12800.00", 1), "sar" + one,
			"damaged-report[line 4] line 4: the figures of sda contradict each other: 12,800 IOPS of 8 KiB each are not 1.0 MiB/s",
		},
		"AIX contradicts": {aix + strings.Replace(aix, "8.4M", "8.4K", 1), "aix-iostat 0s:300/10.0", "damaged-report[line 9] line 9: the figures of hdisk4 contradict"},
	} {
		runs, err := iostat.Parse([]byte(c.text))
		var named []string
		for _, run := range runs {
			for _, omission := range run.PassedOver {
				named = append(named, fmt.Sprintf("%s%s", omission.Reason, omission.Names))
			}
		}
		if err != nil {
			named = append(named, err.Error())
		}
		if got, all := samplesOf(runs), strings.Join(named, " "); got != c.want || !strings.HasPrefix(all, c.named) || c.named == "" && all != "" {
			t.Errorf("%s: got %q and %q, want %q and %q", name, got, all, c.want, c.named)
		}
	}
}

func TestRoundedMegabytesAreSharpened(t *testing.T) {
	runs, err := iostat.Parse([]byte("Device r/s rMB/s rareq-sz w/s wMB/s wareq-sz\nsda 1.00 0.00 4.00 0.00 0.00 0.00\n"))
	if err != nil || runs[0].Rate().Throughput != 4096 || runs[0].Split != measure.MeasuredSplit {
		t.Errorf("got %+v, %v", runs, err)
	}
}

func TestAIXTimeSuffixes(t *testing.T) {
	for suffix, want := range map[string]string{"": "9ms", "S": "2.007s", "M": "2m0.007s", "H": "2h0m0.007s"} {
		text := strings.NewReplacer("200.0      4.0", "200.0 2.0"+suffix, "100.0      1.0", "100.0 2.0"+suffix).Replace(aix)
		runs, err := iostat.Parse([]byte(text))
		if err != nil || runs[0].Samples[0].Wait.String() != want || runs[0].Read.Rate.Throughput != 8.4e6 {
			t.Errorf("%q: got %+v, %v", suffix, runs, err)
		}
	}
}
