//go:build lab

package lab

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
)

// usualMail is what people send unasked.
var usualMail = []string{"lsblk", "lvs -o+stripes,stripe_size", "df -h", "cat /etc/fstab"}

// otherMail has the remaining tools.
var otherMail = []string{"lsblk -f", "pvs", "vgs", "lvdisplay -m", "findmnt", "mount", "cat /proc/mdstat", "ls -l /dev/disk/azure/scsi1"}

// languages are the environments in which the tools run.
var languages = map[string]string{"English": "LANG=C", "German": "LANG=C.UTF-8 LC_NUMERIC=de_DE.utf8 LC_MESSAGES=de_DE.utf8"}

// checkPasted pastes the guest's tools' output into a mail. No finding may contradict the live check, and with
// the output that the report asks for, stripes and ceilings must be equal too.
func checkPasted(t *testing.T, g *Guest, live Host) {
	t.Helper()
	for _, file := range []string{"/usr/lib/locale/de_DE.utf8/LC_NUMERIC", "/usr/lib/locale/de_DE.utf8/LC_MESSAGES/SYS_LC_MESSAGES", "/usr/share/locale/de/LC_MESSAGES/coreutils.mo"} {
		content, err := os.ReadFile(file)
		if err != nil {
			testenv.Missing(t, "needs German for the guest, from locales-all: "+err.Error())
		}
		g.WriteFile(t, file, string(content))
	}
	for language, environment := range languages {
		typed := func(commands []string) string {
			script := "unset LC_ALL; export " + environment
			for _, command := range commands {
				script += fmt.Sprintf("\necho %q; %s 2>&1", live.Name+":~ # "+command, command)
			}
			return g.Run(t, "sh", "-c", script+"\ntrue")
		}
		check := func(name, text string, earlier ...string) (Host, string) {
			file := g.Save(t, path.Base(t.Name())+"-"+language+"-"+name+".txt", text)
			got := ParseHost(t, g.Outside(t, slices.Concat([]string{"check", "--format", "json"}, earlier, []string{file})...))
			expectNoContradiction(t, language+" "+name, got, live)
			return got, file
		}
		greeting := "Hello, is this OK? The VM is a " + g.vm.Size + ".\n\n"
		text := typed(usualMail)
		if language == "German" {
			if !strings.Contains(text, "Dateisystem") {
				t.Errorf("df does not speak German:\n%s", text)
			}
			check("other", greeting+typed(otherMail)+g.vm.diskTable())
		}
		first, mail := check("mail", greeting+text+g.vm.diskTable())
		var onHost []string
		var answer []byte
		for _, request := range first.Requests {
			if strings.HasPrefix(request.Command, "az vm show") {
				compute := g.vm.compute()
				answer, _ = json.MarshalIndent(object{"name": g.vm.Name, "computerName": live.Name, "size": g.vm.Size, "storage": compute["storageProfile"]}, "", "  ")
			} else if !strings.HasPrefix(request.Command, "az ") {
				onHost = append(onHost, request.Command)
			}
		}
		got, _ := check("reply", typed(onHost)+"\n"+string(answer)+"\n", mail)
		for _, want := range live.Volumes {
			volume, _ := got.Volume(want.Mount)
			if len(want.Disks) > 0 && (volume.Stripes != want.Stripes || volume.StripeKiB != want.StripeKiB || volume.Ceiling != want.Ceiling) {
				t.Errorf("%s, with %q: %s is\n%+v, and live\n%+v", language, onHost, want.Mount, volume, want)
			}
		}
	}
}

// expectNoContradiction lets pasted text say less: unknown, a warning where the live host shows a failure, or nothing.
func expectNoContradiction(t *testing.T, name string, got, live Host) {
	t.Helper()
	isFault := func(status string) bool { return status == "warn" || status == "fail" }
	for _, finding := range got.Findings {
		want := live.Finding(finding.Rule, finding.Subject).Status
		if finding.Status != "unknown" && isFault(finding.Status) != isFault(want) || finding.Status == "fail" && want != "fail" {
			t.Errorf("%s: %s %s is %s (%s), and live %q", name, finding.Rule, finding.Subject, finding.Status, finding.Got, want)
		}
	}
}

// diskTable has the columns of "az vm show -o table".
func (vm VM) diskTable() string {
	table := "\n$ az vm show -g " + resourceGroup + " -n " + vm.Name + " --query storageProfile.dataDisks -o table\n" +
		fmt.Sprintf("%-5s%-30s%-11s%s\n---  ----------------------------  ---------  ----------\n", "Lun", "Name", "Caching", "DiskSizeGb")
	for _, disk := range vm.Disks {
		table += fmt.Sprintf("%-5d%-30s%-11s%d\n", disk.LUN, fmt.Sprint(vm.Name, "-disk", disk.LUN), disk.Caching, disk.GiB)
	}
	return table
}
