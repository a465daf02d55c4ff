package worktree

import (
	"context"
	"slices"
	"strings"
)

// Uncommitted lists what is changed or untracked in a piece's worktree, if it has one, but for what tools leave behind.
func (r *Repository) Uncommitted(ctx context.Context, piece string) ([]string, error) {
	t := r.worktree(piece, nil)
	if t.outer = r.outerDir(t.Dir); t.outer == "" {
		return nil, nil
	}
	changes, err := t.uncommitted(ctx)
	return pathsOf(slices.DeleteFunc(changes, change.isLitter)), err
}

// uncommitted asks the outer side, and reads none of the program's settings or nested repositories.
func (t *Worktree) uncommitted(ctx context.Context) ([]change, error) {
	r, place := t.repository, []string{"--git-dir", t.outer, "--work-tree", t.Dir}
	listing, err := output("config", r.command(ctx, append(place, listSettings...)...))
	if err != nil {
		return nil, err
	}
	status, err := output("status", r.disarmed(ctx, parseSettings(listing), append(place, "--no-optional-locks",
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=all")...))
	return parseStatus(status), err
}

// change is a file that is not as it was committed, with git's two letters for the index and the folder.
type change struct{ state, path string }

func parseStatus(status string) (changes []change) {
	const pathAt = len("XY ")
	for entry := range strings.SplitSeq(status, "\x00") {
		if len(entry) > pathAt {
			changes = append(changes, change{state: entry[:pathAt-1], path: entry[pathAt:]})
		}
	}
	return changes
}

func pathsOf(changes []change) (paths []string) {
	for _, c := range changes {
		paths = append(paths, c.path)
	}
	return paths
}

// litter names the folders that tools leave behind. They are nobody's work, even where a project does not ignore them.
var litter = strings.Fields("node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .venv")

func (c change) isLitter() bool {
	return c.state == "??" && slices.ContainsFunc(strings.Split(c.path, "/"), func(name string) bool { return slices.Contains(litter, name) })
}
