package cli

import (
	"fmt"
	"os"

	"sapwood/internal/app"

	"github.com/spf13/cobra"
)

// vsphereFlags say which VMs to record from vCenter.
type vsphereFlags struct {
	url string
	vms []string
}

func (f *vsphereFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.url, "vsphere", "", "record the vCenter at `URL`, not this host")
	command.Flags().StringSliceVar(&f.vms, "vm", nil, "with --vsphere: only VMs of these `NAMES`; * is any text")
}

func (a *session) collectVSphere(command *cobra.Command, flags vsphereFlags, out output) error {
	switch given := command.Flags().Changed; {
	case !given("vsphere"):
		return misuse("--vm needs --vsphere")
	case given("db") || given("imds-url"):
		return misuse("--db and --imds-url are for this host: collect it in a run without --vsphere")
	}
	login, err := app.VCenterLogin(flags.url, os.Getenv)
	if err != nil {
		return misuse("%v", err)
	}
	recording, err := app.RecordVCenter(command.Context(), login, flags.vms, a.now())
	if err != nil {
		return fmt.Errorf("%s: %w", login.Host(), err)
	}
	content, err := recording.Encode()
	if err != nil {
		return err
	}
	if recording.Denied && out.wouldReplace() {
		a.tell(recording.Gaps...)
		return fmt.Errorf("%s stays as it was, since vCenter denied a part of this recording: name a new file to save the rest", out.file)
	}
	if recording.Denied {
		a.exit = exitError
	}
	return a.writeRecording(out, content, recording.Gaps)
}
