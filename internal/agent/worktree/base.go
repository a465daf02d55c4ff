package worktree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/andon/andon/internal/base/plaintext"
)

// Dependency is a finished piece that another starts from.
type Dependency struct {
	// Key is its item's, and Piece names its worktree and branch.
	Key, Piece string
	// Tip is the last commit that its worker reported, and LandedAs the one that merged it. Either may be empty.
	Tip, LandedAs string
}

// ConflictError says that a piece's dependencies conflict, and how a person merges them.
type ConflictError struct {
	// Key is the dependency that could not be merged, and With are those that it conflicts with.
	Key         string
	With, Files []string
	// Dir is the worktree, which has the others, and Revision what is left to merge there.
	Dir, Revision string
}

func (e *ConflictError) Error() string {
	const filesLength = 300
	return fmt.Sprintf("Its dependencies %s and %s conflict in %s.\nMerge them in its worktree, commit, and retry:\n%s",
		cmp.Or(strings.Join(e.With, ", "), "the others"), e.Key, plaintext.Clip(strings.Join(e.Files, ", "), filesLength), mergeCommand(e.Dir, e.Revision))
}

// mergeCommand is what a person types to merge a revision in a worktree.
func mergeCommand(dir, revision string) string {
	quote := func(word string) string {
		quoted, _ := syntax.Quote(word, syntax.LangBash) // Only a NUL cannot be quoted, and no path or ref has one.
		return quoted
	}
	return "git -C " + quote(dir) + " merge " + quote(revision)
}

// Base is the commit from which the piece's own change starts. It holds the commits of its dependencies.
func (t *Worktree) Base() string { return t.record.Base }

// Tip is the commit of the piece's branch, as of when the run entered or left.
func (t *Worktree) Tip() string { return t.record.Outer.Tip }

// source is a commit that holds a dependency's work.
type source struct {
	key, commit string
	// revision is how a person would name it.
	revision string
}

// join starts the piece's branch from its dependencies' commits, or adds those that it still lacks.
// It leaves out each that conflicts, and returns the first such conflict.
func (t *Worktree) join(ctx context.Context, dependencies []Dependency) (*ConflictError, error) {
	r := t.repository
	before, _ := r.commit(ctx, t.branch())
	sources, err := r.sources(ctx, dependencies, before)
	if err != nil || len(sources) == 0 {
		return nil, err
	}
	merger, err := r.Merger(ctx)
	if err != nil {
		return nil, err
	}
	merger.unattended = true

	var (
		first  *ConflictError
		merged []source
	)
	tip := cmp.Or(before, sources[0].commit)
	for _, next := range sources {
		joined, files, err := merger.join(ctx, tip, next)
		switch {
		case err != nil:
			return nil, err
		case files == nil:
			tip, merged = joined, append(merged, next)
		case first == nil:
			first = &ConflictError{Key: next.key, With: merger.blame(ctx, merged, next), Files: files, Dir: t.Dir, Revision: next.revision}
		}
	}
	if tip != before {
		_, err = r.git(ctx, "update-ref", "-m", "andon: start from dependencies", t.branch(), tip, before)
	}
	return first, err
}

// sources finds each dependency's work. One that HEAD holds is taken from there, with whatever settled its
// conflicts, unless the piece's branch, at tip, has it already.
func (r *Repository) sources(ctx context.Context, dependencies []Dependency, tip string) (sources []source, _ error) {
	head, err := r.commit(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	for _, d := range dependencies {
		branch, _ := r.commit(ctx, branchPrefix+d.Piece)
		reported, _ := r.commit(ctx, d.Tip)
		landed, _ := r.commit(ctx, d.LandedAs)
		work := cmp.Or(branch, reported, landed)
		in := func(commit string) bool {
			return r.Holds(ctx, commit, work) || work == cmp.Or(reported, landed) && r.Holds(ctx, commit, landed)
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case work == "" && d.Tip == "":
			// It was not made in a worktree, and has only artifacts to give.
		case work == "":
			return nil, fmt.Errorf("the commits of its dependency %s are not in %s; fetch the branch %s from where it was made, and retry",
				d.Key, r.checkout, BranchOf(d.Piece))
		case in(tip):
			sources = append(sources, source{d.Key, tip, tip})
		case in(head):
			sources = append(sources, source{d.Key, head, head})
		case branch != "":
			sources = append(sources, source{d.Key, branch, BranchOf(d.Piece)})
		default:
			sources = append(sources, source{d.Key, work, work})
		}
	}
	return sources, nil
}

// join is [Merger.Merge], but makes no commit if either side holds the other.
func (m *Merger) join(ctx context.Context, tip string, next source) (commit string, conflicts []string, err error) {
	switch r := m.repository; {
	case r.Holds(ctx, tip, next.commit):
		return tip, nil, nil
	case r.Holds(ctx, next.commit, tip):
		return next.commit, nil, nil
	}
	return m.Merge(ctx, tip, next.commit, "Merge the dependency "+plaintext.Line(next.key))
}

// blame names the merged sources that conflict with next by themselves, or else all of them.
func (m *Merger) blame(ctx context.Context, merged []source, next source) (keys []string) {
	guilty := slices.DeleteFunc(slices.Clone(merged), func(s source) bool {
		_, files, _ := m.Combine(ctx, s.commit, next.commit)
		return files == nil
	})
	if len(guilty) == 0 {
		guilty = merged
	}
	for _, s := range guilty {
		keys = append(keys, s.key)
	}
	return keys
}

// settleBase records where the piece's own change starts, once its branch has all of its dependencies.
func (t *Worktree) settleBase(ctx context.Context) {
	last := &t.record
	if last.Joining {
		last.Base, last.Joining = last.Outer.Tip, false
	} else if last.Base == "" {
		// The branch is older than its record.
		last.Base = cmp.Or(t.repository.ForkPoint(ctx, "HEAD", t.branch()), last.Outer.Tip)
	}
}
