package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/schollz/progressbar/v3"

	"sapwood/internal/app"
	"sapwood/internal/evidence/input"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// files is one for the session, so that a folder is listed once.
func (a *session) files() *app.Files {
	if a.inputs == nil {
		a.inputs = &app.Files{Stdin: a.stdin, Stdout: streamInfo(a.stdout)}
	}
	return a.inputs
}

func (a *session) loader(s site) app.Loader {
	return app.Loader{Files: a.files(), Config: s.config, Catalog: s.catalog, Size: s.size, Zone: s.zone, Now: a.now, Progress: a.newProgress}
}

func (a *session) liveHost(s site) (*stack.Host, *probe.Evidence, error) {
	return a.loader(s).Live(s.metadataURL, s.queryDatabases)
}

// measuredHost is liveHost for a command that makes a measurement of its own, and needs no history.
func (a *session) measuredHost(s site) (*stack.Host, *probe.Evidence, error) {
	loader := a.loader(s)
	loader.SkipHistory = true
	return loader.Live(s.metadataURL, s.queryDatabases)
}

// landscape loads the arguments, and complains of the bad ones. A gate needs a
// host, so that one that judged nothing does not pass.
func (a *session) landscape(s site, arguments []string, isGate bool, more ...input.Reading) app.Landscape {
	joined := a.loader(s).Landscape(arguments, more...)
	if isGate && len(joined.Hosts)+len(joined.Problems) == 0 {
		joined.Reject(strings.Join(arguments, ", "), "it shows no host, so --fail-on has nothing to judge: add a recording, an archive or an export of the VMs")
	}
	for _, problem := range joined.Problems {
		a.complain(fmt.Errorf("%s: %s", problem.Input, problem.Message))
	}
	return joined
}

// patience is how long a run may take before it shows a bar.
const patience = 500 * time.Millisecond

// progress is a bar on standard error that shows only on a terminal, and only
// once the work has proved long. It is safe for concurrent use.
type progress struct {
	mutex       sync.Mutex
	terminal    io.Writer
	title       string
	from        time.Time
	done, total int64
	bar         *progressbar.ProgressBar
}

func (a *session) newProgress(title string) app.Progress {
	p := &progress{title: title, from: time.Now().Add(patience)}
	if file, ok := a.stderr.(*os.File); ok && isatty.IsTerminal(file.Fd()) {
		p.terminal = file
	}
	return p
}

// Set says how far the work is.
func (p *progress) Set(done, total int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done, p.total = done, total
	p.draw()
}

// Write counts the bytes as done.
func (p *progress) Write(read []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done += int64(len(read))
	p.draw()
	return len(read), nil
}

func (p *progress) draw() {
	if p.terminal == nil || p.total <= 0 || time.Now().Before(p.from) {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(p.total, progressbar.OptionSetWriter(p.terminal), progressbar.OptionSetDescription(p.title),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetPredictTime(false))
	}
	_ = p.bar.Set64(min(p.done, p.total-1)) // a bar that cannot be drawn must not stop the work
}

// Close wipes the bar from the terminal.
func (p *progress) Close() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
