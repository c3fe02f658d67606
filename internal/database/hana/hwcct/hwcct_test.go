package hwcct_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/database/hana/hwcct"
	"sapwood/internal/evidence/parse/pasted/pastedtest"
)

func summary(text string) string {
	runs, err := hwcct.Parse([]byte(text))
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, run := range runs {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %.1f %s %g %s",
			run.Name, run.Rate().Throughput.In(units.MiBps), run.KPITest.Latency, run.KPITest.TriggerRatio.Value, run.Failure)))
	}
	return strings.Join(lines, "; ")
}

func expect(t *testing.T, text, want string) {
	t.Helper()
	variants := pastedtest.Variants(text)
	variants["original"] = text
	for form, variant := range variants {
		if got := summary(variant); got != want {
			t.Errorf("%s: got %q, want %q", form, got, want)
		}
	}
}

func TestThroughputComesFromItsOwnPass(t *testing.T) {
	expect(t, `* Output of Results for 4K blocksize *
Results of Overwrite Test
Throughput Test:
   I/O time:.......................   128 s   (Throughput:     40.5 MB/s)
   Ratio trigger time to I/O time:.1.5e-03
Latency Test:
   I/O time:.......................   512 s   (Throughput:       10 MB/s)
   Latency:........................   390 us
Results of Read Test
`, "4 KiB overwrite 40.5 390µs 0.0015; 4 KiB read 0.0 0s 0 the test gave no throughput")
}

func TestSample(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "corpus", "hana", "hwcct-fstest-16m.txt"))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, string(text), "16 MiB initial write 81.1 212.68ms 2.83514e-06; 16 MiB overwrite 82.8 205.339ms 3.23486e-06; 16 MiB read 127.1 165.262ms 5.28817e-06")
}

func TestBadInput(t *testing.T) {
	if got := summary("Results of Read Test"); !strings.Contains(got, "lack the heading") {
		t.Errorf("got %q", got)
	}
	if _, err := hwcct.Parse([]byte("Latency: 5 us")); !errors.Is(err, hwcct.ErrNoResult) {
		t.Errorf("got %v", err)
	}
}

func TestFiguresMustAgree(t *testing.T) {
	const test = `Results of Read Test
Throughput Test:
   Trigger time:.......  0.0002 s   (Throughput: 2.56e+07 MB/s)
   I/O time:...........     128 s   (Throughput:       40 MB/s)
Latency Test:
   I/O time:...........     512 s   (Throughput:       10 MB/s)
   Latency:............     390 us
`
	for sound, damaged := range map[string]string{" 40 MB/s": " 400 MB/s", "390 us": "3,900 us"} {
		runs, err := hwcct.Parse([]byte("Output of Results for 4K blocksize\n" + strings.Replace(test, sound, damaged, 1) + test))
		if len(runs) != 1 || runs[0].Rate().Throughput != 40*units.MiBps || !strings.Contains(fmt.Sprint(err), `"4 KiB read" contradict`) {
			t.Errorf("%s: got %d runs and %v", damaged, len(runs), err)
		}
	}
}
