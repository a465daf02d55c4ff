package worker

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/andon/andon/client"
)

const (
	branchPrefix     = "andon/"
	lockPollInterval = 20 * time.Millisecond
)

// worktrees gives each piece of work a git worktree and a branch, named for its root card.
type worktrees struct {
	repository string
	environ    []string
}

func openWorktrees(ctx context.Context, repository string, environ []string) (*worktrees, error) {
	t := &worktrees{repository: repository, environ: environ}
	top, err := t.git(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("cannot make worktrees of %s: %w", repository, err)
	}
	if _, err := t.git(ctx, "rev-parse", "--verify", "HEAD"); err != nil {
		return nil, fmt.Errorf("cannot make worktrees of %s, which has no commit yet; make one", repository)
	}
	t.repository = filepath.Clean(top)
	return t, os.MkdirAll(t.home(), 0o755)
}

// home lies beside the repository, where its own tools and searches do not stumble on it.
func (t *worktrees) home() string { return t.repository + ".worktrees" }

// of returns a piece's worktree. A new one starts from the piece's branch or else from HEAD.
func (t *worktrees) of(ctx context.Context, rootCardID string) (string, error) {
	// Git fails if two worktrees are added at once, and other workers may share the repository.
	lock := flock.New(filepath.Join(t.home(), ".lock"))
	if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()

	dir, branch := filepath.Join(t.home(), filepath.Base(rootCardID)), branchPrefix+rootCardID
	if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
		return dir, nil
	}
	add := []string{"worktree", "add", "--quiet", "-b", branch, dir, "HEAD"}
	if _, err := t.git(ctx, "rev-parse", "--verify", "refs/heads/"+branch); err == nil {
		_, _ = t.git(ctx, "worktree", "remove", dir) // Git remembers a folder that was only deleted.
		add = []string{"worktree", "add", "--quiet", dir, branch}
	}
	_, err := t.git(ctx, add...)
	return dir, err
}

func (t *worktrees) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", t.repository}, args...)...)
	var complaint strings.Builder
	cmd.Env, cmd.Stderr = t.environ, &complaint
	// Interrupted, git takes back a worktree that it has half made.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, exitGrace
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// enterWorkspace decides where the program starts, and tells the run's policy.
func (j *job) enterWorkspace(ctx context.Context) (err error) {
	if j.workspace, err = j.findWorkspace(ctx); err != nil || j.run.Policy == "" {
		return err
	}
	// An agent names its files by their real paths.
	if j.workspace, err = filepath.EvalSymlinks(j.workspace); err != nil {
		return err
	}
	for {
		lease, err := j.api.AttachRun(ctx, client.RunAttachInput{
			RunID: j.run.ID, ClaimNumber: j.run.ClaimNumber, Workspace: j.workspace, Contained: j.Wall.Contains(),
		})
		if lease.Credential != "" {
			j.setCredential(lease.Credential)
			j.run.Workspace, j.run.Contained = j.workspace, lease.Run.Contained
		}
		if !client.Temporary(err) || !j.awaitResend(ctx) {
			return err
		}
	}
}

// findWorkspace keeps the lease meanwhile, as a large checkout can outlast it.
func (j *job) findWorkspace(ctx context.Context) (dir string, err error) {
	if j.worktrees == nil || j.run.Card == nil {
		return os.Getwd()
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		dir, err = j.worktrees.of(ctx, j.run.Card.RootCard.ID)
	}()
	lost := j.keepLease(ctx, done)
	cancel()
	if <-done; lost != nil {
		return "", lost
	}
	return dir, err
}
