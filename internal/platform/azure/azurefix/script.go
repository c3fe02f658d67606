package azurefix

import (
	"embed"
	"io"
	"slices"
	"strings"
	"text/template"
	"unicode/utf8"

	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/report/emit"
)

// DiskWork is what one VM needs from Azure.
type DiskWork struct {
	VM *stack.VM
	// New disks are created and attached.
	New     []NewDisk
	Changes []DiskChange
}

// NewDisk is a managed disk to be created.
type NewDisk struct {
	azurevm.Attachment
	// Purpose says in a few words what it will hold.
	Purpose string
	// Database is the one whose files it will hold, if any.
	Database stack.Database
}

// DiskChange enlarges or speeds up a disk that exists. No script lowers a figure.
type DiskChange struct {
	// Attachment is the disk afterwards.
	azurevm.Attachment
	// Enlarge is true if Size is new.
	Enlarge bool
	// Detach is true if Azure enlarges the disk only while no VM holds it.
	Detach bool
	// Rate is the speed to reach, by Tier or by provisioning. Zero leaves it alone.
	Rate units.Rate
}

//go:embed script_*.tmpl
var scriptFiles embed.FS

var scripts = template.Must(template.New("").Funcs(emit.ScriptFuncs).Funcs(template.FuncMap{
	"shWord": shellWord, "psWord": func(word fix.Word) string { return new(emit.Inputs).PS(word) },
	"iops":  func(rate units.Rate) string { return wholeIOPS(azurevm.Attachment{Provisioned: rate}) },
	"mbps":  func(rate units.Rate) string { return wholeMBps(azurevm.Attachment{Provisioned: rate}) },
	"azure": azurevm.Of, "group": groupOf, "name": nameOf, "region": regionOf, "diskGroup": diskGroup, "diskName": diskName, "sector": sectorSize,
}).ParseFS(scriptFiles, "*.tmpl"))

func shellWord(word fix.Word) string {
	if len(word.Inputs()) == 0 {
		return emit.ShellLiteral(word.String())
	}
	return new(emit.Inputs).Sh(word)
}

// inputsOf returns the names that the work needs and the evidence lacks.
func inputsOf(work []DiskWork) emit.Inputs {
	var inputs emit.Inputs
	for _, one := range work {
		inputs.Add(slices.Concat(groupOf(one.VM), nameOf(one.VM), regionOf(one.VM)).Inputs()...)
		for _, change := range one.Changes {
			inputs.Add(diskName(change.Attachment).Inputs()...)
		}
	}
	return inputs
}

// azureScript tells a template which of its functions the work calls for.
type azureScript struct {
	Title                                    string
	Work                                     []DiskWork
	Inputs                                   []fix.Input
	Adds, Enlarges, Detaches, Tiers, Retunes bool
}

func newAzureScript(title string, work []DiskWork) azureScript {
	script := azureScript{Title: title, Work: work, Inputs: inputsOf(work)}
	for _, one := range work {
		script.Adds = script.Adds || len(one.New) > 0
		for _, change := range one.Changes {
			script.Enlarges = script.Enlarges || change.Enlarge
			script.Detaches = script.Detaches || change.Detach
			script.Tiers = script.Tiers || change.Rate.Known() && !change.SKU.Provisioned()
			script.Retunes = script.Retunes || change.Rate.Known() && change.SKU.Provisioned()
		}
	}
	return script
}

// AddsUltra reports whether the VM must have Ultra Disk support switched on.
func (w DiskWork) AddsUltra() bool {
	return slices.ContainsFunc(w.New, func(disk NewDisk) bool { return disk.SKU.Type() == azurevm.UltraDisk })
}

// AzScript writes the work for azure-cli, in ksh or bash.
func AzScript(w io.Writer, title string, work []DiskWork) error {
	return scripts.ExecuteTemplate(w, "script_az.tmpl", newAzureScript(title, work))
}

// PowerShellScript writes the work for the Az module.
func PowerShellScript(w io.Writer, title string, work []DiskWork) error {
	var script strings.Builder
	if err := scripts.ExecuteTemplate(&script, "script_powershell.tmpl", newAzureScript(title, work)); err != nil {
		return err
	}
	text := script.String()
	// Without the mark, Windows PowerShell reads a code page in which some bytes of UTF-8 are quotes.
	if utf8.RuneCountInString(text) != len(text) {
		text = "\uFEFF" + text
	}
	_, err := io.WriteString(w, text)
	return err
}
