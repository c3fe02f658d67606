package cli

import (
	"io"

	"github.com/spf13/cobra"

	"sapwood/internal/app"
	"sapwood/internal/evidence/input"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/report/view/term"
)

func (a *session) collectCommand() *cobra.Command {
	var flags siteFlags
	out := output{renews: input.KeptRecording}
	var queryDatabases bool
	var redaction redactFlags
	var vsphere vsphereFlags
	command := &cobra.Command{
		Use:   "collect",
		Short: "Record this host's evidence, to be checked anywhere",
		Long: `Record what "sapwood check" reads on this host as one JSON file, with secrets
left out. Run it as root to see everything. Directories named under "roles" in
sapwood.yaml are recorded too. Only its owner can read the file of -o: after sudo,
that is root.

With --vsphere it records a vCenter's VMs, disks, storage policies and clusters
instead, and changes nothing there. The login comes from GOVC_USERNAME and
GOVC_PASSWORD. The certificate is always verified: by the system's authorities,
GOVC_TLS_CA_CERTS or GOVC_TLS_KNOWN_HOSTS.`,
		Example: `  sudo sapwood collect -o dbhost.json
  ssh dbhost sudo sapwood collect | sapwood check -
  sapwood collect --vsphere vcenter.example.com --vm 'hana*' -o vsphere.json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("vsphere") || command.Flags().Changed("vm") {
				return a.collectVSphere(command, vsphere, out)
			}
			site, err := flags.load()
			if err != nil {
				return err
			}
			site.queryDatabases = queryDatabases
			host, evidence, err := a.liveHost(site)
			if err != nil {
				return err
			}
			if evidence, err = redaction.apply(evidence); err != nil {
				return err
			}
			content, err := evidence.Encode()
			if err != nil {
				return err
			}
			return a.writeRecording(out, content, host.Gaps)
		},
	}
	out.addFlags(command)
	command.Flags().BoolVar(&queryDatabases, "db", false, "also run the scripts of \"sapwood sql\", as each database's owner")
	redaction.add(command)
	vsphere.add(command)
	flags.addConfig(command)
	flags.addMetadataURL(command)
	return command
}

// writeRecording tells what a recording lacks, and writes it.
func (a *session) writeRecording(out output, content []byte, gaps []string) error {
	notes := term.NewPage(a.stderr)
	for _, gap := range gaps {
		notes.Text(term.Span{Text: "Not seen: "}, term.Span{Text: gap})
	}
	_ = notes.Flush() // the recording matters more than the notes on it
	return a.write(out, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func (a *session) workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    probe.WorkerCommand,
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return probe.Serve(a.stdin, a.stdout, app.Collectors.Probes()) },
	}
}
