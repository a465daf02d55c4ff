package worktree

import (
	"context"
	"os"
	"path/filepath"
)

func (t *Worktree) outerIndex() string { return filepath.Join(t.outer, "index") }

// stagedTree returns the tree that the outer index holds. An index with a conflict holds none, so
// its stamp stands in.
func (t *Worktree) stagedTree(ctx context.Context) string {
	tree, err := t.onOuterIndex(ctx, "write-tree")
	if err != nil {
		return stamp(os.Stat(t.outerIndex()))
	}
	return tree
}

// resetOuterIndex makes the outer index match its HEAD, so that a person's `git status` shows only
// what is not committed.
func (t *Worktree) resetOuterIndex(ctx context.Context) error {
	if _, err := t.onOuterIndex(ctx, "reset", "--quiet", "--mixed"); err != nil {
		return err
	}
	t.record.Staged, t.record.Index = t.stagedTree(ctx), stamp(os.Stat(t.outerIndex()))
	return nil
}

// onOuterIndex runs a command that may rewrite the outer index, and keeps the index's time. Git
// compares by content only the files that are as new as the index. With a later time, one that
// changed just after it was checked out would pass for clean, and be removed with the worktree.
func (t *Worktree) onOuterIndex(ctx context.Context, args ...string) (string, error) {
	before, missing := os.Stat(t.outerIndex())
	answer, err := t.outerGit(ctx, args...)
	if err == nil && missing == nil {
		err = os.Chtimes(t.outerIndex(), before.ModTime(), before.ModTime())
	}
	return answer, err
}
