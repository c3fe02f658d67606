package cli

import (
	"errors"
	"net/url"
	"runtime"

	"github.com/spf13/cobra"

	"sapwood/internal/app"
	"sapwood/internal/base/config"
	"sapwood/internal/base/prose"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/evidence/recognise"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/report/view/term"
)

// siteFlags say how to see and judge hosts.
type siteFlags struct {
	config, catalog, metadataURL string
	// command is the one that takes --catalog.
	command *cobra.Command
}

func (f *siteFlags) addConfig(command *cobra.Command) {
	command.Flags().StringVar(&f.config, "config", "", "read roles, shares and waivers from `FILE` (default ./sapwood.yaml)")
}

func (f *siteFlags) addCatalog(command *cobra.Command) {
	f.command = command
	command.Flags().StringVar(&f.catalog, "catalog", "", "lay the CSV files of `DIR` over the built-in limits and prices")
}

func (f *siteFlags) addMetadataURL(command *cobra.Command) {
	command.Flags().StringVar(&f.metadataURL, "imds-url", "", "ask the Azure metadata service at `URL` (scheme and host)")
}

// site is what siteFlags name, loaded.
type site struct {
	config      config.Config
	catalog     *catalog.Catalog
	metadataURL string
	// queryDatabases lets a live host's databases be asked.
	queryDatabases bool
}

func (f *siteFlags) load() (site, error) {
	var loaded site
	if f.metadataURL != "" {
		address, err := url.Parse(f.metadataURL)
		if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" ||
			address.User != nil || address.RawQuery != "" || address.Path != "" && address.Path != "/" {
			return site{}, misuse("--imds-url takes a scheme and a host, such as http://127.0.0.1:8080")
		}
		loaded.metadataURL = address.Scheme + "://" + address.Host
	}
	var err error
	if loaded.config, err = config.Load(f.config, app.Rules.IDs()); err != nil {
		return site{}, err
	}
	if loaded.catalog, err = catalog.Load(f.catalog); err != nil {
		return site{}, err
	}
	for _, note := range loaded.catalogNotes() {
		f.command.PrintErrln("sapwood:", term.Clean(note))
	}
	return loaded, nil
}

// catalogNotes names what --catalog passed over.
func (s site) catalogNotes() []string {
	unread := s.catalog.Unread()
	if len(unread) == 0 {
		return nil
	}
	return []string{"--catalog reads only " + catalog.FileNames() + ", and not " + prose.List(unread) + "."}
}

// liveHost probes this machine, and returns it with the recording of the probes.
func (a *session) liveHost(s site) (*stack.Host, *probe.Evidence, error) {
	if runtime.GOOS != "linux" && runtime.GOOS != "aix" {
		return nil, nil, errors.New(`only a Linux or AIX host can be probed: run "sapwood collect -o FILE" there, and name that file here`)
	}
	live := &probe.Live{Vendors: app.Collectors.Probes(), MetadataURL: s.metadataURL}
	defer live.Close()
	recorder := probe.NewRecorder(live, a.now())
	return s.host(recorder, recorder.Evidence, s.metadataURL != ""), recorder.Evidence, nil
}

// recordedHost replays an evidence file.
func (s site) recordedHost(text []byte) (*stack.Host, error) {
	evidence, err := recognise.Evidence(text)
	if err != nil {
		return nil, err
	}
	return s.host(evidence, evidence, true), nil
}

func (s site) host(source probe.Source, evidence *probe.Evidence, askMetadata bool) *stack.Host {
	_, replay := source.(*probe.Evidence)
	options := s.options()
	options.AskMetadata, options.QueryDatabases = askMetadata, replay || s.queryDatabases
	facts := collect.Host(source, options)
	facts.Host.Collected = evidence.Collected
	facts.Source = stack.Source{Kind: "live host", Collected: evidence.Collected}
	if replay {
		facts.Source.Kind = recognise.Recording
	}
	host := assemble.Host(facts)
	s.configure([]*stack.Host{host})
	return host
}

// options are those for reading a file.
func (s site) options() collect.Options {
	return collect.Options{Vendors: app.Collectors, AskMetadata: true, QueryDatabases: true, Roles: s.config.Roles, DiskRoles: s.config.DiskRoles}
}

func (s site) configure(hosts []*stack.Host) {
	for _, host := range hosts {
		host.Production = s.config.Production
		if host.Tuning != nil {
			host.Tuning.Shares = s.config.Shares
		}
	}
}
