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

// BenchmarkLandscape runs the program on 100 and on 1,000 hosts of 30 disks.
// The recordings are copies of one from the lab, on which rules find faults.
func BenchmarkLandscape(b *testing.B) {
	for _, input := range []struct {
		name  string
		write func(b *testing.B, hosts int) string
	}{{"recordings", writeRecordings}, {"export", writeExport}} {
		few, many := input.write(b, 100), input.write(b, 1000)
		for _, format := range []string{"text", "json", "html"} {
			b.Run(input.name+"/"+format, func(b *testing.B) {
				var hundred, thousand, cpu time.Duration
				var peakKiB int64
				for b.Loop() {
					elapsed, _ := timeCheck(b, few, format)
					hundred += elapsed
					elapsed, usage := timeCheck(b, many, format)
					thousand += elapsed
					cpu += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
					peakKiB = max(peakKiB, usage.Maxrss)
				}
				b.ReportMetric(0, "ns/op") // hides it
				b.ReportMetric(thousand.Seconds()/float64(b.N), "s/1000")
				b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/1000")
				b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
				b.ReportMetric(thousand.Seconds()/hundred.Seconds(), "times-100")
			})
		}
	}
}

func timeCheck(b *testing.B, input, format string) (time.Duration, *syscall.Rusage) {
	var stderr bytes.Buffer
	command := exec.Command("sapwood", "check", input, "--format", format)
	command.Stderr = &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%v\n%s", err, &stderr)
	}
	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	return time.Since(start), usage
}

func writeRecordings(b *testing.B, hosts int) string {
	recording, err := os.ReadFile("testdata/thirty-disks.json")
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
