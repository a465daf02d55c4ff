package worktree

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/andon/andon/internal/base/procgroup"
)

// What landing does to the person's own checkout.

// Target is the branch that the person has checked out, held for one landing at a time.
type Target struct {
	*Merger
	// Branch is its name, and Commit where it stood when it was taken.
	Branch, Commit string
	// Release lets the next landing begin.
	Release func()
}

// Target waits for any other landing in the repository.
func (r *Repository) Target(ctx context.Context) (_ *Target, err error) {
	t := &Target{}
	if t.Release, err = lock(ctx, filepath.Join(r.common, "andon-landing")); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			t.Release()
		}
	}()
	if t.Branch = r.checkedOut(ctx); t.Branch == "HEAD" {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("no branch is checked out in %s; switch to the one to land on", r.checkout))
	}
	if t.Commit, err = r.commit(ctx, "HEAD"); err != nil {
		return nil, err
	}
	t.Merger, err = r.Merger(ctx)
	return t, err
}

// Advance moves the branch and the checkout's files forward to commit, or changes nothing. Git
// refuses if that would touch a file that the person has changed, or one that is not tracked.
func (t *Target) Advance(ctx context.Context, commit string) error {
	if err := ctx.Err(); err != nil || commit == t.Commit {
		return err
	}
	if t.repository.checkedOut(ctx) != t.Branch {
		return errors.Join(ctx.Err(), fmt.Errorf("%s is no longer checked out", t.Branch))
	}
	// Stopped half-way, git would leave some of the files changed. So neither ctx nor a terminal's interrupt reaches it.
	cmd := t.repository.disarmed(context.WithoutCancel(ctx), t.settings, "-c", "maintenance.auto=false",
		"merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit)
	procgroup.Detach(cmd)
	_, err := output("merge", cmd)
	return err
}

// Unfiltered names the person's filters that [Target.Advance] does not run.
func (t *Target) Unfiltered() (names []string) {
	for _, s := range t.settings {
		if _, name, _ := s.parts(); s.is("filter.smudge", "filter.process") && runsProjectCode(s.value) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
