package probe

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// WorkerCommand is the hidden command by which sapwood starts its own child.
const WorkerCommand = "probe-worker"

const (
	// probeDeadline is how long one probe may take.
	probeDeadline = 3 * time.Second
	// maxHangs bounds the time that a sick host can cost.
	maxHangs = 6
)

type request struct {
	ID       ID
	Argument string
}

// Serve answers requests until its input ends. It is the child's main loop.
func Serve(in io.Reader, out io.Writer, vendors Vendors) error {
	decoder, encoder := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var asked request
		if err := decoder.Decode(&asked); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := encoder.Encode(newReply(vendors.probeInChild(asked.ID, asked.Argument))); err != nil {
			return err
		}
	}
}

// worker runs probes in a child process. A thread in uninterruptible sleep
// would keep sapwood itself from ending; a child can be left behind.
type worker struct {
	mutex    sync.Mutex
	child    *exec.Cmd
	requests *json.Encoder
	replies  *json.Decoder
	hangs    int
	// deadline is probeDeadline if zero.
	deadline time.Duration
}

func (w *worker) ask(asked request) (string, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.hangs >= maxHangs {
		return "", &Error{TimedOut, "it was not tried, since too many probes had hung"}
	}
	if w.child == nil {
		if err := w.start(); err != nil {
			return "", &Error{Failed, "sapwood could not start its child process: " + err.Error()}
		}
	}
	var reply Reply
	requests, replies := w.requests, w.replies
	err := withDeadline(cmp.Or(w.deadline, probeDeadline), func() error {
		if requests.Encode(asked) != nil || replies.Decode(&reply) != nil {
			return &Error{Failed, "sapwood's child process ended early"}
		}
		return nil
	})
	if err != nil {
		w.hangs++
		w.stop()
		return "", err
	}
	return reply.result()
}

func (w *worker) start() error {
	// /proc/self/exe is the running program, even if its file was replaced since.
	program := "/proc/self/exe"
	if runtime.GOOS != "linux" {
		program, _ = os.Executable() // without it, Start fails and says so
	}
	child := &exec.Cmd{Path: program, Args: []string{os.Args[0], WorkerCommand}, Dir: "/"}
	in, inErr := child.StdinPipe()
	out, outErr := child.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	w.child, w.requests, w.replies = child, json.NewEncoder(in), json.NewDecoder(out)
	return nil
}

func (w *worker) stop() {
	if child := w.child; child != nil {
		_ = child.Process.Kill() // it may have ended already
		go child.Wait()          //nolint:errcheck // reaps the child, if it ever wakes
		w.child = nil
	}
}

// withDeadline stops waiting for work after the deadline, and leaves it running.
func withDeadline(deadline time.Duration, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-time.After(deadline):
		return &Error{Failure: TimedOut}
	}
}
