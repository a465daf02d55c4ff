// Package worker makes any program a worker: it claims runs, starts the program for each,
// keeps the lease, and reports the result. It uses only the public client.
package worker

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/coder"
	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/agent/worktree"
	"github.com/andon/andon/internal/base/secret"
)

// DefaultMaxResultBytes matches the server's default limit on a request.
const DefaultMaxResultBytes = 2 << 20

// Config says where a worker gets its runs and what it runs for them. Prompt, Repository
// and what concerns the wall may be left out.
type Config struct {
	ServerURL string
	// Token claims and attaches to runs. The program never sees it.
	Token   string
	Factory string
	Queue   string
	Pace
	// Command is the program and its arguments.
	Command []string
	// Agent, if it is set, is the program, and the rest of Command is added to its arguments.
	// It needs a Repository and a Wall that contains.
	Agent *coder.Agent
	// TestCommand is a shell command, for a worker with an Agent. The default is found from the project.
	TestCommand string
	// Prompt turns the program's input into text.
	Prompt *Prompt
	// Repository is a git repository, of which each piece of work gets a worktree.
	Repository string
	// Dir is where programs start if they get no worktree. The default is the working folder.
	Dir string
	// Environ is what the program inherits, once Andon's secrets are taken out.
	Environ        []string
	MaxResultBytes int64
	// Wall is what programs start inside, and Scratch the folder that it hides, for the runs' files.
	Wall    *wall.Wall
	Scratch string
	// Ports are those of localhost that contained programs can reach.
	Ports []int
	// Log gets the worker's progress and the program's output, with its secrets masked.
	Log *log.Logger
}

type worker struct {
	Config
	api *client.Client
	// executable is the program's full path, which holds in any workspace.
	executable string
	// self is this program, which an agent calls as its hook.
	self string
	// worktrees is nil without a repository.
	worktrees *worktree.Repository
	// nextProxy finds the proxy that the worker itself was given.
	nextProxy func(*url.URL) (*url.URL, error)
}

// Run works until it has drained, or until ctx ends, when it ends its programs and fails their runs
// as WORKER_LOST. It outlasts a server that is down, and returns an error only for a refusal that
// waiting cannot mend, such as a revoked token.
func Run(ctx context.Context, config Config) error {
	w, err := newWorker(ctx, config)
	if err != nil {
		return err
	}
	if withheld := w.Wall.Withheld(w.Environ); len(withheld) > 0 {
		Logf(w.Log, "programs do not get the secrets in %s; --pass-env NAME gives them one", strings.Join(withheld, ", "))
	}
	if _, err := os.Lstat(w.ownGitDir()); err == nil {
		Logf(w.Log, "programs cannot commit, since a person's git would run what they wrote to %s; --worktree lets them", w.ownGitDir())
	}
	queue := Queue{API: w.api, Factory: w.Factory, Name: w.Queue, Pace: w.Pace, Log: w.Log}
	return queue.Serve(ctx, func(ctx context.Context, slot *Slot) error {
		lease, err := queue.ClaimRun(ctx)
		if err == nil {
			w.work(ctx, lease, slot)
		}
		return err
	})
}

func newWorker(ctx context.Context, config Config) (*worker, error) {
	w := &worker{Config: config, nextProxy: proxyOf(config.Environ)}
	w.Ports = slices.Compact(slices.Sorted(slices.Values(config.Ports)))
	w.Environ = slices.DeleteFunc(slices.Clone(config.Environ), w.isSecret)
	found, err := exec.LookPath(config.Command[0])
	if err != nil && config.Agent != nil {
		return nil, config.Agent.Missing()
	} else if err != nil {
		return nil, fmt.Errorf("cannot run the worker's program: %w", err)
	}
	if w.executable, err = filepath.Abs(found); err != nil {
		return nil, err
	}
	if w.Dir, err = filepath.Abs(config.Dir); err != nil {
		return nil, err
	}
	if config.Repository == "" {
		if err := w.Wall.Check(&exec.Cmd{Path: w.executable, Args: w.Command, Env: w.Environ, Dir: w.Dir}); err != nil {
			return nil, err
		}
	}
	if w.api, err = client.New(config.ServerURL, config.Token); err != nil || config.Repository == "" {
		return w, err
	}
	if err := w.openRepository(ctx); err != nil || config.Agent == nil {
		return w, err
	}
	return w, w.readyAgent()
}

// ownGitDir is the one that a contained program would find in a workspace that is a person's own checkout, or "".
func (w *worker) ownGitDir() string {
	if !w.Wall.Contains() || w.Repository != "" {
		return ""
	}
	return filepath.Join(w.Dir, ".git")
}

// masker returns a new masker that knows the worker's secrets. The server's key stays with the
// server, so its fingerprints are keyed by the worker's token.
func (w *worker) masker() *secret.Masker {
	secrets := secret.New([]byte(w.Token)).Remembering()
	secrets.Add(w.Token)
	secrets.AddEnviron(w.Environ)
	return secrets
}
