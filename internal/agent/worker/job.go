package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/coder"
	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/agent/worktree"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
)

const (
	// reportGrace is how long a worker that is shutting down still tries to report a run.
	reportGrace = 5 * time.Second
	// loggedFailureLength keeps the log from repeating the program's output.
	loggedFailureLength = 200
)

// job is one claimed run. One goroutine drives it, so a heartbeat, a new credential and the
// report never race.
type job struct {
	*worker
	run         client.Run
	slot        *Slot
	credentials credentials
	// secrets knows the worker's, and every credential that the run has had.
	secrets *secret.Masker
	// dir is private to the run, and holds its input, credential and result.
	dir string
	// workspace is where the program starts.
	workspace string
	// dependencies are the finished items that its piece builds on.
	dependencies []client.Dependency
	// independent is set if it had none when it was claimed.
	independent bool
	// worktree is nil unless the run has entered one.
	worktree *worktree.Worktree
	// paths are what the program may reach beyond its workspace.
	paths  wall.Paths
	advice advice
	log    runLog
	// state is what the last heartbeat found, and stop why the run was paused then.
	state leaseState
	stop  *client.StopContext
	// started is set once any program has.
	started bool
	// session is that of the agent that is running, and spent what those before it used.
	session *coder.Session
	spent   coder.Usage
}

// work takes a claimed run to its report.
func (w *worker) work(ctx context.Context, lease client.Assignment, slot *Slot) {
	j := &job{worker: w, run: *lease.Run, slot: slot, state: leaseHeld, secrets: w.masker(), independent: !lease.HasDependencies}
	j.setCredential(lease.Credential)
	j.notef("started at %s: %s", j.run.Station, plaintext.Clip(j.run.Task, loggedFailureLength))
	defer j.closeLog(ctx)

	result, err := j.pursue(ctx)
	if j.dir != "" {
		defer func() { _ = wall.RemoveAll(j.dir) }()
	}
	switch {
	case errors.Is(err, errLeaseLost):
		j.notef("is no longer this worker's; its program was ended")
		return
	case errors.Is(err, errStopped):
		j.notef("was stopped, and its agent ended: %s", j.stop.Message)
		return
	case err != nil && ctx.Err() != nil:
		result = Result{Code: domain.CodeWorkerLost, Message: "the worker was shut down"}
	case err != nil:
		result = resultOf(err)
	}

	if result.Usage = cmp.Or(result.Usage, j.usage()); !j.started && j.run.ClaimNumber == 1 {
		result.Usage = &Usage{UsageInput: client.UsageInput{InputTokens: new(int64), OutputTokens: new(int64)}, Cost: "0"}
	}
	result.Code, result.Message = j.secrets.Text(result.Code), j.secrets.Text(result.Message)
	switch run, err := j.report(ctx, result); {
	case err != nil:
		j.notef("%v", err)
	case run.Status == client.RunStatusQueued:
		j.notef("passed to the next member of its crew")
	case run.Status == client.RunStatusFailed && run.StopMessage != "":
		j.notef("failed with %s: %s", run.FailureCode, plaintext.Clip(domain.Summary(run.StopMessage), loggedFailureLength))
	default:
		j.notef("ended %s", run.Status)
	}
}

// pursue works on the run until it has a result. An agent that has a question is started again with the answer.
func (j *job) pursue(ctx context.Context) (Result, error) {
	for {
		result, err := j.execute(ctx)
		result = j.leaveWorktree(ctx, result)
		if j.Agent != nil && ctx.Err() == nil {
			err = cmp.Or(j.settleUsage(ctx), err)
		}
		if err != nil || result.Code != "" || result.question == "" {
			return result, err
		}
		if err := j.ask(ctx, result.question); err != nil {
			return Result{}, err
		}
		j.worktree, _ = nil, wall.RemoveAll(j.dir)
	}
}

func (j *job) execute(ctx context.Context) (Result, error) {
	if err := j.prepare(ctx); err != nil {
		return Result{}, fmt.Errorf("the worker could not prepare the run: %w", err)
	}
	if j.Agent != nil {
		return j.employ(ctx)
	}
	ended, err := j.runProgram(ctx, command{path: j.executable, arguments: j.Command[1:], paths: j.paths})
	if err != nil {
		return Result{}, err
	}
	result := conclude(ended, j.resultFile(), j.MaxResultBytes)
	if result.Code == "" {
		// What the program reported still counts.
		if err := j.commitIfLast(ctx, result.Route); errors.Is(err, errLeaseLost) || ctx.Err() != nil {
			return result, err
		} else if err != nil {
			result.Code, result.Message = domain.CodeRuntimeError, "What the program left could not be committed: "+err.Error()
		}
	}
	return result, nil
}

func (j *job) prepare(ctx context.Context) error {
	var err error
	if j.dir, err = os.MkdirTemp(j.Scratch, "andon-run-"); err != nil {
		return err
	}
	j.paths = wall.Paths{Write: []string{j.dir}, Read: []string{j.ownGitDir()}}
	if j.dependencies, err = j.readDependencies(ctx); err != nil {
		return err
	}
	if err := j.enterWorkspace(ctx); err != nil {
		return err
	}
	if err := j.writeCredential(); err != nil {
		return err
	}
	return j.writeInput(ctx)
}

func (j *job) inputFile() string  { return filepath.Join(j.dir, "input.json") }
func (j *job) tokenFile() string  { return filepath.Join(j.dir, "token") }
func (j *job) resultFile() string { return filepath.Join(j.dir, "result.json") }

func (j *job) notef(format string, args ...any) {
	Logf(j.Log, "%s %s", j.run.ID, fmt.Sprintf(format, args...))
}
