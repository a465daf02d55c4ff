package worktree

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// movedError says that a person and the program both moved the piece's branch.
type movedError struct{ branch, aside string }

func (e *movedError) Error() string {
	return fmt.Sprintf("%s was moved during the run, and is left as it is; the run's commits are on %s", e.branch, e.aside)
}

// handOver puts the inner side's new commits on the piece's branch. With none, it starts no process.
func (t *Worktree) handOver(ctx context.Context) error {
	inner, last := t.innerPosition(), t.record.Inner
	if inner == last || last == (position{}) {
		return nil
	}
	err := t.land(ctx, inner)
	if moved := (*movedError)(nil); err == nil || errors.As(err, &moved) {
		return err
	}
	return fmt.Errorf("the program's commits could not be put on %s; they stay in %s, and the next run tries again: %w",
		shortName(t.branch()), t.privateDir(), err)
}

func (t *Worktree) land(ctx context.Context, inner position) error {
	if inner.Tip == "" && inner.Commit == "" {
		return errors.New("neither the branch nor HEAD names a commit")
	}
	tip := cmp.Or(inner.Tip, t.record.Inner.Tip) // The program may have renamed the branch.
	head := cmp.Or(inner.Commit, tip)
	if err := t.fetch(ctx, slices.Compact([]string{tip, head})); err != nil {
		return err
	}
	if err := t.fetchLargeFiles(); err != nil {
		return err
	}

	switch continues, err := t.repository.contains(ctx, head, tip); {
	case err != nil:
		return err
	case continues:
		tip = head
	default:
		if err := t.keep(ctx, head, "the program left commits that do not continue "+shortName(t.branch())); err != nil {
			return err
		}
	}
	if tip != t.record.Inner.Tip {
		if err := t.advance(ctx, tip); err != nil {
			return err
		}
	}
	if tip != inner.Tip {
		if err := t.private.setRef(t.branch(), tip); err != nil {
			return err
		}
	}
	inner.Tip = tip
	t.record.Inner = inner
	return nil
}

// fetch copies the objects of new commits to the person's repository. They are packed inside the
// wall, so the pack has only what the program could read, and is checked as a stranger's would be.
func (t *Worktree) fetch(ctx context.Context, commits []string) error {
	pack, err := os.Create(t.own("pack"))
	if err != nil {
		return err
	}
	defer func() { _, _ = pack.Close(), os.Remove(pack.Name()) }()

	revisions := slices.Concat(commits, []string{"^" + t.record.Inner.Tip})
	send := t.innerCommand(t.privateDir(), "pack-objects", "--quiet", "--revs", "--local", "--missing=allow-any", "--delta-base-offset", "--stdout")
	send.Stdin, send.Stdout = strings.NewReader(strings.Join(revisions, "\n")+"\n"), pack
	if err := t.runInside(ctx, "git pack-objects", send); err != nil {
		return err
	}
	var header struct{ Signature, Version, Objects uint32 }
	if err := binary.Read(io.NewSectionReader(pack, 0, int64(binary.Size(header))), binary.BigEndian, &header); err != nil {
		return fmt.Errorf("git pack-objects wrote no pack: %w", err)
	}
	if header.Objects > 0 {
		if _, err := pack.Seek(0, io.SeekStart); err != nil {
			return err
		}
		receive := t.repository.command(ctx, "index-pack", "--stdin", "--fsck-objects")
		receive.Stdin = pack
		if _, err := output("index-pack", receive); err != nil {
			return err
		}
	}
	// Every object that the commits need must now be there.
	_, err = t.repository.git(ctx, slices.Concat([]string{"rev-list", "--quiet", "--objects", "--missing=allow-promisor"}, revisions, []string{"--"})...)
	return err
}

// advance moves the piece's branch to tip, unless that would undo what a person did during the run.
func (t *Worktree) advance(ctx context.Context, tip string) error {
	r, last := t.repository, &t.record
	outer, err := t.outerPosition(ctx)
	if err != nil {
		return err
	}
	if outer.Tip != last.Outer.Tip && outer.Tip != tip {
		if merged, err := r.contains(ctx, outer.Tip, tip); err != nil || merged {
			return err
		}
		aside, err := t.setAside(ctx, tip)
		if err != nil {
			return err
		}
		return &movedError{branch: shortName(t.branch()), aside: aside}
	}
	if _, err := t.outerGit(ctx, "update-ref", "-m", "andon: hand over", t.branch(), tip, outer.Tip); err != nil {
		return err
	}

	// A person who checked out something else during the run is left there.
	if outer.Head == t.branch() || outer == last.Outer {
		if outer.Head != t.branch() {
			if _, err := t.outerGit(ctx, "symbolic-ref", "HEAD", t.branch()); err != nil {
				return err
			}
		}
		if err := t.resetOuterIndex(ctx); err != nil {
			return err
		}
		last.Outer.Head, last.Outer.Commit = t.branch(), tip
	}
	last.Outer.Tip = tip

	if last.Persons == "" || !r.has(ctx, last.Persons+"^{commit}") {
		return nil
	}
	if kept, err := r.contains(ctx, tip, last.Persons); err != nil || kept {
		return err
	}
	if err := t.keep(ctx, last.Persons, "the program rewrote a person's commits"); err != nil {
		return err
	}
	last.Persons = ""
	return nil
}

// keep sets a commit aside, and says why, unless one of the person's refs leads to it.
func (t *Worktree) keep(ctx context.Context, commit, why string) error {
	if loose, err := t.repository.git(ctx, "rev-list", "--max-count=1", commit, "--not", "--glob=refs/*", "--"); err != nil || loose == "" {
		return err
	}
	aside, err := t.setAside(ctx, commit)
	if err == nil {
		t.notef("%s; they are kept on %s", why, aside)
	}
	return err
}

// setAside gives a commit a branch of its own, and returns its name.
func (t *Worktree) setAside(ctx context.Context, commit string) (string, error) {
	aside := fmt.Sprintf("%s-aside-%.8s", t.branch(), commit)
	_, err := t.repository.git(ctx, "update-ref", aside, commit, "")
	if err != nil {
		// An earlier try may have made it, and a person may have built on it since.
		if there, missing := t.repository.contains(ctx, aside, commit); missing == nil && there {
			err = nil
		}
	}
	return shortName(aside), err
}
