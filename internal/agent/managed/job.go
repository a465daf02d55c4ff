package managed

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

// The codes that only a managed agent fails a run with.
const (
	codePageUnresponsive = "PAGE_UNRESPONSIVE"
	codeBrowserLost      = "BROWSER_LOST"
	codeUpstreamLost     = "UPSTREAM_LOST"
	codeUpstreamChanged  = "UPSTREAM_CHANGED"
	codeStepLimit        = "STEP_LIMIT"
)

const (
	heartbeatsPerLease = 3
	heartbeatTimeout   = 10 * time.Second
	// shutdownTimeout is how long an agent that is shutting down still talks to the server.
	shutdownTimeout = 5 * time.Second
	// loggedLength keeps a line of the log to a glance. The run's record has the whole.
	loggedLength = 200
)

// failure is why the agent cannot go on with a run that could.
type failure struct {
	code string
	error
}

// job is one run that the agent holds.
type job struct {
	Config
	run      client.Run
	executor *client.Executor
	tools    *toolset
	steps    int
	// slot is set for a queue's run, which alone has a lease.
	slot *worker.Slot
}

func newJob(config Config, tools *toolset, run client.Run, credential string) *job {
	j := &job{Config: config, run: run, tools: tools}
	j.executor = config.API.Executor(client.ExecutorConfig{
		RunID: run.ID, Credential: credential, ClaimNumber: run.ClaimNumber,
		OnPause: func(stop client.StopContext) {
			j.notef("waits for a person (%s): %s", stop.ReasonCode, plaintext.Clip(stop.Message, loggedLength))
			worker.Logf(j.Log, "see `andon run show %s`", run.ID)
		},
	})
	return j
}

// work takes the run to its end, or to a pause that nobody can lift.
func (j *job) work(ctx context.Context) (client.Run, error) {
	j.notef("started: %s", plaintext.Clip(j.run.Task, loggedLength))
	var beating sync.WaitGroup
	defer beating.Wait()
	held, release := context.WithCancel(ctx)
	defer release()
	beating.Go(func() { j.keepLease(held) })

	ended, err := j.loop(ctx)
	if _, stopped := errors.AsType[*client.StoppedError](err); err != nil && !stopped {
		ended, err = j.fail(ctx, err)
	}
	switch {
	case err != nil:
	case ended.Status == client.RunStatusQueued:
		j.notef("passed to the next member of its crew")
	case ended.Status == client.RunStatusCompleted:
		j.notef("completed")
	default:
		err = &client.StoppedError{Status: ended.Status, Stop: ended.StopContext}
	}
	if err != nil {
		return ended, fmt.Errorf("%s: %w", j.run.ID, err)
	}
	return ended, nil
}

// fail ends the run for a cause of the agent's own. It returns the cause if the server does not take it.
func (j *job) fail(ctx context.Context, cause error) (client.Run, error) {
	report := client.RunFailInput{RunID: j.run.ID, Code: domain.CodeRuntimeError, Message: cause.Error()}
	if typed, ok := errors.AsType[failure](cause); ctx.Err() != nil {
		report.Code, report.Message = domain.CodeWorkerLost, "the agent was shut down"
	} else if ok {
		report.Code = typed.code
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	run, err := j.executor.AsRun().FailRun(ctx, report)
	if err != nil {
		return run, errors.Join(cause, err)
	}
	return run, nil
}

// keepLease heartbeats until ctx ends. If it finds the run ended, so does the next step.
func (j *job) keepLease(ctx context.Context) {
	interval := time.Duration(j.run.LeaseSeconds*float64(time.Second)) / heartbeatsPerLease
	for interval > 0 && domain.Sleep(ctx, interval) == nil {
		beat, cancel := context.WithTimeout(ctx, heartbeatTimeout)
		pulse, err := j.executor.AsRun().Heartbeat(beat, client.RunHeartbeatInput{RunID: j.run.ID})
		cancel()
		if pulse.Status == client.RunStatusPaused {
			j.slot.Set(worker.Waiting)
		} else if err == nil {
			j.slot.Set(worker.Working)
		}
	}
}

func (j *job) notef(format string, args ...any) {
	worker.Logf(j.Log, "%s %s", j.run.ID, fmt.Sprintf(format, args...))
}
