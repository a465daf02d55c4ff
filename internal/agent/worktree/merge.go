package worktree

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/domain"
)

// Git's exit codes.
const (
	exitConflict = 1
	exitUsage    = 129
)

// Merger makes merge commits without a checkout, so a conflict or an interrupt leaves nothing to clean up.
type Merger struct {
	repository *Repository
	settings   settings
	// unattended is set in a worker, where nobody can unlock a key.
	unattended bool
}

// Merger returns one that commits as the person, and signs if they do.
func (r *Repository) Merger(ctx context.Context) (*Merger, error) {
	listing, err := r.git(ctx, listSettings...)
	return &Merger{repository: r, settings: parseSettings(listing)}, err
}

// Merge returns a new commit that merges theirs into ours, or else the files that conflict. It moves no branch.
func (m *Merger) Merge(ctx context.Context, ours, theirs, message string) (commit string, conflicts []string, err error) {
	tree, conflicts, err := m.Combine(ctx, ours, theirs)
	if err != nil || conflicts != nil {
		return "", conflicts, err
	}
	commit, err = m.Record(ctx, tree, message, ours, theirs)
	return commit, nil, err
}

// Record returns a new commit of a tree. It moves no branch.
func (m *Merger) Record(ctx context.Context, tree, message string, parents ...string) (string, error) {
	signs := !m.unattended && slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(m.settings.last("commit.gpgsign").value))
	return m.commitTree(ctx, tree, message, signs, parents)
}

// Graft returns a commit to merge with, and not to keep: it has the files of commit, and others in its history too.
// Git then knows that their changes are there, though they came by a squash or a rebase.
func (m *Merger) Graft(ctx context.Context, commit string, others []string) (string, error) {
	if len(others) == 0 {
		return commit, nil
	}
	return m.commitTree(ctx, commit+"^{tree}", "Graft", false, append([]string{commit}, others...))
}

func (m *Merger) commitTree(ctx context.Context, tree, message string, signed bool, parents []string) (string, error) {
	args := append(m.settings.missingIdentity().flags(), "commit-tree", tree)
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	if signed {
		args = append(args, "--gpg-sign")
	}
	cmd := m.repository.command(ctx, args...)
	cmd.Stdin = strings.NewReader(message + "\n")
	return output("commit-tree", cmd)
}

// Combine returns the tree that merges two commits, or else the files that conflict.
func (m *Merger) Combine(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	answer, err := output("merge-tree", m.repository.disarmed(ctx, m.settings,
		"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs))
	tree, files, _ := strings.Cut(answer, "\x00")
	switch exit, _ := errors.AsType[*exec.ExitError](err); {
	case exit != nil && exit.ExitCode() == exitUsage:
		return "", nil, fmt.Errorf("merging needs git 2.38 or later: %w", err)
	case exit == nil || exit.ExitCode() != exitConflict || !domain.IsCommit(tree):
		return tree, nil, err
	case files == "":
		return "", []string{"."}, nil // Both sides renamed folders, and no one file is at fault.
	}
	return "", strings.Split(strings.TrimSuffix(files, "\x00"), "\x00"), nil
}
