package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/plaintext"
)

const (
	// exitGrace is how long git has between being interrupted and being killed.
	exitGrace = 3 * time.Second
	// complaintLength is how much of git's standard error an error keeps.
	complaintLength = 1000
)

// inert keeps git from starting programs that the worktree's files could choose.
var inert = []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "submodule.recurse=false"}

// gitEnviron leaves out the variables that would turn git to another repository.
func gitEnviron(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}, name)
	})
}

// command prepares git to run outside the wall, in the person's checkout.
func (r *Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.program, slices.Concat([]string{"-C", r.checkout}, inert, args)...)
	cmd.Args[0], cmd.Env = "git", r.environ
	// Interrupted, git takes back its locks, and a worktree that it has half made.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, exitGrace
	return cmd
}

func (r *Repository) git(ctx context.Context, args ...string) (string, error) {
	return output(args[0], r.command(ctx, args...))
}

// outerGit runs git on the outer side. It gives git an empty folder for the worktree's files, whose
// attributes would choose filters and whose nested repositories it would enter.
func (t *Worktree) outerGit(ctx context.Context, args ...string) (string, error) {
	place := []string{"-C", t.emptyDir(), "--git-dir", t.outer, "--work-tree", t.emptyDir()}
	return output(args[0], t.repository.command(ctx, append(place, args...)...))
}

func output(name string, cmd *exec.Cmd) (string, error) {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	text, err := cmd.Output()
	return strings.TrimSuffix(string(text), "\n"), explain("git "+name, err, &complaint)
}

func explain(name string, err error, complaint fmt.Stringer) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w: %s", name, err, plaintext.Clip(strings.TrimSpace(complaint.String()), complaintLength))
}

// innerCommand prepares git to work on the private repository, starting in dir. Pass it to runInside.
func (t *Worktree) innerCommand(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", slices.Concat([]string{"--git-dir", t.privateDir()}, inert, args)...) //nolint:noctx // It is ended through its group.
	cmd.Dir = dir
	return cmd
}

// innerGit runs git on the worktree's files and the private repository, inside the wall.
func (t *Worktree) innerGit(ctx context.Context, args ...string) error {
	return t.runInside(ctx, "git "+args[0], t.innerCommand(t.Dir, args...))
}

func (t *Worktree) runInside(ctx context.Context, name string, cmd *exec.Cmd) error {
	var complaint strings.Builder
	cmd.Env, cmd.Stderr, cmd.WaitDelay = t.repository.environ, &complaint, exitGrace
	group, err := t.repository.wall.Start(cmd, t.Paths())
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	select {
	case <-group.Exited():
	case <-ctx.Done():
		group.Terminate(exitGrace)
	}
	if err := group.Wait(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return explain(name, cmp.Or(context.Cause(ctx), err), &complaint)
	}
	return nil
}

// contains reports whether ancestor is in the history of commit. The person's repository has both.
func (r *Repository) contains(ctx context.Context, commit, ancestor string) (bool, error) {
	if commit == ancestor {
		return true, nil
	}
	missing, err := r.git(ctx, "rev-list", "--max-count=1", ancestor, "^"+commit, "--")
	return missing == "", err
}
