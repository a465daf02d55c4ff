package demo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/andon/andon/internal/base/procgroup"
)

// The queues of the demo's factory.
const (
	clerkQueue     = "clerk"
	archivistQueue = "archivist"
)

// stopGrace outlasts a worker's own wait for its program.
const stopGrace = 5 * time.Second

// workers are the `andon worker` processes that the demo has started.
type workers struct {
	demo  *demo
	token string
	// tempDir takes their temporary files, so that even a killed worker leaves none behind.
	tempDir string
	fail    context.CancelCauseFunc
	started []*process
}

type process struct {
	group *procgroup.Group
	pid   int
	// dismissed tells an exit that the demo caused from a failure.
	dismissed atomic.Bool
}

func (w *workers) start(queue string) (*process, error) {
	log, err := os.CreateTemp(w.tempDir, queue+"-*.log")
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	andon := w.demo.Executable
	// A program that waits for an answer keeps its slot, so there are some to spare. It is Andon's own,
	// so it needs no wall, and the demo runs where none can be raised.
	args := []string{"worker", "--uncontained", "--factory", factoryName, "--queue", queue, "--concurrency", "4", "--", andon, w.demo.ProgramCommand}
	cmd := exec.Command(andon, args...) //nolint:noctx // It is ended through its group, and before the server.
	cmd.Dir, cmd.Stderr = w.demo.workspace, log
	// Nothing else is inherited: any variable might hold a provider's key, or a setting meant for the user's own workers.
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "TMPDIR=" + w.tempDir, "TMP=" + w.tempDir,
		"ANDON_SERVER=" + w.demo.owner.URL, "ANDON_TOKEN=" + w.token, envBank + "=" + w.demo.bank.url,
	}
	group, err := procgroup.Start(cmd)
	if err != nil {
		return nil, fmt.Errorf("start a worker: %w", err)
	}

	p := &process{group: group, pid: cmd.Process.Pid}
	w.started = append(w.started, p)
	go func() {
		if <-group.Exited(); !p.dismissed.Load() {
			said, _ := os.ReadFile(log.Name()) // The exit is worth reporting even without the log.
			w.fail(backgroundError{fmt.Errorf("the %s worker ended unexpectedly (%v): %s", queue, cmd.ProcessState, said)})
		}
	}()
	return p, nil
}

func (p *process) kill() {
	p.dismissed.Store(true)
	p.group.Kill()
}

func (w *workers) stopAll() {
	for _, p := range w.started {
		if !p.dismissed.Swap(true) {
			p.group.Terminate(stopGrace)
		}
	}
}
