package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-isatty"

	"sapwood/internal/report/view/term"
)

// untilSignal returns a context that Ctrl-C, a kill or a hang-up ends, so that
// a measurement can still report. A second signal ends the process.
func untilSignal() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	// Progress written to a dropped connection must not end the run.
	signal.Ignore(syscall.SIGPIPE)
	ctx, release := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, release)
	return ctx, release
}

// tell writes paragraphs to standard error.
func (a *session) tell(paragraphs ...string) {
	page := term.NewPage(a.stderr)
	for _, paragraph := range paragraphs {
		page.Text(term.Span{}, term.Span{Text: paragraph})
	}
	_ = page.Flush() // the measurement matters more than the words on it
}

// logEvery spaces the states that a liveView writes to a file or pipe.
const logEvery = 30 * time.Second

// liveView shows a changing state: drawn over itself on a terminal, and now
// and then anywhere else.
type liveView struct {
	destination io.Writer
	terminal    bool
	drawn       int
	logged      time.Time
}

func newLiveView(destination io.Writer) *liveView {
	file, ok := destination.(*os.File)
	terminal := ok && isatty.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb"
	return &liveView{destination: destination, terminal: terminal, logged: time.Now()}
}

// due reports whether show would write.
func (v *liveView) due() bool { return v.terminal || time.Since(v.logged) >= logEvery }

// show replaces the state. Its lines must be narrower than the terminal.
func (v *liveView) show(lines ...string) {
	if !v.due() {
		return
	}
	if v.keep(lines...); v.terminal {
		v.drawn = len(lines)
	}
}

// keep replaces the state with lines that stay.
func (v *liveView) keep(lines ...string) {
	var text strings.Builder
	if v.drawn > 0 {
		fmt.Fprintf(&text, "\r\x1b[%dA\x1b[J", v.drawn) // up, and erase from there
	}
	for _, line := range lines {
		text.WriteString(term.Clean(line) + "\n")
	}
	fmt.Fprint(v.destination, text.String())
	v.drawn, v.logged = 0, time.Now()
}

func (v *liveView) clear() { v.keep() }
