package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkLandscape runs the program under a cap of 1 GiB, on many hosts and on a tenth of them. JSON is also
// set against the release: the program in SAPWOOD_RELEASED, or else one built from git. That runs without the cap.
func BenchmarkLandscape(b *testing.B) {
	for _, input := range []struct {
		name  string
		hosts int
		write func(b *testing.B, hosts int) string
	}{
		{"recordings", 10_000, copiesOf("../../examples/ase-faulty.json")},
		{"thirty-disks", 1000, copiesOf("testdata/thirty-disks.json")},
		{"export", 1000, writeExport},
	} {
		b.Run(input.name, func(b *testing.B) {
			few, many := input.write(b, input.hosts/10), input.write(b, input.hosts)
			for _, format := range []string{"text", "full", "json", "html", "csv", "xlsx", "prometheus", "runbook"} {
				arguments := []string{"check", "--format", format}
				if format == "runbook" {
					arguments = []string{format}
				}
				b.Run(format, func(b *testing.B) {
					// Sums over the rounds, since a shared machine's speed drifts within one.
					var tenth, whole, before, peakMiB float64
					for b.Loop() {
						seconds, _ := cost(b, "sapwood", oneGiB, append(arguments, few))
						tenth += seconds
						seconds, held := cost(b, "sapwood", oneGiB, append(arguments, many))
						whole, peakMiB = whole+seconds, max(peakMiB, held)
						if format == "json" {
							seconds, _ = cost(b, released(b), "unlimited", append(arguments, many))
							before += seconds
						}
					}
					b.ReportMetric(0, "ns/op") // hides it
					b.ReportMetric(whole/float64(b.N), "cpu-s")
					b.ReportMetric(peakMiB, "peak-MiB")
					b.ReportMetric(whole/tenth, "times-a-tenth")
					if before > 0 {
						b.ReportMetric(whole/before, "times-released")
					}
				})
			}
		})
	}
}

const oneGiB = "1048576" // in KiB, for ulimit

func cost(b *testing.B, program, capKiB string, arguments []string) (cpuSeconds, peakMiB float64) {
	var stderr bytes.Buffer
	command := exec.Command("sh", append([]string{"-c", `ulimit -d "$0" && exec "$@"`, capKiB, program}, arguments...)...)
	command.Stderr = &stderr
	if err := command.Run(); err != nil {
		b.Fatalf("%v\n%.2000s", err, &stderr)
	}
	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds(), float64(usage.Maxrss) / 1024
}

func released(b *testing.B) string {
	if program := os.Getenv("SAPWOOD_RELEASED"); program != "" {
		return program
	}
	dir := b.TempDir()
	build := exec.Command("sh", "-c", `git -C ../.. archive 842c319 | tar -x -C "$0" && cd "$0" && go build -o released ./cmd/sapwood`, dir)
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("name the release's program in SAPWOOD_RELEASED, since it cannot be built: %v\n%s", err, output)
	}
	return filepath.Join(dir, "released")
}

// copiesOf takes a recording from the lab, on which rules find faults.
func copiesOf(file string) func(b *testing.B, hosts int) string {
	return func(b *testing.B, hosts int) string {
		recording, err := os.ReadFile(file)
		if err != nil {
			b.Fatal(err)
		}
		dir := b.TempDir()
		for i := range hosts {
			name := fmt.Sprintf("db%04d", i)
			if err := os.WriteFile(filepath.Join(dir, name+".json"), bytes.ReplaceAll(recording, []byte("dbhost"), []byte(name)), 0o600); err != nil {
				b.Fatal(err)
			}
		}
		return dir
	}
}

func writeExport(b *testing.B, hosts int) string {
	const provider = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/sap-rg/providers/Microsoft.Compute"
	file, err := os.Create(filepath.Join(b.TempDir(), "vms.json"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	separator := "["
	for i := range hosts {
		var disks []string
		for lun := range 30 {
			name := fmt.Sprintf("db%04d-%s%d", i, []string{"saplog", "sapdata", "sapdata"}[lun%3], lun)
			disks = append(disks, fmt.Sprintf(`{"lun": %d, "name": %q, "caching": "ReadOnly", "createOption": "Attach", "diskSizeGB": 1024,
				"managedDisk": {"id": "%s/disks/%s", "storageAccountType": "Premium_LRS"}}`, lun, name, provider, name))
		}
		fmt.Fprintf(file, `%s{"id": "%s/virtualMachines/db%04d", "hardwareProfile": {"vmSize": "Standard_E64s_v3"},
			"storageProfile": {"osDisk": {"caching": "ReadWrite"}, "dataDisks": [%s]}}`, separator, provider, i, strings.Join(disks, ","))
		separator = ","
	}
	fmt.Fprintln(file, "]")
	return file.Name()
}
