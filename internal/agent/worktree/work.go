package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// What a worker does with the files of a run, between its programs. Git runs inside the wall for all of it.

// NotesFile is where a worker may keep what the piece's next runs should know. No program can reach it.
func (t *Worktree) NotesFile() string { return t.own("notes.json") }

// Checkout is the top of the person's own working tree.
func (r *Repository) Checkout() string { return r.checkout }

// Branch is the name of the piece's branch.
func (t *Worktree) Branch() string { return shortName(t.branch()) }

// Head returns the commit that the program has checked out. It fails if [Worktree.Leave] would not put
// that on the piece's branch, since the work that is then tested and reviewed is not what would land.
func (t *Worktree) Head(ctx context.Context) (string, error) {
	found, err := t.innerOutput(ctx, nil, "rev-parse", "--revs-only", "HEAD", t.branch())
	if err != nil {
		return "", err
	}
	commits := append(strings.Fields(found), t.record.Inner.Tip) // The program may have renamed the branch.
	if len(commits) == 1 {
		return "", fmt.Errorf("no commit is checked out; switch to %s", t.Branch())
	}
	head, tip := commits[0], commits[1]
	if head == tip {
		return head, nil
	}
	lacked, err := t.innerOutput(ctx, nil, "rev-list", "--max-count=1", tip, "^"+head, "--")
	if lacked != "" {
		err = fmt.Errorf("what is checked out lacks commits of %s; put the work on that branch, and switch to it", t.Branch())
	}
	return head, err
}

// Differs reports whether the program's last commit has other files than each of these. One that it does not have differs.
func (t *Worktree) Differs(ctx context.Context, commits ...string) (bool, error) {
	names := strings.Join(append([]string{"HEAD"}, commits...), "^{tree}\n") + "^{tree}\n"
	found, err := t.innerOutput(ctx, strings.NewReader(names), "cat-file", "--batch-check")
	trees := strings.Split(found, "\n")
	return !slices.Contains(trees[1:], trees[0]), err
}

func (t *Worktree) changes(ctx context.Context) ([]change, error) {
	status, err := t.innerOutput(ctx, nil, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	return slices.DeleteFunc(parseStatus(status), change.isLitter), err
}

// CommitAll commits whatever the program has left uncommitted. It runs no hooks, which could refuse and so lose the work.
func (t *Worktree) CommitAll(ctx context.Context, message string) error {
	changes, err := t.changes(ctx)
	if err != nil || len(changes) == 0 {
		return err
	}
	var unstaged []string
	for _, c := range changes {
		if strings.Contains(c.state, "U") || c.state == "AA" || c.state == "DD" {
			return fmt.Errorf("a merge is unfinished, with a conflict in %s; resolve it and commit", c.path)
		}
		if !strings.HasSuffix(c.state, " ") {
			unstaged = append(unstaged, ":(literal)"+c.path)
		}
	}
	if len(unstaged) > 0 {
		paths := strings.NewReader(strings.Join(unstaged, "\x00"))
		if _, err := t.innerOutput(ctx, paths, "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
			return err
		}
	}
	listing, err := t.repository.git(ctx, listSettings...)
	if err != nil {
		return err
	}
	// What was staged may have been undone in the folder, and nobody is there to unlock a key.
	cmd := t.innerCommand(t.Dir, append(parseSettings(listing).missingIdentity().flags(), "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--file=-")...)
	cmd.Stdin = strings.NewReader(message)
	return t.runInside(ctx, "git commit", cmd)
}

// ErrUncommitted says that a tracked file is not as the piece's branch has it.
var ErrUncommitted = errors.New("a change is not committed")

// Mark returns what takes the worktree back to how it is now, but for ignored files. If a file is
// not tracked now, or another run is there or a person commits meanwhile, that does nothing, since it could
// not tell their work from the rest. A run that is alone gets [ErrUncommitted] if a tracked file has changed.
func (t *Worktree) Mark(ctx context.Context) (restore func(context.Context) error, err error) {
	changes, err := t.changes(ctx)
	if at := slices.IndexFunc(changes, func(c change) bool { return c.state != "??" }); at >= 0 && !t.record.Shared {
		return nil, fmt.Errorf("%w: %s", ErrUncommitted, changes[at].path)
	}
	if err != nil || len(changes) > 0 {
		return func(context.Context) error { return nil }, err
	}
	commit, err := t.Head(ctx)
	return func(ctx context.Context) error {
		unlock, err := lock(ctx, t.own("lock")) // No run may enter meanwhile.
		if err != nil {
			return err
		}
		defer unlock()
		if last, err := readRecord(t.recordFile()); err != nil || last.Shared {
			return err
		}
		if outer, err := t.outerPosition(ctx); err != nil || outer != t.record.Outer {
			return err
		}
		if err := t.innerGit(ctx, "reset", "--quiet", "--hard", commit); err != nil {
			return err
		}
		return t.innerGit(ctx, "clean", "--quiet", "--force", "-d")
	}, err
}

func (t *Worktree) innerOutput(ctx context.Context, input io.Reader, args ...string) (string, error) {
	var printed strings.Builder
	cmd := t.innerCommand(t.Dir, args...)
	cmd.Stdin, cmd.Stdout = input, &printed
	err := t.runInside(ctx, "git "+args[0], cmd)
	return printed.String(), err
}
