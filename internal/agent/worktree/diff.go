package worktree

import (
	"context"
	"strings"
)

// Diff returns a piece's own change from base to tip, as a patch or as a count of lines by file. If the
// piece's branch has since caught up with the person's, by a merge or a rebase, what came with that is left out.
func (m *Merger) Diff(ctx context.Context, base, tip string, stat bool) (string, error) {
	r := m.repository
	caughtUp, err := r.lastCaughtUp(ctx, base, tip)
	if err != nil {
		return "", err
	}
	if caughtUp != base {
		// The base may hold dependencies that have not landed.
		both, conflicts, err := m.Combine(ctx, base, caughtUp)
		if err != nil {
			return "", err
		}
		if base = both; conflicts != nil {
			base = caughtUp
		}
	}
	form := "--patch"
	if stat {
		form = "--stat=100"
	}
	return r.git(ctx, "diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color", form, base, tip, "--")
}

// lastCaughtUp returns the latest commit that tip has from the person's branch or its upstream since base, or else base.
func (r *Repository) lastCaughtUp(ctx context.Context, base, tip string) (string, error) {
	own, err := r.git(ctx, "rev-list", "--first-parent", "--parents", base+".."+tip, "--")
	if own == "" {
		return base, err
	}
	line, err := r.git(ctx, "rev-list", "--first-parent", "HEAD", "--remotes=*/"+r.checkedOut(ctx), "^"+base, "--")
	// The piece's own commits are on that line too, once it was merged by a fast-forward.
	forwarded := strings.Contains(line, tip)
	for commit := range strings.Lines(own) {
		switch ids := strings.Fields(commit); {
		case !forwarded && strings.Contains(line, ids[0]):
			return ids[0], err
		case len(ids) > 2 && strings.Contains(line, ids[2]):
			return ids[2], err
		}
	}
	return base, err
}

// checkedOut returns the name of the person's branch, or HEAD if they are on none.
func (r *Repository) checkedOut(ctx context.Context) string {
	ref, err := r.git(ctx, "symbolic-ref", "--quiet", "HEAD")
	if err != nil {
		return "HEAD"
	}
	return shortName(ref)
}
