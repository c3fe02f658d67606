package safile_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
	"sapwood/internal/evidence/parse/compact"
	"sapwood/internal/evidence/parse/sadf"
	"sapwood/internal/evidence/parse/safile"
	"sapwood/internal/model/history"
)

// day is a file of today's format, from a host at UTC+1: four records of one disk, a restart, and three more.
func day(order binary.ByteOrder) []byte { return dayAt(order, time.Hour) }

func dayAt(order binary.ByteOrder, offset time.Duration) []byte {
	zone := time.FixedZone("", int(offset.Seconds()))
	var out bytes.Buffer
	put := func(values ...any) {
		for _, value := range values {
			_ = binary.Write(&out, order, value)
		}
	}
	name := func(text string) []byte { return append([]byte(text), make([]byte, 65-len(text))...) }
	start := time.Date(2026, 12, 22, 0, 0, 1, 0, time.UTC).Unix()
	put(uint16(0xd596), uint16(0x2175), []byte{12, 6, 1, 0}, []uint32{336, 0, 1, 1, 12}, make([]byte, 48))
	put(start, uint64(100), []uint32{2, 1, 126, 0, 0, 9, 2, 0, 1, 36, 24, 0}, []byte{byte(time.Unix(start, 0).In(zone).Day()), 11, 8}, name("Linux"), name("dbhost"), name("6.1"), name("x86_64"), make([]byte, 9))
	put([]uint32{11, 0x8c, 1, 1, 1, 80, 3, 3, 8})
	for i := range int64(8) {
		moment, kind, n := time.Unix(start+600*i, 0).In(zone), byte(1), uint64(i%4+1)
		if i == 4 {
			kind = 2
		}
		if put(60000*n, moment.Unix(), uint32(0), []byte{kind, byte(moment.Hour()), byte(moment.Minute()), 1}, uint32(1)); kind == 1 {
			n *= n
			put([]uint64{60000 * n, 0x60022480aaaabbbb, 1, 720000 * n, 240000 * n, 0}, []uint32{uint32(90000 * n), uint32(30000 * n), uint32(6000 * n), uint32(120000 * n), 8, 32, 0, 0})
		}
	}
	return out.Bytes()
}

func read(t *testing.T, reader func(io.Reader) ([]*history.Recording, error), content []byte) *history.Recording {
	t.Helper()
	recordings, err := reader(bytes.NewReader(content))
	if err != nil || len(recordings) != 1 {
		t.Fatalf("got %d recordings and %v", len(recordings), err)
	}
	return recordings[0]
}

func same(t *testing.T, got, want *history.Recording) {
	t.Helper()
	if len(got.Spans) != len(want.Spans) || len(got.Series) != len(want.Series) || len(got.Restarts) != len(want.Restarts) || len(got.Notes)+len(want.Notes) > 0 {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	for i, span := range want.Spans {
		if !got.Spans[i].End.Equal(span.End) || got.Spans[i].Length != span.Length {
			t.Errorf("span %d is %v, want %v", i, got.Spans[i], span)
		}
		for j, series := range want.Series {
			for metric, step := range map[history.Metric]float64{history.Requests: 1, history.ReadBytes: 1024, history.WriteBytes: 1024, history.Wait: 1, history.Queue: 1, history.Busy: 0.01} {
				a, _ := got.Series[j].Columns[metric].At(i)
				if b, _ := series.Columns[metric].At(i); math.Abs(a-b) > 0.006*step+b/1000 {
					t.Errorf("%s, span %d, metric %d: got %v, want %v", series.Device.Label(), i, metric, a, b)
				}
			}
		}
	}
}

func agreesWithSadf(t *testing.T, content []byte) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "sa22")
	run := func(content []byte, arguments ...string) []byte {
		if err := os.WriteFile(file, content, 0o600); err != nil {
			t.Fatal(err)
		}
		output, err := exec.Command(testenv.Program(t, "sadf"), arguments...).Output()
		if err != nil {
			t.Fatal(arguments, err)
		}
		return output
	}
	own := read(t, safile.Read, content)
	if converted := run(content, "-c", file); len(converted) > 0 {
		content = converted
	}
	for _, form := range []string{"-d", "-dU", "-j", "-x"} {
		printed := run(content, form, file, "--", "-d")
		if !sadf.Starts(printed) {
			t.Errorf("sadf %s is not recognised", form)
		}
		same(t, own, read(t, sadf.Read, printed))
		if cut, err := sadf.Read(bytes.NewReader(printed[:len(printed)-40])); err == nil && !strings.Contains(fmt.Sprint(cut[0].Notes), "cut short") {
			t.Errorf("sadf %s, cut short, does not say so", form)
		}
	}
}

func TestBothByteOrdersAgreeWithSadf(t *testing.T) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		r := read(t, safile.Read, day(order))
		sample, _ := r.Series[0].Sample(0)
		got := fmt.Sprintln(r.Machine.Host, r.Clock.Format(r.Spans[0].End), len(r.Spans), r.Clock.Format(r.Restarts[0]), r.Series[0].Device.Name, r.Series[0].Device.Stable, sample.Unsplit, sample.Wait)
		if want := "dbhost 2026-12-22T01:10:01+01:00 5 2026-12-22T01:40:01+01:00 sdc wwn-0x60022480aaaabbbb0000000000000001 300 IOPS 2ms\n"; got != want {
			t.Errorf("got %swant %s", got, want)
		}
		agreesWithSadf(t, day(order))
	}
}

func TestEachFormatAgreesWithSadf(t *testing.T) {
	for _, name := range []string{"sa-2171-9.1.6.bin", "sa-2173-11.6.5.bin", "sa-2175-12.0.0.bin"} {
		content, err := os.ReadFile(testenv.Shared(t, "corpus", "history", name))
		if err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) { agreesWithSadf(t, content) })
	}
}

func TestOffsetsBesideTheDateLine(t *testing.T) {
	for _, hours := range []float64{-12, -11, -10, -9.5, 0, 5.75, 12, 12.75, 13, 13.75, 14} {
		want := time.Duration(hours * float64(time.Hour))
		for _, span := range read(t, safile.Read, dayAt(binary.LittleEndian, want)).Spans {
			if _, got := span.End.Zone(); got != int(want.Seconds()) {
				t.Errorf("%v is read as %v", want, span.End)
			}
		}
	}
}

func TestCutShortGivesWhatItHolds(t *testing.T) {
	whole := day(binary.LittleEndian)
	if r := read(t, safile.Read, whole[:len(whole)-10]); len(r.Spans) != 4 || !strings.Contains(r.Notes[0], "cut short") {
		t.Errorf("got %+v", r)
	}
}

func TestCompactFormKeepsTheFigures(t *testing.T) {
	r := read(t, safile.Read, day(binary.LittleEndian))
	again, err := compact.Decode(compact.Encode(r), 0)
	if err != nil || again.Series[0].Device != r.Series[0].Device {
		t.Fatalf("got %+v, %v", again, err)
	}
	same(t, again, r)
}

func FuzzRead(f *testing.F) {
	f.Add(day(binary.LittleEndian))
	f.Add(day(binary.BigEndian))
	f.Fuzz(func(t *testing.T, content []byte) {
		recordings, err := safile.Read(bytes.NewReader(content))
		if (err == nil) != (len(recordings) == 1) {
			t.Errorf("got %d recordings and %v", len(recordings), err)
		}
		history.Join(recordings...)
	})
}
