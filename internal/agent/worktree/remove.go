package worktree

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/base/plaintext"
)

// namesLength is how much of a list of files or refs a reason has room for.
const namesLength = 120

// HasWorktree reports whether a piece has a worktree here, or what is left of one.
func (r *Repository) HasWorktree(piece string) bool {
	t := r.worktree(piece, nil)
	return exists(t.Dir) || exists(t.own(""))
}

// Remove deletes a piece's worktree and private repository, unless that would lose anything but
// ignored files. It then returns why it kept them. The piece's branch stays.
func (r *Repository) Remove(ctx context.Context, piece string) (kept string, _ error) {
	if err := checkName(piece); err != nil || !r.HasWorktree(piece) {
		return "", err
	}
	t := r.worktree(piece, func(string, ...any) {})
	defer func() { _ = t.presence.Close() }()
	err := t.locked(ctx, func(alone bool) (err error) {
		if t.outer = r.outerDir(t.Dir); !alone {
			kept = "a run is using it"
		} else if kept, err = t.wouldLose(ctx); kept == "" && err == nil {
			err = t.remove(context.WithoutCancel(ctx))
		}
		return err
	})
	if kept != "" || err != nil {
		return kept, err
	}
	return "", wall.RemoveAll(t.own(""))
}

// remove first moves the files away at once, so that an interrupt cannot leave half of them to look like a change.
func (t *Worktree) remove(ctx context.Context) error {
	t.record = record{}
	if t.outer == "" {
		_, _ = t.repository.git(ctx, "worktree", "remove", t.Dir) // Git remembers a folder that was only deleted.
		return nil
	}
	if err := os.Rename(t.Dir, t.own("removed")); err != nil {
		return err
	}
	return os.RemoveAll(t.outer)
}

// wouldLose says what exists only in the worktree or the private repository, or returns "".
func (t *Worktree) wouldLose(ctx context.Context) (string, error) {
	inner := t.innerPosition()
	displaced, _ := filepath.Glob(t.own("displaced-*"))
	switch {
	case t.record.Entered || t.record.Inner != (position{}) && inner != t.record.Inner:
		return "its last run's commits were not handed over; they are in " + t.privateDir(), nil
	case t.outer == "" && exists(t.Dir):
		return t.Dir + " is not a worktree of this repository", nil
	case t.outer != "" && exists(filepath.Join(t.outer, "locked")):
		return "its worktree is locked", nil
	case len(displaced) > 0 || t.private.has("modules") || t.hasNested():
		return "it holds submodules or other repositories, which may have work of their own", nil
	}

	commits := t.ownRefs()
	if t.outer != "" {
		if files, err := t.uncommitted(ctx); err != nil || len(files) > 0 {
			return "it has uncommitted work: " + plaintext.Clip(strings.Join(pathsOf(files), ", "), namesLength), err
		}
		if slices.ContainsFunc(underWay, func(name string) bool { return name != "index" && exists(filepath.Join(t.outer, name)) }) {
			return "a merge or rebase is under way in it", nil
		}
		head, err := t.outerGit(ctx, "rev-parse", "--verify", "HEAD")
		if err != nil {
			return "", err
		}
		commits["HEAD"] = head
	}
	only, err := t.repository.unreferenced(ctx, commits)
	if len(only) == 0 {
		return "", err
	}
	return "it has commits that are nowhere else, on " + plaintext.Clip(strings.Join(only, ", "), namesLength), err
}

func (t *Worktree) hasNested() bool {
	found := errors.New("found")
	return t.outer != "" && exists(t.personsSubmodules()) || findNested(t.nestedDir(), func(string) error { return found }) != nil
}

// ownRefs returns the private branches, tags and stash that the program made or moved, and did not push.
func (t *Worktree) ownRefs() refs {
	own := parseRefs(t.private.read("packed-refs"))
	for _, name := range t.private.files("refs") {
		own[name] = strings.TrimSpace(t.private.read(name))
	}
	pushed := map[string]bool{}
	for name, value := range own {
		pushed[value] = pushed[value] || strings.HasPrefix(name, "refs/remotes/")
	}
	listing, _ := os.ReadFile(t.own("refs"))
	copied := parseRefs(string(listing))
	maps.DeleteFunc(own, func(name, value string) bool {
		return name == t.branch() || value == copied[name] || pushed[value] || !objectID().MatchString(value)
	})
	return own
}

// unreferenced names the refs whose commits none of the person's refs leads to.
func (r *Repository) unreferenced(ctx context.Context, all refs) (names []string, _ error) {
	known, err := r.Commits(ctx, slices.Collect(maps.Values(all)))
	if err != nil {
		return nil, err
	}
	loose, err := r.Beyond(ctx, slices.Collect(maps.Values(known)), "--glob=refs/*")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if commit := known[all[name]]; commit == "" || loose[commit] {
			names = append(names, shortName(name))
		}
	}
	return names, err
}

// DeleteBranches deletes each piece's branch that is at the commit given for it, and is not checked out.
func (r *Repository) DeleteBranches(ctx context.Context, tips map[string]string) error {
	listing, err := r.git(ctx, "for-each-ref", "--format=%(if)%(worktreepath)%(then)%(else)%(refname) %(objectname)%(end)", branchPrefix)
	if err != nil {
		return err
	}
	var deletions []string
	for line := range strings.SplitSeq(listing, "\n") {
		if branch, tip, ok := strings.Cut(line, " "); ok && tips[strings.TrimPrefix(branch, branchPrefix)] == tip {
			deletions = append(deletions, "delete "+line)
		}
	}
	_, err = r.gitWith(ctx, deletions, "update-ref", "--stdin")
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
