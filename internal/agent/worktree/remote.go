package worktree

import (
	"context"
	"fmt"
	"os"
	"slices"
)

// TrackingPrefix starts the name of a branch as a remote has it.
const TrackingPrefix = "remotes/"

// Remote is where the person's branch is published.
type Remote struct {
	target *Target
	// Name is the remote's, and Address is set if there are others to mistake it for.
	Name, Address string
	// Tracking names the branch as the remote has it, and Commit is where it stands there.
	Tracking, Commit string
}

// Fetch reads the branch from the remote that it follows, or else from origin.
func (t *Target) Fetch(ctx context.Context) (_ *Remote, err error) {
	r := t.repository
	remote := &Remote{target: t, Name: t.settings.last("branch." + t.Branch + ".remote").value}
	if remote.Name == "" || remote.Name == "." {
		remote.Name = "origin"
	}
	url := t.settings.last("remote." + remote.Name + ".url")
	if url.value == "" {
		return nil, fmt.Errorf("%s has no remote %s to push to; add it with git remote add", r.checkout, remote.Name)
	}
	if slices.ContainsFunc(t.settings, func(s setting) bool { return s.is("remote.url") && s.key != url.key }) {
		remote.Address = withoutCredentials(url.value)
	}
	remote.Tracking = TrackingPrefix + remote.Name + "/" + t.Branch
	if _, err := r.git(ctx, "fetch", "--quiet", "--no-tags", "--no-auto-gc", "--recurse-submodules=no", "--",
		remote.Name, "+refs/heads/"+t.Branch+":refs/"+remote.Tracking); err != nil {
		return nil, fmt.Errorf("cannot read %s from %s: %w", t.Branch, remote.Name, err)
	}
	remote.Commit, err = r.commit(ctx, "refs/"+remote.Tracking)
	return remote, err
}

// Push puts a commit on a piece's branch there, never by force.
func (m *Remote) Push(ctx context.Context, piece, commit string) error {
	r := m.target.repository
	// The hook that would do this is off, like all others.
	if large, _ := os.ReadDir(m.target.settings.largeFiles(r)); len(large) > 0 {
		if _, err := r.git(ctx, "lfs", "push", m.Name, commit); err != nil {
			return err
		}
	}
	push := []string{"push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", m.Name, commit + ":" + branchPrefix + piece}
	_, err := r.git(ctx, push...)
	if err != nil { // Another clone may have pushed the same commit meanwhile, and then this finds nothing to do.
		_, err = r.git(ctx, push...)
	}
	return err
}
