package cli

import (
	"io"
	"os"
	"sync"
	"time"

	"sapwood/internal/app"

	"github.com/mattn/go-isatty"
	"github.com/schollz/progressbar/v3"
)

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
