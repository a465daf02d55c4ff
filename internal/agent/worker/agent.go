package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/internal/agent/coder"
	"github.com/andon/andon/internal/agent/hook"
	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/base/atomicfile"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

const (
	// hookTimeout lets a call wait for a person through the night.
	hookTimeout = 24 * time.Hour
	// maxAnswerBytes is how much of an agent's last words is kept.
	maxAnswerBytes = 32 << 10
)

// readyAgent finds what the worker's agent needs, and says what will be missing later.
func (w *worker) readyAgent() (err error) {
	if err := w.Agent.CheckSignIn(w.Environ); err != nil {
		return err
	}
	if w.self, err = os.Executable(); err != nil {
		return err
	}
	// A hook that the project has committed denies every call unless it finds the command.
	if err := errors.Join(os.Mkdir(w.ownPrograms(), 0o700), os.Symlink(w.self, filepath.Join(w.ownPrograms(), "andon"))); err != nil {
		return err
	}
	// The person's checkout decides, since an agent could change what its worktree says.
	if w.TestCommand == "" {
		w.TestCommand = coder.TestCommand(w.worktrees.Checkout())
	}
	if w.TestCommand == "" {
		Logf(w.Log, "found no test command in %s, so a station that produces tests fails unless the work adds one; name it with --test", w.worktrees.Checkout())
	} else {
		Logf(w.Log, "tests are run with: %s", w.masker().Text(w.TestCommand))
	}
	return nil
}

func (w *worker) ownPrograms() string { return filepath.Join(w.Scratch, "bin") }

// consult runs the agent to the end of its turn. It returns its last words, or else a failure.
func (j *job) consult(ctx context.Context, prompt string, paths wall.Paths) (answer string, failure Result, err error) {
	if j.run.Policy == "" {
		return "", failure, fmt.Errorf("the station %s has no policy, so its agent could use no tool and reach no model", j.run.Station)
	}
	// An earlier program of the run could have left a link here, which this does not follow.
	if err := atomicfile.Write(j.inputFile(), []byte(prompt), 0o600); err != nil {
		return "", failure, err
	}
	agent, err := j.agentCommand(paths)
	if err != nil {
		return "", failure, fmt.Errorf("cannot start %s: %w", j.Agent.Title, err)
	}
	if agent.paths.Home.Dir, err = os.MkdirTemp(j.Scratch, "home-"); err != nil {
		return "", failure, err
	}
	defer func() { _ = wall.RemoveAll(agent.paths.Home.Dir) }()
	home, err := os.OpenRoot(agent.paths.Home.Dir)
	if err != nil {
		return "", failure, err
	}
	defer func() { _ = home.Close() }()

	running, stop := context.WithCancel(ctx)
	defer stop()
	agent.translate = func(transcript io.Writer) io.WriteCloser {
		j.session = j.Agent.NewSession(coder.SessionConfig{
			Transcript: transcript, Mask: j.secrets.Text, Home: home, Stop: stop, Now: time.Now,
			Hooked: func() bool { return hook.WasCalled(j.tokenFile()) },
		})
		return j.session
	}
	ended, err := j.runProgram(running, agent)
	if j.session == nil {
		return "", failure, err
	}
	outcome := j.session.Outcome()
	j.spent, j.session = j.spent.Plus(j.session.Usage()), nil
	if err != nil && (ctx.Err() != nil || !errors.Is(err, context.Canceled)) {
		return "", failure, err
	}
	return plaintext.Abridge(strings.TrimSpace(j.secrets.Text(outcome.Answer)), maxAnswerBytes), j.failureOf(outcome, ended), nil
}

func (j *job) agentCommand(paths wall.Paths) (command, error) {
	inside := fmt.Sprint("http://127.0.0.1:", ServerPort)
	launch, err := j.Agent.Launch(coder.Setting{
		Environ: j.Environ, Workspace: j.workspace, TelemetryURL: inside + telemetryPath,
		// A project's settings can change an agent's variables, so the hook's command has its own.
		Hook: hook.Installation{Program: j.self, Timeout: hookTimeout, Variables: []string{
			EnvServer + "=" + inside, EnvRunID + "=" + j.run.ID, EnvRunTokenFile + "=" + j.tokenFile(), EnvContained + "=true", EnvHooked + "=",
		}},
	})
	paths.Read, paths.Home.Furnish = append(slices.Clone(paths.Read), j.ownPrograms()), launch.Furnish
	return command{
		path: j.executable, arguments: slices.Concat(launch.Arguments, j.Command[1:]), paths: paths,
		environ: append(launch.Environ, EnvHooked+"=true", "PATH="+j.ownPrograms()+string(filepath.ListSeparator)+wall.Lookup(j.Environ, "PATH")),
	}, err
}

// failureOf has no code if the agent finished. An exit status of 0 alone does not show that.
func (j *job) failureOf(outcome coder.Outcome, ended ending) Result {
	code, gist := domain.CodeRuntimeError, ""
	switch outage, isOutage := errors.AsType[*coder.Outage](outcome.Err); {
	case isOutage:
		if !outage.Until.IsZero() {
			j.notef("may be served again at %s", outage.Until.Format(time.RFC3339))
		}
		return Result{Code: domain.CodeProviderFailed, Message: strings.TrimSpace(outage.Error() + "\n" + j.advice.latest()), RetryAfter: outage.Until}
	case outcome.Err != nil:
		if gist = fmt.Sprintf("%s could not go on: %v", j.Agent.Title, outcome.Err); errors.Is(outcome.Err, coder.ErrLooping) {
			code = domain.CodeLooping
		}
	case ended.exit != nil:
		return Result{Code: code, Message: ended.explain("", j.Agent.Title+" ended with "+describeExit(ended.exit))}
	case !outcome.Finished:
		gist = j.Agent.Title + " exited before it had finished."
	default:
		return Result{}
	}
	return Result{Code: code, Message: ended.explain(gist, "")}
}

// usage returns what the run's agent has used under this worker, or nil if the worker has none.
func (j *job) usage() *Usage {
	if j.Agent == nil {
		return nil
	}
	used := j.spent
	if j.session != nil {
		used = used.Plus(j.session.Usage())
	}
	usage := &Usage{}
	usage.InputTokens, usage.CachedInputTokens, usage.OutputTokens = &used.Input, &used.Cached, &used.Output
	// A cost that is not known is not 0.
	if j.Agent.ReportsCost || slices.Equal(j.run.Produces, []string{artifactTests}) {
		usage.Cost = json.Number(used.Cost.String())
	}
	return usage
}
