package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/procgroup"
)

// What landing does to the person's own checkout, and to their remote.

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
	ref, err := r.git(ctx, "symbolic-ref", "--quiet", "HEAD")
	if err != nil {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("no branch is checked out in %s; switch to the one to land on", r.checkout))
	}
	t.Branch = shortName(ref)
	if t.Commit, err = r.commit(ctx, ref); err != nil {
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
	if ref, err := t.repository.git(ctx, "symbolic-ref", "--quiet", "HEAD"); err != nil || shortName(ref) != t.Branch {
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

// Remote returns the remote that the branch follows, or else origin, and its address if there are others to mistake it for.
func (t *Target) Remote() (name, address string, err error) {
	if name = t.settings.last("branch." + t.Branch + ".remote").value; name == "" || name == "." {
		name = "origin"
	}
	url := t.settings.last("remote." + name + ".url")
	if url.value == "" {
		return "", "", fmt.Errorf("%s has no remote %s to push to; add it with git remote add", t.repository.checkout, name)
	}
	if slices.ContainsFunc(t.settings, func(s setting) bool { return s.is("remote.url") && s.key != url.key }) {
		address = withoutCredentials(url.value)
	}
	return name, address, nil
}

// Push sends pieces' branches to a remote, never by force, and returns why each that it refused was refused.
func (t *Target) Push(ctx context.Context, remote string, pieces []string) (refused map[string]string, _ error) {
	if len(pieces) == 0 {
		return map[string]string{}, nil
	}
	r := t.repository
	var branches, specs []string
	for _, piece := range pieces {
		branch := branchPrefix + piece
		branches, specs = append(branches, branch), append(specs, branch+":"+branch)
	}
	// The hook that would do this is off, like all others.
	if large, _ := os.ReadDir(t.settings.largeFiles(r)); len(large) > 0 {
		if _, err := r.git(ctx, append([]string{"lfs", "push", remote}, branches...)...); err != nil {
			return nil, err
		}
	}
	report, err := r.git(ctx, append([]string{"push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--", remote}, specs...)...)
	refused = map[string]string{}
	for line := range strings.Lines(report) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); len(fields) == 3 && fields[0] == "!" {
			branch, _, _ := strings.Cut(fields[1], ":")
			refused[strings.TrimPrefix(branch, branchPrefix)] = fields[2]
		}
	}
	if len(refused) > 0 {
		return refused, nil
	}
	return refused, err
}
