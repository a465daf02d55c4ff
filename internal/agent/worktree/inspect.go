package worktree

import (
	"context"
	"strings"
)

// Uncommitted lists what is changed or untracked in a piece's worktree, if it has one.
func (r *Repository) Uncommitted(ctx context.Context, piece string) ([]string, error) {
	t := r.worktree(piece, nil)
	if t.outer = r.outerDir(t.Dir); t.outer == "" {
		return nil, nil
	}
	return t.uncommitted(ctx)
}

// uncommitted asks the outer side, and reads none of the program's settings or nested repositories.
func (t *Worktree) uncommitted(ctx context.Context) (files []string, _ error) {
	r, place := t.repository, []string{"--git-dir", t.outer, "--work-tree", t.Dir}
	listing, err := output("config", r.command(ctx, append(place, listSettings...)...))
	if err != nil {
		return nil, err
	}
	status, err := output("status", r.disarmed(ctx, parseSettings(listing), append(place, "--no-optional-locks",
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=all")...))
	for entry := range strings.SplitSeq(status, "\x00") {
		if entry != "" {
			files = append(files, entry[len("XY "):])
		}
	}
	return files, err
}
